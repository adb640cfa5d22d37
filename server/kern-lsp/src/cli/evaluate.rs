//! `kern-lsp evaluate`

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::sync::Mutex;

use humdrum::VoiceSelector;
use kern_analysis::form::Evaluation;
use kern_analysis::models::PhrasePredictor;
use kern_ide::Settings;
use kern_workspace::model_files::{open_phrase_predictor, open_section_model};
use melody_models::boundary::MatchCounts;

use super::inputs::Inputs;
use super::output::escape_control_chars;
use super::table::Cell::{Empty, Text, Value};
use super::table::{Format, Table};
use super::{ExitStatus, load_config};

#[derive(clap::Args)]
pub struct EvaluateCommand {
    #[command(flatten)]
    inputs: Inputs,
    /// A pitch model's name or file, or a phrase or section model's file
    #[arg(long, default_value = "default")]
    model: String,
    /// A phrase model's file, to score beside the bundled predictors
    #[arg(long, value_name = "FILE")]
    phrases: Option<String>,
    /// A section model's file, to score instead of the bundled one
    #[arg(long, value_name = "FILE")]
    sections: Option<String>,
    /// The voices to take: all, top, a number from the left, or a part's name
    #[arg(long, default_value = "all")]
    voice: VoiceSelector,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

impl EvaluateCommand {
    pub fn run_command(self) -> anyhow::Result<ExitStatus> {
        let settings = self.build_settings();
        let config = load_config(settings.clone())?;
        // Summed in file name order, so that thread scheduling cannot change floating-point rounding.
        let evaluations_by_file = Mutex::new(BTreeMap::<String, Vec<Evaluation>>::new());
        let status = self.inputs.process_files("", |input| {
            let analysis = config.analyze_score(input.score.clone());
            let voices = self.voice.select_voices(analysis.get_voices()).into_iter();
            let evaluations: Vec<_> =
                voices.map(|voice| Evaluation::from_voice(&analysis, voice)).collect();
            evaluations_by_file
                .lock()
                .expect("the mutex is not poisoned")
                .insert(input.name.clone(), evaluations);
            Ok(input.build_output(String::new()))
        })?;
        let mut total = Evaluation::default();
        evaluations_by_file
            .into_inner()?
            .into_values()
            .flatten()
            .for_each(|evaluation| total += evaluation);
        anyhow::ensure!(total.melody_count > 0, "found no **kern notes in the chosen voices");
        let text = match self.format {
            Format::Text => format_text(&total, &settings),
            Format::Tsv => format_tsv(&total, &settings),
        };
        io::stdout().write_all(text.as_bytes())?;
        Ok(status)
    }

    fn build_settings(&self) -> Settings {
        let mut settings = Settings::default();
        match open_phrase_predictor(&self.model) {
            Ok(PhrasePredictor::Fitted(_)) if self.phrases.is_none() => {
                settings.phrases.model = self.model.clone();
            }
            Err(_) if self.sections.is_none() && open_section_model(&self.model).is_ok() => {
                settings.sections.model = self.model.clone();
            }
            _ => settings.surprisal.model = self.model.clone(),
        }
        if let Some(file) = &self.phrases {
            settings.phrases.model = file.clone();
        }
        if let Some(file) = &self.sections {
            settings.sections.model = file.clone();
        }
        settings
    }
}

fn format_text(total: &Evaluation, settings: &Settings) -> String {
    let mut text = format!(
        "Melodies: {}, with {} notes\nPitch: {:.3} bits per note under {}\n\n",
        total.melody_count,
        total.note_count,
        total.get_bits_per_note(),
        escape_control_chars(&settings.surprisal.model),
    );
    let Some((counts, _)) = total.scores.first() else {
        return text + "No phrases are marked with { }, so there are no boundaries to score.\n";
    };
    text += &format!(
        "Marked melodies: {}, with {} phrase boundaries\n",
        total.labeled_melody_count, counts.labeled_count
    );
    let mut table =
        Table::new(Format::Text, &["predictor", "precision", "recall", "F1", "calibration error"]);
    for (name, metrics) in iter_boundary_metrics(total, settings) {
        table.add_row(
            &[&[Text(name)], &metrics.each_ref().map(|metric| Value(metric))[..]].concat(),
        );
    }
    text += &table.into_string();
    if let Some(recall) = total.get_best_level_recall() {
        text += &format!("\nRecall of each melody's best refinement: {recall:.3}\n");
    }
    let [precision, recall, f1] = format_metrics(total.section_counts);
    text + &format!(
        "\nIf the braces mark sections: precision {precision}, recall {recall} and F1 {f1} under {}\n",
        escape_control_chars(&settings.sections.model)
    )
}

fn format_tsv(total: &Evaluation, settings: &Settings) -> String {
    let mut table = Table::new(
        Format::Tsv,
        &["task", "model", "bits_per_note", "precision", "recall", "f1", "calibration_error"],
    );
    let bits = format!("{:.3}", total.get_bits_per_note());
    table.add_row(&[
        Value(&"pitch"),
        Text(&settings.surprisal.model),
        Value(&bits),
        Empty,
        Empty,
        Empty,
        Empty,
    ]);
    for (name, metrics) in iter_boundary_metrics(total, settings) {
        let metric_cells = metrics.each_ref().map(|metric| Value(metric));
        table.add_row(&[&[Value(&"phrases"), Text(name), Empty], &metric_cells[..]].concat());
    }
    if let Some(recall) = total.get_best_level_recall() {
        let recall = format!("{recall:.3}");
        table.add_row(&[
            Value(&"phrases"),
            Value(&"best-level"),
            Empty,
            Empty,
            Value(&recall),
            Empty,
            Empty,
        ]);
    }
    if total.labeled_melody_count > 0 {
        let [precision, recall, f1] = format_metrics(total.section_counts);
        table.add_row(&[
            Value(&"sections"),
            Text(&settings.sections.model),
            Empty,
            Value(&precision),
            Value(&recall),
            Value(&f1),
            Empty,
        ]);
    }
    table.into_string()
}

/// Yields each predictor's name with its precision, recall, F1 and calibration error.
fn iter_boundary_metrics<'a>(
    total: &Evaluation,
    settings: &'a Settings,
) -> impl Iterator<Item = (&'a str, [String; 4])> {
    let names = PhrasePredictor::BUILT_IN.map(|(name, _)| name).into_iter();
    let metrics = total.scores.iter().map(|(counts, calibration)| {
        let [precision, recall, f1] = format_metrics(*counts);
        let error = calibration.map(|calibration| format!("{:.4}", calibration.compute_error()));
        [precision, recall, f1, error.unwrap_or_default()]
    });
    names.chain([settings.phrases.model.as_str()]).zip(metrics)
}

/// The precision, recall and F1.
fn format_metrics(counts: MatchCounts) -> [String; 3] {
    [counts.compute_precision(), counts.compute_recall(), counts.compute_f1()]
        .map(|metric| format!("{metric:.3}"))
}
