//! The checks and the editing actions on published music.

use std::collections::{BTreeMap, BTreeSet};

use humdrum::{KernNote, Record, Score, Span, Token};
use kern_analysis::Analysis;
use kern_edit::transpose::transpose_selections;
use kern_edit::{EditError, TextEdit, apply_edits};
use kern_ide::actions::{ActionError, ActionKind};
use kern_ide::{Diagnostic, Severity};
use rand::prelude::*;
use rand::rngs::ChaCha8Rng;
use rayon::prelude::*;

use crate::support::{
    SCORE_DIRECTORIES, analyze_file, compute_fix_all_edits, compute_formatting_edits,
    list_archived_scores, list_corpus_files, list_enabled_actions, resolve_action,
    resolve_shared_path, run_cli, run_syntax_checks,
};

/// Files with a malformed token or barline at every position where an error is reported.
const INVALID_FILE_PREFIXES: [&str; 23] = [
    "001-1a-HO",
    "010-1b-Sm-004",
    "015-1a-BH-002",
    "018-1a-Sm-001",
    "023-1-BH",
    "028-1-BH-023",
    "040-1-TR-001",
    "048_1-1b-W-001",
    "071_1-1-MEIf",
    "Jos0403b",
    "PolGsharpm-1-K",
    "deut1328",
    "deut3939",
    "deut4016",
    "deut4312",
    "pl-kk--kk-i-38--014",
    "pl-kk--kk-i-502--002",
    "pl-wtm--r-1543--001-002",
    "pl-wtm--r-2011",
    "sonata11-2",
    "sonata15-1",
    "sonata22-2",
    "sonata26-1",
];

/// Every fifth score without errors, and every fiftieth folk song.
fn iter_valid_scores() -> impl Iterator<Item = (String, Analysis)> {
    let scores = SCORE_DIRECTORIES.into_iter().flat_map(list_corpus_files).step_by(5);
    let paths = scores.chain(list_corpus_files("essen").into_iter().step_by(50));
    paths
        .map(move |path| (path.display().to_string(), analyze_file(&path)))
        .filter(|(_, analysis)| collect_errors(analysis).is_empty())
}

fn collect_errors(analysis: &Analysis) -> Vec<Diagnostic> {
    run_syntax_checks(analysis)
        .into_iter()
        .filter(|diagnostic| diagnostic.severity == Severity::Error)
        .collect()
}

fn apply_and_reanalyze(analysis: &Analysis, edits: &[TextEdit]) -> Analysis {
    analysis.reparse_text(&apply_edits(analysis.get_score(), edits))
}

fn iter_events(score: &Score) -> impl Iterator<Item = Token<'_>> {
    score.iter_records().flat_map(Record::iter_tokens).filter(|token| token.is_event())
}

fn list_events(score: &Score) -> Vec<impl PartialEq + use<>> {
    let summarize_token = |token: Token| {
        let pitches: Vec<_> = token.iter_notes().map(|note| note.get_sounding_pitch()).collect();
        (token.get_onset(), token.get_duration(), pitches)
    };
    iter_events(score).map(summarize_token).collect()
}

#[test]
fn diagnostics_report_errors_only_in_invalid_files_and_few_warnings() {
    let paths = list_corpus_files(".");
    let mut names: BTreeMap<Severity, BTreeSet<&str>> = BTreeMap::new();
    for path in &paths {
        for diagnostic in run_syntax_checks(&analyze_file(path)) {
            names
                .entry(diagnostic.severity)
                .or_default()
                .insert(path.file_name().unwrap().to_str().unwrap());
        }
    }
    for (severity, names) in &names {
        println!("{severity}: {} of {} files", names.len(), paths.len());
    }
    let invalid_names = &names[&Severity::Error];
    assert_eq!(invalid_names.len(), INVALID_FILE_PREFIXES.len(), "{invalid_names:?}");
    assert!(
        invalid_names
            .iter()
            .zip(INVALID_FILE_PREFIXES)
            .all(|(name, prefix)| name.starts_with(prefix))
    );
    assert!(names[&Severity::Warning].len() * 100 <= paths.len());
}

/// The limits are the file counts that remained after samples of each code were reviewed for false positives.
#[test]
fn diagnostics_stay_below_limits_on_archived_scores() {
    let list_codes = |path: &std::path::PathBuf| {
        let diagnostics = run_syntax_checks(&analyze_file(path));
        let errors_and_warnings =
            diagnostics.iter().filter(|diagnostic| diagnostic.severity <= Severity::Warning);
        BTreeSet::from_iter(
            errors_and_warnings.map(|diagnostic| (diagnostic.severity, diagnostic.code)),
        )
    };
    let by_file: Vec<_> = list_archived_scores().par_iter().map(list_codes).collect();
    let mut file_counts = BTreeMap::<_, usize>::new();
    by_file.iter().flatten().for_each(|&key| *file_counts.entry(key).or_default() += 1);
    println!("archived files by code: {file_counts:?}");
    for (severity, max_count) in [(Severity::Error, 311), (Severity::Warning, 672)] {
        let count =
            by_file.iter().filter(|codes| codes.iter().any(|entry| entry.0 == severity)).count();
        println!("{severity}: {count} of {} archived files", by_file.len());
        assert!(count <= max_count, "{severity}");
    }
}

#[test]
fn renumber_bars_preserves_sequential_numbers() {
    let list_numbers = |score: &Score| {
        Vec::from_iter(score.iter_records().map(|record| record.parse_barline()?.parse_number()))
    };
    let check_file = |path: &std::path::PathBuf| {
        let analysis = analyze_file(path);
        let is_misnumbered = |code: &str| ["bar-number", "malformed-barline"].contains(&code);
        if run_syntax_checks(&analysis).iter().any(|diagnostic| is_misnumbered(diagnostic.code)) {
            return None;
        }
        let mut actions = list_enabled_actions(&analysis, Span::default()).into_iter();
        let action = actions.find(|action| action.title.starts_with("Renumber"));
        let edits = match resolve_action(&analysis, Span::default(), &action?) {
            Ok(edits) => edits,
            Err(ActionError::BarsInOrder) => Vec::new(),
            Err(ActionError::Edit(EditError::InvalidLine { .. })) => return None,
            Err(error) => panic!("{path:?}: {error}"),
        };
        let new_numbers = list_numbers(apply_and_reanalyze(&analysis, &edits).get_score());
        for (line, (old, new)) in
            list_numbers(analysis.get_score()).into_iter().zip(new_numbers).enumerate()
        {
            assert!(old.is_none() || old == new, "{path:?}:{}", line + 1);
        }
        Some(!edits.is_empty())
    };
    let paths: Vec<_> = SCORE_DIRECTORIES.into_iter().flat_map(list_corpus_files).collect();
    let has_edits: Vec<bool> = paths.par_iter().filter_map(check_file).collect();
    let edited_count = has_edits.iter().filter(|&&has_edits| has_edits).count();
    assert!(
        has_edits.len() > 700 && edited_count >= 5,
        "{edited_count} of {} files are edited",
        has_edits.len()
    );
}

#[test]
fn check_command_reports_expected_diagnostics_for_cases() {
    let output =
        run_cli(&["check", resolve_shared_path("cases").to_str().unwrap(), "--format", "tsv"]);
    let table = String::from_utf8(output.stdout).unwrap();
    let rows = table.lines().skip(1).map(|row| row.rsplit_once("cases/").unwrap().1);
    let actual: Vec<String> =
        rows.map(|row| row.split('\t').take(5).collect::<Vec<_>>().join(" ")).collect();
    let expected = [
        "18-err-spines-disagree.krn 4 2 error spines-disagree",
        "20-warn-merge-across-spines.krn 4 2 warning join-across-parts",
        "21-err-decimal-duration.krn 4 1 error malformed-note",
    ];
    assert_eq!(actual, expected);
    assert!(table.contains("Write 3%2"));
    assert_eq!(output.status.code(), Some(1));
}

#[test]
fn wrong_duration_is_reported_once_and_mostly_at_its_note() {
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    let (mut trial_count, mut single_error_count, mut located_count) = (0, 0, 0);
    for (_, analysis) in iter_valid_scores().filter(|(_, analysis)| analysis.get_voices().len() > 1)
    {
        let is_single_note = |token: &Token| {
            token.iter_notes().count() == 1
                && token.get_duration().is_some_and(|duration| !duration.is_zero())
        };
        let candidates: Vec<Token> =
            iter_events(analysis.get_score()).filter(is_single_note).collect();
        for token in candidates.sample(&mut rng, 8) {
            let note: KernNote = token.iter_notes().next().unwrap();
            let &(numerator, denominator) = [(2, 1), (1, 2)].choose(&mut rng).unwrap();
            let wrong_recip =
                note.duration.unwrap().scale_by(numerator, denominator).unwrap().to_recip();
            let errors = collect_errors(&apply_and_reanalyze(
                &analysis,
                &[TextEdit::replace_span(token.get_subspan(note.duration_range), wrong_recip)],
            ));
            trial_count += 1;
            single_error_count += usize::from(errors.len() == 1);
            located_count +=
                usize::from(errors.len() == 1 && errors[0].span.start == token.get_span().start);
        }
    }
    println!(
        "of {trial_count} wrong durations, {single_error_count} are reported once and {located_count} on their note"
    );
    assert!(
        trial_count > 500
            && single_error_count * 100 >= trial_count * 95
            && located_count * 100 >= trial_count * 80
    );
}

#[test]
fn format_fix_all_and_transpose_round_trip_preserve_events() {
    let (mut score_count, mut fixed_count) = (0, 0);
    for (name, analysis) in iter_valid_scores() {
        let transpose_score = |analysis: &Analysis, interval| {
            apply_and_reanalyze(
                analysis,
                &transpose_selections(analysis.get_score(), &[Span::default()], None, interval)
                    .expect(&name),
            )
        };
        let formatted = apply_and_reanalyze(&analysis, &compute_formatting_edits(&analysis));
        assert_eq!(compute_formatting_edits(&formatted), [], "{name}");
        let fix_edits = compute_fix_all_edits(&analysis);
        let fixed = apply_and_reanalyze(&analysis, &fix_edits);
        score_count += 1;
        fixed_count += usize::from(!fix_edits.is_empty());
        let original = list_events(analysis.get_score());
        for result in [formatted, fixed, transpose_score(&transpose_score(&analysis, "+M2"), "-M2")]
        {
            assert!(list_events(result.get_score()) == original, "{name}");
        }
    }
    assert!(
        score_count >= 300 && fixed_count >= 8,
        "fix-all edits {fixed_count} of {score_count} scores"
    );
}

#[test]
fn editing_actions_produce_valid_kern() {
    const MIN_COUNTS: [(&str, usize); 5] = [
        ("addSpine", 600),
        ("barline", 120),
        ("nullLine", 300),
        ("removeSpine", 100),
        ("renumberBars", 1),
    ];
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    let mut applied_counts = BTreeMap::from(MIN_COUNTS.map(|(kind, _)| (kind, 0)));
    for (name, analysis) in iter_valid_scores() {
        let cursor = Span::from_position(
            iter_events(analysis.get_score()).choose(&mut rng).unwrap().get_span().start,
        );
        for action in list_enabled_actions(&analysis, cursor) {
            if let ActionKind::Rewrite(kind) = action.id.get_kind()
                && let Some(applied_count) = applied_counts.get_mut(kind)
                && let Ok(edits) = resolve_action(&analysis, cursor, &action)
            {
                assert_eq!(
                    collect_errors(&apply_and_reanalyze(&analysis, &edits)),
                    [],
                    "{} at {cursor:?} in {name}",
                    action.title
                );
                *applied_count += 1;
            }
        }
    }
    for (kind, min_count) in MIN_COUNTS {
        assert!(applied_counts[kind] >= min_count, "{kind}: {applied_counts:?}");
    }
}
