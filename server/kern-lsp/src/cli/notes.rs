//! `kern-lsp notes`

use std::fmt;

use humdrum::{Record, Token};

use super::ExitStatus;
use super::inputs::Inputs;
use super::table::Cell::Value;
use super::table::{Format, Table};

const COLUMNS: &[&str] = &["line", "field", "onset", "duration", "midi"];

#[derive(clap::Args)]
pub struct NotesCommand {
    #[command(flatten)]
    inputs: Inputs,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

impl NotesCommand {
    pub fn run_command(self) -> anyhow::Result<ExitStatus> {
        self.inputs.process_files(&Table::format_file_header(self.format, COLUMNS), |input| {
            let mut table = Table::for_file(self.format, COLUMNS, &input.name);
            for token in input.score.iter_records().flat_map(Record::iter_tokens) {
                if let Some(duration) = token.get_duration() {
                    let (line, field) = (token.get_line() + 1, token.get_field_index() + 1);
                    table.add_row(&[
                        Value(&line),
                        Value(&field),
                        Value(&token.get_onset()),
                        Value(&duration),
                        Value(&MidiList(token)),
                    ]);
                }
            }
            Ok(input.build_output(table.into_string()))
        })
    }
}

/// Displays a token's MIDI pitches in source order, or `r` if it has no sounding pitch.
struct MidiList<'a>(Token<'a>);

impl fmt::Display for MidiList<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut midi_pitches = self
            .0
            .iter_notes()
            .filter_map(|note| note.get_sounding_pitch())
            .map(|pitch| pitch.to_midi());
        let Some(first) = midi_pitches.next() else { return f.write_str("r") };
        write!(f, "{first}")?;
        midi_pitches.try_for_each(|midi_pitch| write!(f, ",{midi_pitch}"))
    }
}
