//! Inserts a line with one field for each spine.

use kern_edit::TextEdit;
use kern_edit::insert_line::{insert_barline, insert_uniform_line};

use super::action::{Action, ActionContext};
use super::error::ActionError;
use super::id::{ActionId, LineKind};

pub(super) fn list_actions(context: &ActionContext) -> [Action; 3] {
    let titles = [
        (LineKind::Null, "Insert a null line below"),
        (LineKind::Interpretation, "Insert an interpretation line below"),
        (LineKind::Barline, "Insert a barline below"),
    ];
    titles.map(|(line_kind, title)| {
        Action::from_edits(
            ActionId::InsertLine(line_kind),
            title,
            compute_edits(context, line_kind),
        )
    })
}

pub(super) fn compute_edits(
    context: &ActionContext,
    line_kind: LineKind,
) -> Result<Vec<TextEdit>, ActionError> {
    let (score, line) = (context.get_score(), context.selection.start.line);
    Ok(match line_kind {
        LineKind::Null => vec![insert_uniform_line(score, line, ".")?],
        LineKind::Interpretation => vec![insert_uniform_line(score, line, "*")?],
        LineKind::Barline => insert_barline(score, line)?,
    })
}
