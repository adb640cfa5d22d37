//! The order, titles and edits of quick fixes.

use kern_edit::apply_edits;

use crate::actions::ActionKind;
use crate::fixture::Fixture;

/// Returns the text in the first diagnostic's span, and its line after the first quick fix.
fn repair_line(header: &str, lines: &str) -> (String, Option<String>) {
    let terminator = vec!["*-"; header.split('\t').count()].join("\t");
    let mut fixture = Fixture::new(&format!("{header}\n{lines}\n{terminator}\n"));
    let span = fixture.run_syntax_checks()[0].span;
    fixture.select_span(span);
    let score = fixture.get_score();
    assert_eq!(
        (fixture.compute_formatting_edits(), fixture.compute_fix_all_edits()),
        (vec![], vec![]),
        "{lines}"
    );
    let fix = fixture
        .list_enabled_actions()
        .into_iter()
        .find(|action| action.id.get_kind() == ActionKind::QuickFix);
    let fixed = fix.map(|action| apply_edits(score, &fixture.resolve_action(&action).unwrap()));
    let flagged_text =
        &score.get_record(span.start.line).unwrap().get_text()[span.start.column..span.end.column];
    (
        flagged_text.to_owned(),
        fixed.map(|text| text.lines().nth(span.start.line).unwrap().to_owned()),
    )
}

#[test]
fn first_quick_fix_restores_spine_types_and_rhythm() {
    let (song, duet) = ("**kern\t**text", "**kern\t**kern");
    for (header, lines, flagged_text, expected) in [
        (song, "4c\tla\n4d 4f\t\n4e\tlo", "4d 4f\t", "4d 4f\t."),
        (song, "4c\tla\n4d  4f\n4e\tlo", "4d  4f", "4d  4f\t."),
        (song, "4c/\tGlo-\n4b-/-ri-\n4e/\t-a", "4b-/-ri-", "4b-/\t-ri-"),
        (song, "4c\tla\n4d\t4f\tlo\n4e\tlu", "4d\t4f", "4d 4f\tlo"),
        (
            "**kern\t**kern\t**dynam",
            "4C\t4e\t.\n4D 4f 4a\tp\n4E\t4g\t.",
            "4D 4f 4a",
            "4D\t4f 4a\tp",
        ),
        ("**kern\t**kern\t**kern", "4GG\t4B4e\n4AA\t4c\t4f", "4B4e", "4GG\t4B\t4e"),
        (duet, "4C\t2e\n4D.\n4E\t4f", "4D.", "4D\t."),
        (duet, "2C\t4e\n4f 4a\n4E\t4g", "4f 4a", ".\t4f 4a"),
        (duet, "4C\t4e\n**clefG2\n4D\t4f", "**clefG2", "*\t*clefG2"),
        (duet, "4C\t4e\n=2=2\n4D\t4f", "=2=2", "=2\t=2"),
        ("**kern", "4c[4e\n4e]", "4c[4e", "4c [4e"),
        ("**kern", "4c\u{a0}4e", "\u{a0}", "4c 4e"),
        ("**kern", "4B♭", "♭", "4B-"),
    ] {
        assert_eq!(
            repair_line(header, lines),
            (flagged_text.to_owned(), Some(expected.to_owned()))
        );
    }
}

#[test]
fn quick_fixes_exclude_repairs_that_break_rhythm() {
    assert_eq!(repair_line("**kern\t**kern", "4C\t4e\n4D\n4E\t4g").1, None);
}

#[test]
fn quick_fixes_have_distinct_titles_per_unknown_signifier() {
    let fixture = Fixture::from_tokens("§4c¤ 4d¤ 4e¤§");
    let actions = fixture.list_enabled_actions().into_iter();
    let titles = actions
        .filter(|action| action.id.get_kind() == ActionKind::QuickFix)
        .map(|action| action.title);
    assert_eq!(
        Vec::from_iter(titles),
        [2, 3, 4].map(|line| format!("Remove ¤ (line {line}, column 3)"))
    );
}

#[test]
fn duration_fix_preserves_other_signifiers() {
    let chord =
        Fixture::new("**kern\t**kern\n*M2/4\t*M2/4\n2C\t§(4.e 4.g;\n.\t4f)\n==\t==\n*-\t*-\n");
    assert!(chord.apply_action("Change to").contains("2C\t(4e 4g;\n"));
    assert_eq!(Fixture::from_tokens("8c §(d)").apply_action("Change to"), "**kern\n8c\n(8d)\n*-\n");
}
