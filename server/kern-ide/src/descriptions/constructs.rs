//! The description of a construct use.

use bayes_transform::{ConstructId, Node, Transform};
use kern_analysis::repetition::NoteSymbol;

use crate::markdown::Markdown;

pub fn describe_use(
    transform: &Transform<NoteSymbol>,
    node: &Node,
    id: ConstructId,
    markdown: Markdown,
) -> Markdown {
    let construct = transform.get_construct(id);
    let use_number =
        transform.iter_uses(id).take_while(|other| other.span != node.span).count() + 1;
    let uses_label = match transform.iter_uses(id).count() {
        1 => "Used once".to_owned(),
        count => format!("Use {use_number} of {count}"),
    };
    let forms_label = match construct.count_states() {
        1 => "one form, so no bits are lost".to_owned(),
        state_count => {
            format!("{state_count} forms, so each use loses {:.1} bits", construct.compute_loss())
        }
    };
    let markdown = markdown.append_bold(format!("Construct {id}")).append_text(" = ");
    markdown
        .append_code(transform.format_construct(id))
        .start_line()
        .append_text(format!("{uses_label}; {forms_label}"))
}
