//! Shared code of the checks for parallel fifths and octaves.

use humdrum::{Motion, PerfectInterval};
use kern_analysis::harmony::{Parallel, find_parallels};

use crate::checks::check::Violation;
use crate::checks::context::CheckContext;
use crate::descriptions::labels::format_track_name;

pub fn check_parallels(context: &CheckContext, interval: PerfectInterval) -> Vec<Violation> {
    let parallels = find_parallels(context.score, context.piece, context.cache).into_iter();
    parallels
        .filter(|parallel| parallel.interval == interval)
        .filter_map(|parallel| create_violation(context, parallel))
        .collect()
}

/// The span is the second note of the upper voice.
fn create_violation(context: &CheckContext, parallel: Parallel) -> Option<Violation> {
    let Parallel { interval, upper, lower } = parallel;
    let (token, note) = context.score.find_note_starting_at(upper.position)?;
    let span = token.get_subspan(note.range);

    let interval_name = match interval {
        PerfectInterval::Fifth => "fifths",
        PerfectInterval::Octave if upper.motion == lower.motion => "unisons",
        PerfectInterval::Octave => "octaves",
    };
    let [(upper_name, upper_notes), (lower_name, lower_notes)] = [upper, lower].map(|voice| {
        let Motion { from, to } = voice.motion;
        (format_track_name(context.piece.get_tracks(), voice.track), format!("{from} to {to}"))
    });
    let voices = if upper.track == lower.track {
        format!("two voices of {upper_name} ({upper_notes}, and {lower_notes})")
    } else {
        format!("{upper_name} ({upper_notes}) and {lower_name} ({lower_notes})")
    };
    Some(Violation::new(span, format!("Parallel {interval_name} between {voices}.")))
}
