//! Variants of each kind.

use std::collections::HashSet;

use humdrum::{MelodyNote, Score, Span};
use kern_analysis::repetition::list_constructs;
use kern_analysis::variants::{ControlledRest, Variant, VariantError, VariantKind, VariantOptions};
use kern_edit::rewrite::{NoteValue, format_note_values};
use melody_models::{Cancelled, ignore_progress};
use test_fixtures::examples::{ASH_GROVE, GREENSLEEVES, ODE_TO_JOY};
use test_fixtures::{build_piece, extract_selection, parse_last_voice, parse_melody};

use crate::analyze_text;

const CONTROLLED: VariantKind = VariantKind::Controlled { preferred_level: 0 };

/// Varies the selection that `§` marks in `source`, or else the whole tune.
fn generate_variants(
    source: &str,
    options: VariantOptions,
    kind: VariantKind,
) -> Result<Vec<Variant>, VariantError> {
    let (text, selection) = extract_selection(source);
    let analysis = analyze_text(&text);
    let target = analysis.resolve_variant_target(selection, None)?;
    let variants = analysis.generate_variants(&target, kind, &options, &ignore_progress)?;
    assert!(!variants.is_empty());
    Ok(variants)
}

fn generate_melodies(
    source: &str,
    options: VariantOptions,
    kind: VariantKind,
) -> Vec<Vec<NoteValue>> {
    let variants = generate_variants(source, options, kind).unwrap().into_iter();
    variants
        .map(|variant| to_note_values(parse_last_voice(&variant.document.text).get_notes()))
        .collect()
}

fn count_changed_notes(source: &str, options: VariantOptions, kind: VariantKind) -> usize {
    generate_variants(source, options, kind).unwrap()[0].document.changed_notes.len()
}

fn create_options(stray: f32) -> VariantOptions {
    VariantOptions { stray, ..VariantOptions::default() }
}

fn to_note_values(notes: &[MelodyNote]) -> Vec<NoteValue> {
    notes.iter().map(NoteValue::from_note).collect()
}

fn split_bars(text: &str) -> Vec<&str> {
    let bars = text.split("\n=").map(|bar| bar.split_once('\n').unwrap().1);
    bars.collect()
}

#[test]
fn generate_variants_is_distinct_ranked_and_deterministic() {
    let variants =
        generate_variants(ASH_GROVE, VariantOptions::default(), VariantKind::Basic).unwrap();
    assert!(variants.is_sorted_by_key(|variant| variant.mean_surprisal));
    let default_melodies =
        generate_melodies(ASH_GROVE, VariantOptions::default(), VariantKind::Basic);
    let mut unique_melodies = HashSet::<_>::from_iter(default_melodies.clone());
    unique_melodies.insert(to_note_values(parse_last_voice(ASH_GROVE).get_notes()));
    assert_eq!(unique_melodies.len(), 6);
    assert_eq!(
        default_melodies,
        generate_melodies(
            &ASH_GROVE.replace('\n', "\r\n"),
            VariantOptions::default(),
            VariantKind::Basic
        )
    );
    assert_ne!(
        default_melodies,
        generate_melodies(
            ASH_GROVE,
            VariantOptions { seed: 2, ..VariantOptions::default() },
            VariantKind::Basic
        )
    );
}

#[test]
fn basic_variant_preserves_repeated_bars() {
    for variant in generate_variants(GREENSLEEVES, create_options(1.0), VariantKind::Basic).unwrap()
    {
        let new_bars = split_bars(&variant.document.text);
        for (a, b) in [(1, 5), (2, 6), (2, 10), (2, 14), (3, 11), (7, 15), (9, 13)] {
            assert_eq!(new_bars[a], new_bars[b]);
        }
        assert!(variant.document.text.ends_with("\n4a\n==\n*-\n"));
    }
}

#[test]
fn basic_variant_preserves_transposed_repeats() {
    let tune = build_piece(
        "*M3/4 8c 8e 8d 8f 8e 8g = 8d 8f 8e 8g 8f 8a = 8g 8e 8f 8d 8e 8d = 8e 8g 8f 8e 8d 8e = 2.c ==",
    );
    let get_steps = |note_values: &[NoteValue], transposition: i8| {
        note_values
            .iter()
            .map(|note_value| note_value.pitch.step + transposition)
            .collect::<Vec<_>>()
    };
    let variants = generate_melodies(&tune, create_options(1.0), VariantKind::Basic);
    assert!(
        variants.iter().all(|melody| get_steps(&melody[..6], 1) == get_steps(&melody[6..12], 0))
    );
    assert!(
        variants
            .iter()
            .any(|melody| melody[..6] != to_note_values(parse_last_voice(&tune).get_notes())[..6])
    );
}

#[test]
fn stray_controls_changed_note_count() {
    let [min_count, default_count, max_count] = [0.0, 0.3, 1.0]
        .map(|stray| count_changed_notes(ASH_GROVE, create_options(stray), VariantKind::Basic));
    assert!(
        0 < min_count && min_count < default_count && default_count < max_count,
        "{min_count} {default_count} {max_count}"
    );
}

#[test]
fn selection_variant_preserves_unselected_bars() {
    let source = GREENSLEEVES.replace("=5\n", "§=5\n").replace("=9\n", "§=9\n");
    for variant in
        generate_variants(&source, VariantOptions::default(), VariantKind::Basic).unwrap()
    {
        let (old_bars, new_bars) = (split_bars(GREENSLEEVES), split_bars(&variant.document.text));
        assert_eq!((&old_bars[..5], &old_bars[9..]), (&new_bars[..5], &new_bars[9..]));
        assert_ne!(old_bars, new_bars);
    }
}

#[test]
fn basic_variant_without_repeats_is_valid_derivation() {
    let source = build_piece("*M3/4 4c 4d 4e = 4c 4f 4e = 4c 4g 4e = 4c 4a 4e = 2.c ==");
    let analysis = analyze_text(&source);
    let target = analysis.resolve_variant_target(Span::default(), None).unwrap();
    let derivations =
        analysis.enumerate_derivations(&target, VariantKind::Basic, &ignore_progress).unwrap();
    let all_derivations: Vec<Vec<NoteValue>> = derivations.iter().collect();
    assert_eq!(derivations.count_all(), all_derivations.len().into());
    for variant in
        generate_variants(&source, VariantOptions::default(), VariantKind::Basic).unwrap()
    {
        assert!(
            all_derivations
                .contains(&to_note_values(parse_last_voice(&variant.document.text).get_notes()))
        );
    }
}

#[test]
fn controlled_variants_enumerate_states_and_apply_remainder_policy() {
    let tune = build_piece("*M3/4 4c §4d 4e = 4c 4f 4e = 4c 4g 4e = 4c 4a 4e ==");
    let mut states: Vec<String> = generate_melodies(&tune, VariantOptions::default(), CONTROLLED)
        .iter()
        .map(|note_values| format_note_values(note_values))
        .collect();
    states.sort();
    let remainder = "4e 4c 4f 4e 4c 4g 4e 4c 4a 4e";
    assert_eq!(states, ["a", "f", "g"].map(|state| format!("4c 4{state} {remainder}")));
    for free in [false, true] {
        assert_eq!(
            count_changed_notes(
                &tune,
                VariantOptions { free, ..VariantOptions::default() },
                CONTROLLED
            ),
            1
        );
        assert!(
            count_changed_notes(
                &tune,
                VariantOptions {
                    free,
                    controlled_rest: ControlledRest::Far,
                    ..VariantOptions::default()
                },
                CONTROLLED
            ) >= 3
        );
    }
}

#[test]
fn composed_variant_repeats_constructs_in_target_key() {
    let tunes = [("ode to joy".to_owned(), Score::parse_text(ODE_TO_JOY))];
    let kind = VariantKind::Composed { schema: "ode_to_joy$0, ode_to_joy$0 $0", files: &tunes };
    let in_e_flat = build_piece("*k[b-e-a-] *M2/4 4e- 4f = 4e- 4g = 4e- 4f = 4e- 4g = 4e- 4f ==");
    let first_construct = list_constructs(&tunes, &ignore_progress).unwrap().remove(0);
    let length = first_construct.notes.split(' ').count();
    for note_values in generate_melodies(&in_e_flat, VariantOptions::default(), kind) {
        assert_eq!(note_values[..length], note_values[length..2 * length]);
        assert!(
            note_values.iter().all(|note_value| (-4..=2).contains(&note_value.pitch.get_fifths())),
            "{note_values:?}"
        );
    }
}

#[test]
fn inter_opus_succeeds_where_basic_has_no_choices() {
    let source = build_piece("*M3/4 4c 4d 4e = 2.c ==");
    let error =
        generate_variants(&source, VariantOptions::default(), VariantKind::Basic).err().unwrap();
    assert!(
        error.to_string().starts_with("This tune offers no choices")
            && error.to_string().contains("folder")
    );
    let other = parse_melody("*M3/4 4c 4f 4e 4c 4g 4e 4c 4f 4e 4c 4d 4e");
    let variants =
        generate_variants(&source, VariantOptions::default(), VariantKind::InterOpus(&[other]))
            .unwrap();
    assert!(variants.iter().any(|variant| variant.preview.starts_with("4c 4f 4e")));
}

#[test]
fn generate_variants_reports_cause_of_invalid_request() {
    let get_error = |text: &str, kind| {
        generate_variants(text, VariantOptions::default(), kind).err().unwrap().to_string()
    };
    let get_schema_error =
        |schema| get_error(GREENSLEEVES, VariantKind::Composed { schema, files: &[] });
    assert!(get_schema_error(" ").starts_with("A schema is a list"));
    assert!(get_schema_error("$999").starts_with("There is no construct $999"));
    assert!(get_schema_error("air$1").contains("none of the files"));
    assert!(get_error("!! nothing yet\n", VariantKind::Basic).starts_with("There are no notes"));
    assert!(
        get_error("§**kern\n*M2/4§\n4c\n*-\n", VariantKind::Basic)
            .starts_with("The selection holds no notes")
    );
    assert!(
        get_error(GREENSLEEVES, VariantKind::InterOpus(&[])).starts_with("There is no other tune")
    );
}

#[test]
fn generate_variants_stops_on_cancellation() {
    let analysis = analyze_text(GREENSLEEVES);
    let target = analysis.resolve_variant_target(Default::default(), None).unwrap();
    let others = [parse_last_voice(ODE_TO_JOY).get_notes().to_vec()];
    let result = analysis.generate_variants(
        &target,
        VariantKind::InterOpus(&others),
        &VariantOptions::default(),
        &|_| Err(Cancelled),
    );
    assert_eq!(result.err(), Some(Cancelled.into()));
}
