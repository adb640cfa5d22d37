//! `kern-lsp form`

use humdrum::{Voice, VoiceSelector};
use kern_analysis::Analysis;
use kern_analysis::form::{Form, LabeledPhrase, PhraseVoices};
use kern_ide::Settings;
use melody_models::{Cancelled, ignore_cancellation};

use super::inputs::Inputs;
use super::table::Cell::{Text, Value};
use super::table::{Format, Table, format_optional};
use super::{ExitStatus, load_config};

const COLUMNS: &[&str] = &[
    "voice",
    "level",
    "line",
    "bar",
    "label",
    "probability",
    "cadence_degree",
    "onset",
    "last_line",
    "source_line",
    "melodic",
    "name",
];

#[derive(clap::Args)]
pub struct FormCommand {
    #[command(flatten)]
    inputs: Inputs,
    /// The phrase predictor: a bundled one, or a model file
    #[arg(long, default_value = "default", value_name = "MODEL")]
    phrases: String,
    /// The section model: default, or a model file
    #[arg(long, default_value = "default", value_name = "MODEL")]
    sections: String,
    /// The voices whose phrases are listed: all, top, a number from the left, or a part's name
    #[arg(long, default_value = "all")]
    voice: VoiceSelector,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

/// A section or a phrase. Lines are 0-based.
struct Unit<'a> {
    level: &'static str,
    /// The voice and its index in the piece. `None` for a section of a score.
    voice: Option<(&'a Voice, usize)>,
    line: usize,
    last_line: usize,
    label: String,
    probability: f32,
    cadence_degree: Option<usize>,
    source_line: Option<usize>,
}

impl FormCommand {
    pub fn run_command(self) -> anyhow::Result<ExitStatus> {
        let mut settings = Settings::default();
        (settings.phrases.model, settings.sections.model) = (self.phrases, self.sections);
        let config = load_config(settings)?;
        let decimals = if self.format == Format::Tsv { 4 } else { 2 };
        self.inputs.process_files(&Table::format_file_header(self.format, COLUMNS), |input| {
            let analysis = config.analyze_score(input.score.clone());
            let (score, mut first_voice_number) = (analysis.get_score(), 1);
            let mut table = Table::for_file(self.format, COLUMNS, &input.name);
            for form in analysis.iter_forms(0..score.get_line_count(), &ignore_cancellation) {
                let form = form?;
                for unit in list_units(&analysis, &form, &self.voice)? {
                    let record = score.get_record(unit.line).expect("a unit starts on a record");
                    let bar = record.find_bar().filter(|bar| bar.has_barline);
                    table.add_row(&[
                        Value(&format_optional(
                            unit.voice.map(|(_, index)| first_voice_number + index),
                        )),
                        Value(&unit.level),
                        Value(&(unit.line + 1)),
                        Value(&format_optional(bar.map(|bar| bar.number))),
                        Value(&unit.label),
                        Value(&format!("{:.decimals$}", unit.probability)),
                        Value(&format_optional(unit.cadence_degree)),
                        Value(&record.get_onset()),
                        Value(&(unit.last_line + 1)),
                        Value(&format_optional(unit.source_line.map(|line| line + 1))),
                        Value(&format_optional(
                            unit.voice.map(|(_, index)| u8::from(form.is_melodic(index))),
                        )),
                        Text(&format_optional(unit.voice.map(|(voice, _)| voice.get_name()))),
                    ]);
                }
                first_voice_number += form.voices.len();
            }
            Ok(input.build_analysis_output(&analysis, table.into_string()))
        })
    }
}

/// In order of their first line. A section precedes the phrases that start with it.
fn list_units<'a>(
    analysis: &Analysis,
    form: &Form<'a>,
    selector: &VoiceSelector,
) -> Result<Vec<Unit<'a>>, Cancelled> {
    let get_degree = |voice: &Voice, note_index: usize| {
        let note = voice.get_notes()[note_index];
        Some(note.key?.get_degree(note.pitch))
    };
    let mut units = Vec::from_iter(form.iter_sections().map(|section| Unit {
        level: "section",
        voice: (form.voices.len() == 1).then(|| (&form.voices[0], 0)),
        line: section.lines.start,
        last_line: section.lines.end - 1,
        label: section.label,
        probability: section.probability,
        cadence_degree:
            section.cadence_note.and_then(|index| get_degree(form.get_leading_voice(), index)),
        source_line: section.source.map(|(index, _)| form.get_section(index).lines.start),
    }));
    let phrases_by_voice = form.label_phrases(PhraseVoices::All, &ignore_cancellation)?;
    for voice in selector.select_voices(form.voices) {
        let (voice_index, boundaries) =
            (form.find_voice_index(voice), analysis.get_voice_boundaries(voice));
        units.extend(phrases_by_voice[voice_index].iter().map(
            |LabeledPhrase { phrase, label, source }| Unit {
                level: "phrase",
                voice: Some((voice, voice_index)),
                line: voice.get_line(phrase.notes.start),
                last_line: voice.get_range_span(&phrase.notes).end.line,
                label: label.clone(),
                probability: boundaries.boundaries[phrase.notes.start].probability,
                cadence_degree: get_degree(voice, phrase.notes.end - 1),
                source_line:
                    source.as_ref().map(|(range, _)| {
                        form.voices[range.voice_index].get_line(range.notes.start)
                    }),
            },
        ));
    }
    units.sort_by_key(|unit| unit.line);
    Ok(units)
}
