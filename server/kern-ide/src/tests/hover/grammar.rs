//! The section of the hover that names a note's role in the grammar's parse.

use expect_test::expect;

use crate::fixture::Fixture;
use crate::hover::compute_hover;

/// The last section of the hover, as Markdown.
fn get_hover_text(tokens: &str) -> String {
    let Fixture { analysis, settings, cursor, .. } = Fixture::from_tokens(tokens);
    let hover = compute_hover(&analysis, &settings, cursor).unwrap();
    hover.contents.as_markdown().rsplit("\n\n").next().unwrap().to_owned()
}

#[test]
fn hover_names_each_elaboration_kind() {
    let hovers = [
        "*M2/4 =1 8c §8d 4e =2 2g",
        "*M2/4 =1 8c §8B 4c =2 2g",
        "*M2/4 =1 4.d §8e =2 2c",
        "*M2/4 =1 8g §8g 4e =2 2c",
        "*M2/4 =1 8g 8f §8e 8d =2 2c",
        "*M2/4 =1 §2c =2 2g",
    ];
    expect![[r#"
        **Passing note** from `c` to `e`, in the grammar's best parse
        **Neighbour note** that leaves `c` and returns to `c`, in the grammar's best parse
        **Escape note** that turns away from `d` on the way to `c`, in the grammar's best parse
        **Repeated note** after `g`, in the grammar's best parse
        **Passing note** from `g` (line 4) to `d`, in the grammar's best parse
        **Skeleton note** in the grammar's best parse"#]]
    .assert_eq(&hovers.map(get_hover_text).join("\n"));
}
