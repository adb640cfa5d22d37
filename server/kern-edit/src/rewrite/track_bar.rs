//! One bar of one track, validated so that its rhythm can be rewritten.

use humdrum::{Bar, Record, RecordKind, Score, Token};

use crate::beams;

pub(super) struct TrackBar<'a> {
    pub bar: Bar,
    /// The track's token on each data line, nulls included.
    pub tokens: Vec<Token<'a>>,
}

impl<'a> TrackBar<'a> {
    /// Returns `None` unless `track` is one spine whose notes fill `bar` exactly and whose beams end within it.
    pub fn from_bar(score: &'a Score, track: usize, bar: Bar) -> Option<TrackBar<'a>> {
        let mut tokens = Vec::new();
        let (mut onset, mut open_beams) = (bar.onset, 0);
        for record in score.iter_records_in(bar.lines.clone()) {
            if record.get_kind() != RecordKind::Data {
                continue;
            }
            let mut track_tokens =
                record.iter_tokens().filter(|token| token.get_track() == Some(track));
            let token = track_tokens.next().filter(|_| track_tokens.next().is_none())?;
            if let Some(duration) = token.get_duration().filter(|duration| !duration.is_zero()) {
                open_beams += beams::count_net_beams(token.get_text());
                if token.get_onset() != onset || open_beams < 0 {
                    return None;
                }
                onset += duration;
            }
            tokens.push(token);
        }
        let is_complete = !bar.has_errors && open_beams == 0 && onset == bar.onset + bar.duration;
        is_complete.then_some(TrackBar { bar, tokens })
    }
}

/// Returns the tokens of the lyrics, dynamics and other spines that are attached to a `**kern` token.
pub(super) fn find_attached_tokens(token: Token<'_>) -> impl Iterator<Item = Token<'_>> {
    let record: Record = token.get_record();
    let is_leftmost =
        record.iter_tokens().take(token.get_field_index()).all(|other| !other.is_kern());
    let left_tokens =
        record.iter_tokens().take(if is_leftmost { token.get_field_index() } else { 0 });
    left_tokens.chain(
        record.iter_tokens().skip(token.get_field_index() + 1).take_while(|other| !other.is_kern()),
    )
}

/// Whether a syllable of any verse begins on a `**kern` token's line.
pub(super) fn has_syllable(token: Token) -> bool {
    find_attached_tokens(token).any(|other| other.parse_syllable().is_some())
}
