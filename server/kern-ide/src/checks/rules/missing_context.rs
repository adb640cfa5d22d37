use humdrum::{InterpretationKind, Record, RecordKind};

use crate::checks::check::{Check, CheckScope, Level, Violation};
use crate::checks::context::CheckContext;

pub const CHECK: Check = Check {
    name: "missing-context",
    level: Level::Off,
    explanation: "\
        A spine begins without a meter, or with neither a key nor a key signature. The analyses \
        and the notation are better with them. Switch this on to hold a collection to that \
        standard.",
    example: Some("**kern\n*k[]\n4c\n*-\n"),
    scope: CheckScope::Piece(check_piece),
};

fn check_piece(context: &CheckContext) -> Vec<Violation> {
    let leading_records =
        context.piece.iter_records().take_while(|record| record.get_kind() != RecordKind::Data);
    let tokens: Vec<_> =
        leading_records.flat_map(Record::iter_tokens).filter(|token| token.is_kern()).collect();
    let headers = tokens.iter().filter(|token| token.get_text().starts_with("**"));
    headers
        .filter_map(|header| {
            let has_kind = |kind| {
                let track_tokens =
                    tokens.iter().filter(|token| token.get_track() == header.get_track());
                track_tokens
                    .filter_map(|token| token.parse_interpretation())
                    .any(|interpretation| interpretation.kind == kind)
            };
            let has_meter = has_kind(InterpretationKind::Meter);
            let has_key =
                has_kind(InterpretationKind::Key) || has_kind(InterpretationKind::KeySignature);
            let message = match (has_meter, has_key) {
                (true, true) => return None,
                (true, false) => "This spine has no key or key signature, such as *G: or *k[f#].",
                (false, true) => "This spine has no meter, such as *M3/4.",
                (false, false) => "This spine has no meter, and no key or key signature.",
            };
            Some(Violation::new(header.get_span(), message))
        })
        .collect()
}
