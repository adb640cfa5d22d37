//! The actions that insert a variant. `kern-analysis` tests how variants are generated.

use std::collections::BTreeMap;

use humdrum::{Record, Score, Span, SpineType, Time, Voice};
use kern_analysis::variants::{Placement, VariantError, VariantKind};
use kern_edit::apply_edits;
use kern_edit::rewrite::NoteValue;
use melody_models::ignore_progress;
use rand::prelude::*;
use serde_json::json;
use test_fixtures::examples::{ASH_GROVE, GREENSLEEVES};
use test_fixtures::{generate_song, iter_seeds, parse_last_voice};

use crate::Severity;
use crate::fixture::Fixture;

#[test]
fn schema_comment_action_appends_piece() {
    let text =
        Fixture::new(&format!("{GREENSLEEVES}!!schema§: $0 $1 $0\n")).apply_action("Compose");
    assert!(text.starts_with(GREENSLEEVES));
    assert_eq!(Score::parse_text(&text).extract_voices().len(), 2);
}

#[test]
fn variant_edits_produce_valid_kern() {
    let (mut kind_counts, mut placement_counts, mut rhythm_change_count) = ([0; 5], [0; 3], 0);
    for (seed, mut rng) in iter_seeds(36) {
        let text = generate_song(&mut rng);
        assert_valid(&text, &text);
        let free = seed % 6 == 0;
        let settings = json!({"variants": {"seed": seed, "count": 2, "stray": rng.random::<f32>(), "free": free}});
        let Fixture { analysis, settings, .. } = Fixture::with_settings(&text, settings);
        let (score, voices) = (analysis.get_score(), analysis.get_voices());
        let voice = voices.choose(&mut rng).unwrap();
        let cursor =
            Span::from_position(voice.get_span(rng.random_range(0..voice.get_notes().len())).start);
        let others = [parse_last_voice(&generate_song(&mut rng)).get_notes().to_vec()];
        let kinds = [
            VariantKind::Basic,
            VariantKind::Basic,
            VariantKind::Controlled { preferred_level: 0 },
            VariantKind::InterOpus(&others),
            VariantKind::Composed { schema: "$0 $1 $0", files: &[] },
        ];
        let kind = kinds[seed as usize % kinds.len()];
        let target = analysis.resolve_variant_target(cursor, None).unwrap();
        let variants =
            analysis.generate_variants(&target, kind, &settings.variants, &ignore_progress);
        let variants = match variants {
            Ok(variants) => variants,
            Err(VariantError::NoChoices(_)) => continue,
            Err(error) => panic!("seed {seed}: {error}"),
        };
        for variant in variants {
            kind_counts[seed as usize % kinds.len()] += 1;
            assert_valid(&variant.document.text, &text);
            let placements = [Placement::Replace, Placement::InsertSpine, Placement::Append];
            for (placement, placement_count) in placements.into_iter().zip(&mut placement_counts) {
                let Some(edits) = variant.build_edits(score, placement) else { continue };
                assert!(
                    edits.array_windows().all(|[current, next]| current.span.end < next.span.start)
                );
                assert_valid(&apply_edits(score, &edits), &text);
                *placement_count += 1;
            }
            if !free && !matches!(kind, VariantKind::Composed { .. }) {
                let new_score = Score::parse_text(&variant.document.text);
                assert_eq!(
                    collect_preserved_tokens(&new_score, voice.get_track()),
                    collect_preserved_tokens(score, voice.get_track())
                );
                let new_voice = new_score
                    .extract_voices()
                    .into_iter()
                    .find(|candidate| candidate.get_track() == voice.get_track())
                    .unwrap();
                assert_eq!(
                    new_voice.get_notes().last().map(NoteValue::from_note),
                    voice.get_notes().last().map(NoteValue::from_note)
                );
                assert_eq!(new_voice.get_marked_starts().len(), voice.get_marked_starts().len());
                let get_durations = |voice: &Voice| {
                    voice.get_notes().iter().map(|note| note.duration).collect::<Vec<_>>()
                };
                rhythm_change_count +=
                    usize::from(get_durations(&new_voice) != get_durations(voice));
            }
        }
    }
    assert!(
        kind_counts.iter().all(|&count| count >= 5)
            && placement_counts.iter().all(|&count| count >= 30)
            && rhythm_change_count > 10,
        "variants by kind {kind_counts:?}, edits by placement {placement_counts:?}, {rhythm_change_count} with a new rhythm"
    );
}

/// Collects, by track, the non-null tokens that a variant must preserve: all except the notes of `track`.
fn collect_preserved_tokens(
    score: &Score,
    track: usize,
) -> BTreeMap<Option<usize>, Vec<(Option<Time>, String)>> {
    let mut tokens_by_track: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for token in score.iter_records().flat_map(Record::iter_tokens).filter(|token| !token.is_null())
    {
        if token.get_track() != Some(track) || !token.is_event() || token.get_text().contains('r') {
            let onset = (token.get_spine_type() == SpineType::Kern && token.is_event())
                .then(|| token.get_onset());
            tokens_by_track
                .entry(token.get_track())
                .or_default()
                .push((onset, token.get_text().to_owned()));
        }
    }
    tokens_by_track
}

fn assert_valid(text: &str, original: &str) {
    let diagnostics = Fixture::new(text).run_syntax_checks();
    let errors_and_warnings: Vec<_> =
        diagnostics.iter().filter(|diagnostic| diagnostic.severity <= Severity::Warning).collect();
    assert!(errors_and_warnings.is_empty(), "{errors_and_warnings:?}\n{text}\nfrom\n{original}");
    let crlf_count = text.matches("\r\n").count();
    assert_eq!(crlf_count, if original.contains('\r') { text.matches('\n').count() } else { 0 });
}

#[test]
fn section_variant_changes_only_that_section() {
    let fixture = Fixture::new(&ASH_GROVE.replace("=18\n", "=18\n§"));
    let edited = fixture.apply_action("Insert a variant of this section");
    let (before, after) = (
        &ASH_GROVE[..ASH_GROVE.find("=16").unwrap()],
        &ASH_GROVE[ASH_GROVE.find("=25").unwrap()..],
    );
    assert!(
        edited != ASH_GROVE && edited.starts_with(before) && edited.ends_with(after),
        "{edited}"
    );
}
