use humdrum::delimiters::Delimiter;

use super::hanging::is_at_jump;
use crate::checks::check::{Check, CheckScope, Level, Violation};
use crate::checks::context::CheckContext;
use crate::descriptions::duration_names::format_duration;

pub const CHECK: Check = Check {
    name: "interrupted-tie",
    level: Level::Information,
    explanation: "\
        A tie joins a note to the very next one. Where it is meant to reach over other notes or \
        rests, as in a broken chord, write `[[` and `]]`. A linked tie (`N[`) may do so too.",
    example: Some("**kern\n[4c\n4d\n4c]\n*-\n"),
    scope: CheckScope::Piece(check_piece),
};

fn check_piece(context: &CheckContext) -> Vec<Violation> {
    let ties = context.get_delimiter_report().interrupted_ties.iter();
    let create_violation = |[opening, closing]: &[Delimiter; 2]| {
        let (gap, line) =
            (format_duration(closing.time - opening.time), closing.span.start.line + 1);
        Violation::new(
            opening.span,
            format!("This tie passes over {gap} before it goes on at line {line}."),
        )
        .with_related(closing.span, "The tie goes on here.")
    };
    ties.filter(|[_, closing]| !is_at_jump(context, closing)).map(create_violation).collect()
}
