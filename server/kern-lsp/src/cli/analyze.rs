//! `kern-lsp analyze`

use humdrum::{Piece, Voice};
use kern_analysis::Analysis;
use kern_analysis::surprisal::{NoteId, PredictedNote};
use kern_edit::NoteLocation;
use kern_ide::Settings;
use melody_models::{Cancelled, ignore_cancellation};

use super::inputs::Inputs;
use super::table::Cell::{Text, Value};
use super::table::{Format, Table, format_optional};
use super::{ExitStatus, load_config};

const COLUMNS: &[&str] = &[
    "voice",
    "line",
    "field",
    "midi",
    "surprisal",
    "entropy",
    "boundary_probability",
    "boundary",
    "duration_surprisal",
    "pitch",
    "name",
];
/// Appended to `COLUMNS` by `--all-notes`.
const ALL_NOTES_COLUMNS: &[&str] = &["member", "melody"];

#[derive(clap::Args)]
pub struct AnalyzeCommand {
    #[command(flatten)]
    inputs: Inputs,
    /// The pitch model: `default` reads all voices, and `melody` each by itself. Or another bundled one, or a model file
    #[arg(long, default_value = "default")]
    model: String,
    /// The phrase predictor: a bundled one, or a model file
    #[arg(long, default_value = "default", value_name = "MODEL")]
    phrases: String,
    /// List every note in written order, including chord members, splits and grace notes
    #[arg(long)]
    all_notes: bool,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

impl AnalyzeCommand {
    pub fn run_command(self) -> anyhow::Result<ExitStatus> {
        let mut settings = Settings::default();
        (settings.surprisal.model, settings.phrases.model) = (self.model, self.phrases);
        let config = load_config(settings)?;

        let columns = [COLUMNS, if self.all_notes { ALL_NOTES_COLUMNS } else { &[] }].concat();
        let decimals = if self.format == Format::Tsv { 4 } else { 2 };
        self.inputs.process_files(&Table::format_file_header(self.format, &columns), |input| {
            let analysis = config.analyze_score(input.score.clone());
            let mut table = Table::for_file(self.format, &columns, &input.name);
            let mut first_voice_number = 1;
            for piece in analysis.get_score().iter_pieces() {
                let voices = analysis.get_voices_in(piece.get_line_range());
                let boundaries = voices
                    .iter()
                    .map(|voice| analysis.predict_voice_boundaries(voice, &ignore_cancellation));
                let boundaries = boundaries.collect::<Result<Vec<_>, _>>()?;
                let names = Vec::from_iter(
                    piece
                        .get_tracks()
                        .iter()
                        .enumerate()
                        .map(|(index, track)| track.format_label(index)),
                );
                for note in list_notes(&analysis, piece, self.all_notes)? {
                    let track = note.token.get_track().expect("a note belongs to a track");
                    let voice_index = voices.binary_search_by_key(&track, Voice::get_track).ok();
                    let boundary = match (note.id, voice_index) {
                        (NoteId::Melody(_, index), Some(voice_index)) => {
                            Some(&boundaries[voice_index].boundaries[index])
                        }
                        _ => None,
                    };
                    let location = NoteLocation::from_token(note.token, note.chord_index);
                    let format_number = |value: Option<f32>| {
                        format_optional(value.map(|value| format!("{value:.decimals$}")))
                    };
                    let prediction = note.prediction.as_ref();
                    let cells = [
                        Value(&format_optional(
                            voice_index.map(|index| first_voice_number + index),
                        )),
                        Value(&location.line),
                        Value(&location.field),
                        Value(&note.pitch.to_midi()),
                        Value(&format_number(prediction.map(|prediction| prediction.surprisal.0))),
                        Value(&format_number(prediction.map(|prediction| prediction.entropy.0))),
                        Value(&format_number(boundary.map(|boundary| boundary.probability))),
                        Value(&format_optional(
                            boundary.map(|boundary| u8::from(boundary.starts_phrase())),
                        )),
                        Value(&format_number(
                            prediction
                                .and_then(|prediction| Some(prediction.duration_surprisal?.0)),
                        )),
                        Value(&note.pitch),
                        Text(&names[track]),
                        Value(&location.member),
                        Value(&u8::from(boundary.is_some())),
                    ];
                    table.add_row(&cells[..columns.len()]);
                }
                first_voice_number += voices.len();
            }
            Ok(input.build_analysis_output(&analysis, table.into_string()))
        })
    }
}

/// Returns all notes of `piece` in text order, or else the melody notes by voice.
fn list_notes<'a>(
    analysis: &'a Analysis,
    piece: Piece<'a>,
    includes_all_notes: bool,
) -> Result<Vec<PredictedNote<'a>>, Cancelled> {
    if includes_all_notes {
        return analysis.predict_all_notes(piece, &ignore_cancellation);
    }
    let mut notes = Vec::new();
    for voice in analysis.get_voices_in(piece.get_line_range()) {
        let predictions =
            analysis.predict_voice(voice, &ignore_cancellation)?.into_iter().enumerate();
        notes.extend(predictions.map(|(index, prediction)| {
            analysis.create_predicted_note(NoteId::Melody(voice, index), Some(prediction))
        }));
    }
    Ok(notes)
}
