//! The reasons that a pitch finding gives, and the locations that they refer to.

use humdrum::{Chord, Interval, Piece, Pitch, Score, Span};
use kern_analysis::pitch_errors::{Evidence, NoteSurroundings};

use super::labels::{
    capitalize_first, find_bar, format_bar_name, format_interval_size, format_track_name,
    format_transposition,
};
use crate::diagnostic::RelatedLocation;

pub struct Reason {
    /// A clause in which `it` is the written note.
    pub text: String,
    pub locations: Vec<RelatedLocation>,
}

pub struct ReasonFormatter<'a> {
    pub score: &'a Score,
    pub piece: Piece<'a>,
    pub surroundings: &'a NoteSurroundings<'a>,
    pub correction: Pitch,
}

impl ReasonFormatter<'_> {
    pub fn describe_evidence(&self, evidence: Evidence) -> Reason {
        let (surroundings, correction) = (self.surroundings, self.correction);
        let written = surroundings.get_note().pitch;
        match evidence {
            Evidence::Parallel(index) => {
                self.create_reason(self.describe_parallel(index), [index], "The corresponding note")
            }
            Evidence::Clash(index) => {
                let part = self.find_other_part(index).unwrap_or_else(|| "the same staff".into());
                let text = format!("it clashes with {} in {part}", surroundings.get_pitch(index));
                self.create_reason(text, [index], "The clashing note")
            }
            Evidence::Signature { line } => self.describe_signature(line),
            Evidence::SameLetter(index) => {
                let time = match (surroundings.is_in_bar(index), index < surroundings.note_index) {
                    (false, _) => "just before the barline",
                    (true, true) if self.has_barlines() => "earlier in this bar",
                    (true, false) if self.has_barlines() => "later in this bar",
                    (true, true) => "earlier",
                    (true, false) => "later",
                };
                let pitch = format_with_natural(surroundings.get_pitch(index));
                let text = match self.find_other_part(index) {
                    Some(part) => format!("{part} has {pitch} {time}"),
                    None => format!("{pitch} comes {time}"),
                };
                self.create_reason(text, [index], "The same letter")
            }
            Evidence::Chord { chord, member, is_completed } => {
                let verb = if is_completed { "complete" } else { "fit" };
                let name = Chord { omitted_member: None, ..chord }.format_name();
                let text = format!("{correction} would {verb} the {name} chord");
                self.create_reason(text, [member], "A note of the chord")
            }
            Evidence::Leap(neighbors) => {
                let leaps =
                    neighbors.iter().zip(["from", "to"]).filter_map(|(index, preposition)| {
                        let pitch = surroundings.get_pitch((*index)?);
                        let size = format_interval_size(written.compute_interval_to(pitch).steps);
                        Some(format!("{size} {preposition} {pitch}"))
                    });
                let text = format!("it leaps {}", Vec::from_iter(leaps).join(" and "));
                self.create_reason(
                    text,
                    neighbors.into_iter().flatten(),
                    "The other note of the leap",
                )
            }
            Evidence::AlteredInterval(index) => {
                let pitch = surroundings.get_pitch(index);
                let text =
                    format!("it makes {} with {pitch}", format_altered_interval(written, pitch));
                self.create_reason(text, [index], "The adjacent note")
            }
            Evidence::StepwiseMotion(neighbors) => {
                let [previous, next] = neighbors.map(|index| surroundings.get_pitch(index));
                let text = format!("the line would move by step, {previous} {correction} {next}");
                self.create_reason(text, neighbors, "The adjacent note")
            }
        }
    }

    fn describe_parallel(&self, index: usize) -> String {
        let (pitch, part) = (self.surroundings.get_pitch(index), self.find_other_part(index));
        let transposition = match self.correction.compute_interval_to(pitch) {
            Interval { steps: 0, semitones: 0 } => String::new(),
            Interval { steps: 0, .. } => ", transposed,".into(),
            Interval { steps, .. } => format!(", {},", format_transposition(steps)),
        };
        if self.surroundings.has_same_onset(index) {
            let part = part.unwrap_or_else(|| "another voice of this staff".into());
            let motion =
                if pitch == self.correction { "doubles this line" } else { "moves in parallel" };
            return format!("{part} {motion}{transposition} and has {pitch}");
        }
        let line = self.surroundings.notes.get_written_note(index).position.line;
        let location = match find_bar(self.score, line) {
            Some(_) if self.surroundings.is_in_bar(index) => "in this bar".into(),
            Some(bar) if bar.number == 0 => "in the upbeat".into(),
            Some(bar) => format!("in bar {}", format_bar_name(self.score, &bar)),
            None => format!("on line {}", line + 1),
        };
        let part = part.map(|part| format!(" of {part}")).unwrap_or_default();
        format!("a similar passage {location}{part}{transposition} has {pitch} here")
    }

    fn describe_signature(&self, line: usize) -> Reason {
        let NoteSurroundings { notes, note_index, .. } = *self.surroundings;
        let (written, class) =
            (self.surroundings.get_note().pitch, self.correction.format_kern_class());
        let text = match (written.alteration, self.correction.alteration) {
            (0, _) => format!("the key signature has {class}, which kern needs on every note"),
            (_, 0) => format!("the key signature has no {}", written.format_kern_class()),
            _ => format!("the key signature has {class}"),
        };
        let track = Some(notes.get_written_note(note_index).track);
        let token = (self.score.get_record(line))
            .and_then(|record| record.iter_tokens().find(|token| token.get_track() == track));
        let location = token.map(|token| RelatedLocation {
            span: token.get_span(),
            message: "The key signature".into(),
        });
        Reason { text, locations: Vec::from_iter(location) }
    }

    fn create_reason(
        &self,
        text: String,
        indices: impl IntoIterator<Item = usize>,
        label: &str,
    ) -> Reason {
        let locations = indices.into_iter().filter_map(|index| {
            let message = format!("{label}, {}", self.surroundings.get_pitch(index));
            Some(RelatedLocation { span: self.find_note_span(index)?, message })
        });
        Reason { text, locations: locations.collect() }
    }

    fn find_note_span(&self, index: usize) -> Option<Span> {
        let position = self.surroundings.notes.get_written_note(index).position;
        let (token, note) = self.score.find_note_starting_at(position)?;
        Some(token.get_subspan(note.range))
    }

    /// The name of the part of the note at `index`, unless that is the suspect's part.
    fn find_other_part(&self, index: usize) -> Option<String> {
        let track = self.surroundings.notes.get_written_note(index).track;
        (!self.surroundings.is_in_staff(index)).then(|| {
            let name = format_track_name(self.piece.get_tracks(), track);
            let unnamed_label = format!("spine {}", track + 1);
            // Old editions end a name with a period, which would end the sentence.
            let name = name.trim_end_matches('.');
            if !name.contains(char::is_alphabetic) || name == capitalize_first(&unnamed_label) {
                unnamed_label
            } else {
                name.to_owned()
            }
        })
    }

    fn has_barlines(&self) -> bool {
        let note = self.surroundings.notes.get_written_note(self.surroundings.note_index);
        find_bar(self.score, note.position.line).is_some()
    }
}

/// `f#`, or `f natural`.
fn format_with_natural(pitch: Pitch) -> String {
    format!("{pitch}{}", if pitch.alteration == 0 { " natural" } else { "" })
}

/// `an augmented second`, for pitches on different steps whose interval is augmented or diminished.
fn format_altered_interval(first: Pitch, second: Pitch) -> String {
    let steps = first.compute_interval_to(second).steps;
    let is_augmented = (second.get_fifths() > first.get_fifths()) == (steps > 0);
    let size = format_interval_size(steps);
    let noun = size.split_once(' ').map_or(size.as_str(), |(_article, noun)| noun);
    format!("{} {noun}", if is_augmented { "an augmented" } else { "a diminished" })
}
