//! Completions of interpretations, reference records and notes.

use kern_edit::apply_edits;

use crate::completion::compute_completions;
use crate::fixture::Fixture;

fn get_completion_labels(source: &str) -> Vec<String> {
    let fixture = Fixture::new(source);
    compute_completions(&fixture.analysis, fixture.cursor, true)
        .into_iter()
        .map(|completion| completion.label)
        .collect()
}

#[test]
fn completion_replaces_typed_prefix() {
    let apply_completion = |source: &str, label: &str| {
        let fixture = Fixture::new(source);
        let completions = compute_completions(&fixture.analysis, fixture.cursor, true);
        assert!(completions.iter().all(|completion| !completion.detail.is_empty()));
        let selected =
            completions.into_iter().find(|completion| completion.label.starts_with(label)).unwrap();
        apply_edits(fixture.analysis.get_score(), &[selected.edit])
    };
    assert_eq!(apply_completion("**k§", "*"), "**kern");
    assert_eq!(apply_completion("**kern\n*k[§]\n", "*k[b-e-a"), "**kern\n*k[b-e-a-]\n");
    assert_eq!(
        apply_completion("**kern\t**kern\n*M5/8\t*§\n", "*"),
        "**kern\t**kern\n*M5/8\t*M5/8\n"
    );
    assert_eq!(apply_completion("!!!C§\n", "!!!COM"), "!!!COM: \n");
    assert_eq!(apply_completion("!!!C§X: Bach\n", "!!!COM"), "!!!COM: Bach\n");
}

#[test]
fn completion_does_not_trigger_where_tab_may_follow() {
    let is_triggered = |source: &str| {
        let fixture = Fixture::new(source);
        !compute_completions(&fixture.analysis, fixture.cursor, false).is_empty()
    };
    assert!(is_triggered("!!!§") && is_triggered("**kern\n*§"));
    assert!(
        !is_triggered("**§")
            && !is_triggered("**kern\t**kern\n*§")
            && !is_triggered("**kern\t**kern\n!§")
    );
}

#[test]
fn completion_returns_probable_pitches_with_typed_duration() {
    let complete_note = |note_text: &str| {
        let bar = "4d\n4f#\n4a\n4f#\n=\n";
        get_completion_labels(&format!(
            "**kern\n*M4/4\n*k[f#c#]\n*D:\n=\n{}4d\n{note_text}\n*-\n",
            bar.repeat(3)
        ))
    };
    for (note_text, expected_first) in
        [("§", "4f#"), ("4§", "4f#"), ("(4§L", "(4f#L"), ("4g§;", "4f#;")]
    {
        let labels = complete_note(note_text);
        assert_eq!((labels.len(), labels[0].as_str()), (5, expected_first), "{note_text}");
    }
    assert!(complete_note("8.§").iter().all(|label| label.starts_with("8.")));
    for note_text in ["4r§", "=§", "!§"] {
        assert_eq!(complete_note(note_text), [""; 0], "{note_text}");
    }
}

#[test]
fn completion_supports_empty_last_line() {
    assert_eq!(get_completion_labels("**kern\n*M4/4\n*G:\n4g\n4a\n4b\n§").len(), 5);
}

#[test]
fn completion_uses_cursor_spine_on_incomplete_line() {
    let build_source = |line| format!("**kern\t**kern\n{}{line}\n*-\t*-\n", "4C\t4gg\n".repeat(12));
    assert_eq!(get_completion_labels(&build_source("4§"))[0], "4C");
    assert_eq!(get_completion_labels(&build_source("4C\t§"))[0], "4gg");
    let fixture = Fixture::new(&build_source("4C\t4§"));
    assert_eq!(compute_completions(&fixture.analysis, fixture.cursor, false), []);
    let edit = compute_completions(&fixture.analysis, fixture.cursor, true).remove(0).edit;
    assert_eq!(fixture.apply_edits(&[edit]), build_source("4C\t4gg"));
}
