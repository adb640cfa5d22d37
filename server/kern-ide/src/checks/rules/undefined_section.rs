use humdrum::{Record, Token};
use rustc_hash::FxHashSet;

use crate::checks::check::{Check, CheckScope, Level, Violation};
use crate::checks::context::{CheckContext, StructureMarkerKind};

pub const CHECK: Check = Check {
    name: "undefined-section",
    level: Level::Warning,
    explanation: "\
        A list such as `*>[A,A,B]` gives the order in which sections are played. Each name in it \
        needs a label, such as `*>A`, where that section begins.",
    example: Some("**kern\n*>[A,A,B]\n*>A\n4c\n*-\n"),
    scope: CheckScope::Piece(check_piece),
};

fn check_piece(context: &CheckContext) -> Vec<Violation> {
    let markers =
        context.iter_markers().filter(|marker| marker.kind == StructureMarkerKind::Section);
    let records: Vec<Record> =
        markers.filter_map(|marker| context.score.get_record(marker.line)).collect();
    let tokens = records.iter().flat_map(|record| record.iter_tokens());
    let labels: FxHashSet<&str> =
        tokens.filter_map(|token| token.parse_interpretation()?.get_section_label()).collect();
    let check_token = |token: Token| {
        let missing_label = token
            .parse_interpretation()?
            .parse_expansion_list()?
            .1
            .find(|name| !labels.contains(name))?;
        Some(Violation::new(token.get_span(), format!("No section is labelled *>{missing_label}.")))
    };
    records.iter().filter_map(|record| record.iter_tokens().find_map(check_token)).collect()
}
