//! The checks, each in a file named for the problem. `hanging`, `parallels` and `pitch_errors` hold shared code.

mod bar_length;
mod bar_number;
mod bare_duration;
mod barlines_differ;
mod blank_line;
mod broken_spine_path;
mod crowded_spine_path;
mod early_terminator;
mod field_count;
mod hanging;
mod hanging_beam;
mod hanging_phrase;
mod hanging_slur;
mod hanging_tie;
mod interrupted_tie;
mod join_across_parts;
mod key_against_signature;
mod malformed_barline;
mod malformed_interpretation;
mod malformed_key_signature;
mod malformed_meter;
mod malformed_note;
mod missing_accidental;
mod missing_context;
mod missing_header;
mod misspelled_header;
mod mixed_chord;
mod mixed_record;
mod no_kern_spine;
mod parallel_fifths;
mod parallel_octaves;
mod parallels;
mod pitch_errors;
mod quoted_field;
mod repeated_signifier;
mod repeated_tabs;
mod scattered_note;
mod spaces_for_tabs;
mod spines_disagree;
mod stray_space;
mod stray_text;
mod too_large;
mod undefined_section;
mod unknown_signifier;
mod unmarked_natural;
mod unterminated;
mod unusual_key_signature;
mod wrong_octave;
mod wrong_pitch;

use humdrum::{Chunk, Interpretation, Record, RecordKind, Token};

use super::check::Check;

/// In documentation order, which also orders violations that start at the same position.
pub const CHECKS: [Check; 46] = [
    too_large::CHECK,
    missing_header::CHECK,
    unterminated::CHECK,
    early_terminator::CHECK,
    quoted_field::CHECK,
    spaces_for_tabs::CHECK,
    field_count::CHECK,
    mixed_record::CHECK,
    broken_spine_path::CHECK,
    malformed_note::CHECK,
    spines_disagree::CHECK,
    stray_text::CHECK,
    misspelled_header::CHECK,
    no_kern_spine::CHECK,
    join_across_parts::CHECK,
    unknown_signifier::CHECK,
    malformed_meter::CHECK,
    malformed_key_signature::CHECK,
    malformed_interpretation::CHECK,
    malformed_barline::CHECK,
    barlines_differ::CHECK,
    undefined_section::CHECK,
    hanging_tie::CHECK,
    interrupted_tie::CHECK,
    hanging_slur::CHECK,
    hanging_beam::CHECK,
    hanging_phrase::CHECK,
    scattered_note::CHECK,
    repeated_signifier::CHECK,
    unusual_key_signature::CHECK,
    key_against_signature::CHECK,
    bar_number::CHECK,
    crowded_spine_path::CHECK,
    bar_length::CHECK,
    bare_duration::CHECK,
    unmarked_natural::CHECK,
    stray_space::CHECK,
    repeated_tabs::CHECK,
    blank_line::CHECK,
    mixed_chord::CHECK,
    missing_context::CHECK,
    parallel_fifths::CHECK,
    parallel_octaves::CHECK,
    wrong_octave::CHECK,
    missing_accidental::CHECK,
    wrong_pitch::CHECK,
];

/// The checks whose safe fixes make up formatting.
pub(super) const FORMATTING_CHECKS: [&str; 4] = [
    spaces_for_tabs::CHECK.name,
    stray_space::CHECK.name,
    repeated_tabs::CHECK.name,
    blank_line::CHECK.name,
];

/// The check whose violations suppress others on the lines that are misparsed, even while it is off.
pub(super) const SUPPRESSING_CHECK: &str = spaces_for_tabs::CHECK.name;

fn iter_records(chunk: &Chunk, kind: RecordKind) -> impl Iterator<Item = Record<'_>> {
    chunk.iter_records().filter(move |record| record.get_kind() == kind)
}

fn iter_events(chunk: &Chunk) -> impl Iterator<Item = Token<'_>> {
    iter_records(chunk, RecordKind::Data)
        .flat_map(Record::iter_tokens)
        .filter(|token| token.is_event())
}

fn iter_kern_interpretations(
    chunk: &Chunk,
) -> impl Iterator<Item = (Token<'_>, Interpretation<'_>)> {
    iter_records(chunk, RecordKind::Interpretation)
        .flat_map(Record::iter_tokens)
        .filter(|token| token.is_kern() && !token.is_null())
        .filter_map(|token| Some((token, token.parse_interpretation()?)))
}

/// The records whose fields all belong to a spine. On the others, gaps may be missing fields.
fn iter_aligned_records(chunk: &Chunk) -> impl Iterator<Item = Record<'_>> {
    chunk.iter_records().filter(|record| record.is_aligned())
}
