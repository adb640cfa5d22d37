//! Sections, phrases, their letters, and repeated passages.

use kern_analysis::Analysis;
use kern_analysis::form::{PhraseVoices, RepeatedPassage};
use melody_models::ignore_cancellation;
use rand::prelude::*;
use test_fixtures::examples::{
    ASH_GROVE, FRERE_JACQUES, GREENSLEEVES, build_jingle_bells, build_ternary_duet,
};
use test_fixtures::{build_score, generate_long_tune, generate_score, iter_seeds, mutate_text};

use crate::analyze_text;

/// Each section's letter, with the leading voice's phrases after it.
fn format_form(text: &str) -> String {
    let analysis = analyze_text(text);
    let form = analysis.get_form(&analysis.get_voices()[0]);
    let (voice, phrases) = (
        form.get_leading_voice(),
        form.label_phrases(PhraseVoices::Melody, &ignore_cancellation).unwrap(),
    );
    let mut labels = Vec::new();
    for section in form.iter_sections() {
        labels.push(section.label);
        let phrases = phrases[form.find_voice_index(voice)].iter();
        labels.extend(
            phrases
                .filter(|labeled| {
                    section.lines.contains(&voice.get_line(labeled.phrase.notes.start))
                })
                .map(|labeled| labeled.label.clone()),
        );
    }
    labels.join(" ")
}

/// Asserts that sections and phrases partition the notes, and returns all results as text.
fn dump_forms(analysis: &Analysis) -> String {
    let mut dump = String::new();
    for form in analysis.iter_forms(0..usize::MAX, &ignore_cancellation).map(Result::unwrap) {
        let sections = Vec::from_iter(form.iter_sections());
        assert!(
            sections
                .array_windows()
                .all(|[a, b]| !a.lines.is_empty() && a.lines.end <= b.lines.start)
        );
        let phrases_by_voice = form.label_phrases(PhraseVoices::All, &ignore_cancellation).unwrap();
        for (voice, phrases) in form.voices.iter().zip(phrases_by_voice.iter()) {
            assert!(
                phrases
                    .iter()
                    .flat_map(|labeled| labeled.phrase.notes.clone())
                    .eq(0..voice.get_notes().len())
            );
        }
        dump += &format!(
            "{sections:?} {phrases_by_voice:?} {:?}",
            form.find_passages_in(0..usize::MAX)
        );
    }
    dump
}

#[test]
fn songs_read_as_musicians_name_them() {
    assert_eq!(format_form(ASH_GROVE), "A a b b′ c A a b b′ c B d d′ d″ e A a b b′ c");
    assert_eq!(format_form(GREENSLEEVES), "A a b A′ a c B a′ b B′ a′ c");
    assert_eq!(format_form(&build_jingle_bells()), "A a b a′ c A′ a a″ d c′ B e f g h B′ e f g c″");
}

#[test]
fn recapitulation_with_changed_bass_is_variant_of_opening() {
    let labels = format_form(&build_ternary_duet());
    assert_eq!(
        Vec::from_iter(labels.split(' ').filter(|label| label.starts_with(char::is_uppercase))),
        ["A", "B", "A′"]
    );
}

#[test]
fn voices_of_round_share_letters() {
    let analysis = analyze_text(FRERE_JACQUES);
    let form = analysis.get_form(&analysis.get_voices()[0]);
    for phrases in form.label_phrases(PhraseVoices::All, &ignore_cancellation).unwrap().iter() {
        assert_eq!(
            Vec::from_iter(phrases.iter().map(|labeled| labeled.label.as_str())),
            ["a", "b", "c", "d"]
        );
    }
    assert_eq!(form.find_passages_in(0..usize::MAX), []);
}

#[test]
fn letters_and_divisions_hold_through_long_voice() {
    for (seed, mut rng) in iter_seeds(3) {
        let text = generate_long_tune(&mut rng);
        let (header, body) = text.split_at(text.find("\n=").unwrap() + 1);
        let body = body.trim_end_matches(['*', '-', '=', '\n']).to_owned() + "\n";
        let analysis = analyze_text(&format!("{header}{body}{body}*-\n"));
        let voice = &analysis.get_voices()[0];
        let (form, lag) = (analysis.get_form(voice), voice.get_notes().len() / 2);
        let phrases = &form.label_phrases(PhraseVoices::Melody, &ignore_cancellation).unwrap()[0];
        let list_inner_phrases = |offset: usize| {
            let inner = phrases.iter().filter(|labeled| {
                labeled.phrase.notes.start > offset && labeled.phrase.notes.end < offset + lag
            });
            Vec::from_iter(
                inner.map(|labeled| (labeled.phrase.notes.start - offset, &labeled.label)),
            )
        };
        assert!(list_inner_phrases(0).len() > 20, "seed {seed}");
        assert_eq!(list_inner_phrases(0), list_inner_phrases(lag), "seed {seed}");
    }
}

#[test]
fn passage_is_found_once_with_its_difference() {
    let analysis = analyze_text(&build_ternary_duet());
    let form = analysis.get_form(&analysis.get_voices()[0]);
    let expected =
        RepeatedPassage { copy: 38..55, source: 4..21, steps: 0, differences: vec![[46, 12]] };
    assert_eq!(form.find_passages_in(0..usize::MAX), [expected]);
    for line in [4, 20, 38, 50] {
        assert_eq!(form.find_statements(line), [4..21, 38..55], "line {line}");
    }
    assert!(form.find_statements(30).is_empty());
}

#[test]
fn bar_that_all_voices_repeat_is_one_passage_with_many_statements() {
    let analysis = analyze_text(&build_score(&[
        &["4C 4G 4E 4G"; 5].join(" | "),
        &["4c 4e 4g 4e"; 5].join(" | "),
    ]));
    let form = analysis.get_form(&analysis.get_voices()[0]);
    let expected = RepeatedPassage { copy: 8..27, source: 3..7, steps: 0, differences: Vec::new() };
    assert_eq!(form.find_passages_in(0..usize::MAX), [expected]);
    assert_eq!(form.find_statements(14), [3..7, 8..12, 13..17, 18..22, 23..27]);
}

#[test]
fn form_is_independent_of_edit_history() {
    for (seed, mut rng) in iter_seeds(10) {
        let mut text = generate_score(rng.random_range(1..200), &mut rng);
        if seed % 2 == 0 {
            text = text.replace(['{', '}'], "") + ASH_GROVE;
        }
        let mut analysis = analyze_text(&text);
        for _ in 0..5 {
            dump_forms(&analysis);
            mutate_text(&mut text, &mut rng);
            analysis = analysis.reparse_text(&text);
            assert!(dump_forms(&analysis) == dump_forms(&analyze_text(&text)), "seed {seed}");
        }
    }
}

#[test]
fn passage_marks_rest_in_place_of_held_chord() {
    let text = build_ternary_duet().replace("4B\t", "4BB\t").replacen(
        "2C\t2cc\n2r\t2r",
        "2C\t[2cc\n2r\t2cc]",
        1,
    );
    let analysis = analyze_text(&text);
    let passages = analysis.get_form(&analysis.get_voices()[0]).find_passages_in(0..usize::MAX);
    assert_eq!(passages[0].differences, [[54, 20]]);
}

#[test]
fn statements_of_short_repeat_exclude_rest_of_enclosing_one() {
    let bars = [
        "4c 4e 4g 4e",
        "4d 4f 4a 4b",
        "4e 4d 4c 4g",
        "4a 4g 4f 4d",
        "4b 4cc 4dd 4g",
        "4f 4a 4cc 4c",
    ];
    let melody = [0, 1, 2, 3, 4, 0, 1, 2, 3, 5, 1, 2].map(|index| bars[index]).join(" | ");
    let analysis = analyze_text(&build_score(&[&melody.to_uppercase(), &melody]));
    assert_eq!(
        analysis.get_form(&analysis.get_voices()[0]).find_statements(54),
        [8..17, 33..42, 53..62]
    );
}

#[test]
fn section_never_starts_inside_braces() {
    // The braces enclose the start of the second statement.
    let text =
        ASH_GROVE.replacen("=8\n2g\n4d", "=8\n{2g\n4d", 1).replacen("=12\n4f#", "=12\n4f#}", 1);
    let analysis = analyze_text(&text);
    let (voice, form) = (&analysis.get_voices()[0], analysis.get_form(&analysis.get_voices()[0]));
    for section in form.iter_sections() {
        let note_index = voice.count_notes_before(section.onset);
        assert_eq!(analysis.find_phrase(voice, note_index).notes.start, note_index);
    }
}
