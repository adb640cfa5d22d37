use humdrum::{AccidentalState, Chunk, NoteFlags, RecordKind, StaffContexts};

use crate::checks::check::{Check, CheckScope, Fix, Level, Violation};

pub const CHECK: Check = Check {
    name: "unmarked-natural",
    level: Level::Off,
    explanation: "\
        In kern, `f` is F natural whatever the key signature or an earlier note in the bar says. \
        This check points at a plain letter where a printed score would need a natural sign, in \
        case the sharp or flat was forgotten. Write `fn` to confirm the natural. Most published \
        files leave out the `n`, so the check is off unless you switch it on.",
    example: Some("**kern\n*k[f#]\n4g\n4f\n*-\n"),
    scope: CheckScope::Chunk(check_chunk),
};

fn check_chunk(chunk: &Chunk) -> Vec<Violation> {
    let mut contexts = StaffContexts::compute_before(chunk);
    let mut accidentals = vec![AccidentalState::default(); chunk.get_tracks().len()];
    let mut violations = Vec::new();
    for record in chunk.iter_records() {
        if record.get_kind() == RecordKind::Barline {
            accidentals.iter_mut().for_each(AccidentalState::clear_printed);
        }
        contexts.apply_record(record);
        for (token, track) in
            record.iter_tokens().filter_map(|token| Some((token, token.get_track()?)))
        {
            for note in token.iter_notes() {
                let Some(pitch) = note.get_sounding_pitch() else { continue };
                let implied_pitch =
                    accidentals[track].record_pitch(pitch, contexts.get_context(track).signature);
                let exempt_flags =
                    NoteFlags::EXPLICIT_ACCIDENTAL | NoteFlags::TIE_MIDDLE | NoteFlags::TIE_END;
                if pitch.alteration == 0
                    && implied_pitch != pitch
                    && !note.flags.intersects(exempt_flags)
                {
                    let span = token.get_subspan(note.pitch_range);
                    let message = format!(
                        "This is {} natural. Write {implied_pitch} for {}, or {pitch}n to confirm it.",
                        pitch.format_class_name(),
                        implied_pitch.format_class_name()
                    );
                    violations.push(
                        Violation::new(span, message)
                            .with_fix(Fix::suggest_replacement(span, &implied_pitch.to_string())),
                    );
                }
            }
        }
    }
    violations
}
