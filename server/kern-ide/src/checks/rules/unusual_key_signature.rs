use humdrum::{Chunk, Edition, KeySignature, RecordKind, Token};
use kern_edit::TextEdit;

use super::iter_records;
use crate::checks::check::{Check, CheckScope, Fix, Level, Violation};

pub const CHECK: Check = Check {
    name: "unusual-key-signature",
    level: Level::Information,
    explanation: "\
        Sharps come in the order F C G D A E B, and flats in the reverse. A signature that skips \
        one is right in some early and folk music, and otherwise a slip.",
    example: Some("**kern\n*k[c#]\n4c#\n*-\n"),
    scope: CheckScope::Chunk(check_chunk),
};

fn check_chunk(chunk: &Chunk) -> Vec<Violation> {
    iter_records(chunk, RecordKind::Interpretation)
        .filter_map(|record| record.iter_tokens().find_map(check_token))
        .collect()
}

fn check_token(token: Token) -> Option<Violation> {
    let interpretation = token
        .parse_interpretation()
        .filter(|interpretation| interpretation.edition == Edition::Main)?;
    let signature = interpretation.parse_signature().filter(|_| token.is_kern())?;
    let standard = KeySignature::from_fifths(signature.get_fifths());
    (standard != signature).then(|| {
        let standard = standard.to_string();
        let identical_tokens =
            token.get_record().iter_tokens().filter(|other| other.get_text() == token.get_text());
        let edits =
            identical_tokens.map(|other| TextEdit::replace_span(other.get_span(), &standard));
        Violation::new(
            token.get_span(),
            format!("No major or minor key has this signature. The usual one is {standard}."),
        )
        .with_fix(Fix::create_suggested(format!("Change to {standard}"), edits))
    })
}
