use humdrum::{Chunk, Record, RecordKind};

use super::iter_records;
use crate::checks::check::{Check, CheckScope, Level, Violation};

pub const CHECK: Check = Check {
    name: "crowded-spine-path",
    level: Level::Information,
    explanation: "\
        The Humdrum Toolkit wants `*^`, `*v`, `*x`, `*+` and `*-` on a line without other \
        interpretations. Newer programs accept both on one line.",
    example: Some("**kern\t**kern\n*^\t*clefG2\n4C\t4G\t4e\n*-\t*-\t*-\n"),
    scope: CheckScope::Chunk(check_chunk),
};

fn check_chunk(chunk: &Chunk) -> Vec<Violation> {
    iter_records(chunk, RecordKind::Interpretation).filter_map(check_record).collect()
}

fn check_record(record: Record) -> Option<Violation> {
    if !record.has_spine_path() {
        return None;
    }
    let (other_token, _) = record
        .iter_interpretations()
        .find(|(token, interpretation)| !interpretation.kind.is_spine_path() && !token.is_null())?;
    Some(Violation::new(
        other_token.get_span(),
        "Give this a line of its own, apart from the change of spines.",
    ))
}
