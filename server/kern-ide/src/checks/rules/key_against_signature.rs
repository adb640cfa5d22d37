use humdrum::{Chunk, Edition, Mode, Record, RecordKind};

use crate::checks::check::{Check, CheckScope, Level, Violation};
use crate::descriptions::interpretations::format_accidental_count;

pub const CHECK: Check = Check {
    name: "key-against-signature",
    level: Level::Hint,
    explanation: "\
        The key and the signature that are set together here are more than two sharps or flats \
        apart. Smaller differences are usual in modal and Baroque music. A capital letter is a \
        major key and a small one a minor key.",
    example: Some("**kern\n*k[b-e-]\n*G:\n4g\n*-\n"),
    scope: CheckScope::Chunk(check_chunk),
};

const MAX_FIFTHS_DIFFERENCE: i32 = 2;

fn check_chunk(chunk: &Chunk) -> Vec<Violation> {
    let records: Vec<Record> = chunk.iter_records().collect();
    let blocks =
        records.split(|record| matches!(record.get_kind(), RecordKind::Data | RecordKind::Barline));
    blocks.filter_map(check_block).collect()
}

/// Compares the last key and signature in the first spine of a block of interpretations.
fn check_block(block: &[Record]) -> Option<Violation> {
    let iter_interpretations = || {
        let first_in_kern = block
            .iter()
            .rev()
            .filter_map(|record| record.iter_interpretations().find(|(token, _)| token.is_kern()));
        first_in_kern.filter(|(_, interpretation)| interpretation.edition == Edition::Main)
    };
    let signature =
        iter_interpretations().find_map(|(_, interpretation)| interpretation.parse_signature())?;
    let (token, key) = iter_interpretations()
        .find_map(|(token, interpretation)| Some((token, interpretation.parse_key()?)))?;
    // A non-standard mode name has no standard signature.
    token.parse_interpretation().filter(|interpretation| {
        interpretation.value.rsplit(':').next().is_some_and(Mode::is_standard_name)
    })?;
    let format_message = || {
        let (expected, actual) = (
            format_accidental_count(key.get_fifths()),
            format_accidental_count(signature.get_fifths()),
        );
        format!("{key} has {expected}, but the key signature has {actual}.")
    };
    // Music without a signature may be in any key.
    (signature.get_fifths() != 0
        && (key.get_fifths() - signature.get_fifths()).abs() > MAX_FIFTHS_DIFFERENCE)
        .then(|| Violation::new(token.get_span(), format_message()))
}
