//! Collects, in one pass, what a performance needs besides the timeline's notes.

use humdrum::{
    Edition, Interpretation, InterpretationKind, Key, KeySignature, Piece, Record, RecordKind,
    SignifierKind, Time, Token, Track,
};
use kern_edit::NoteLocation;
use rustc_hash::{FxHashMap, FxHashSet};

use super::dynamics::{Dynamic, parse_dynamics};
use super::order::Mark;
use super::signatures::MidiKey;
use super::tempo::Tempo;
use super::tremolo::Tremolos;
use crate::limits::{EventCounter, MAX_LABEL_COUNT, MAX_QUARTER_COUNT, PerformanceError};

#[derive(Default)]
pub struct Markings<'a> {
    /// Parallel to [`Piece::get_tracks`].
    pub tracks: Vec<TrackMarkings<'a>>,
    pub tempos: Vec<Mark<Tempo>>,
    /// Each rest's location and duration.
    pub rests: Vec<Mark<(NoteLocation, Time)>>,
    pub tremolos: Tremolos,
    /// The line and field of each token with the signifier `z`.
    pub sforzandi: FxHashSet<(usize, usize)>,
    written_event_counter: EventCounter,
    label_count: usize,
}

#[derive(Default)]
pub struct TrackMarkings<'a> {
    /// From the first `*part2`.
    pub part_number: Option<u32>,
    /// From the first `*staff1` or `*staff1/2`.
    pub staff_numbers: Vec<u32>,
    /// The nearest `**kern` track to the left of its header.
    pub left_kern_track: Option<usize>,
    /// Whether it has `*ICvox`.
    pub is_vocal: bool,
    pub is_transposing: bool,
    pub keys: Vec<Mark<Option<MidiKey>>>,
    pub dynamics: Vec<Mark<Dynamic>>,
    pub syllables: Vec<Mark<&'a str>>,
    signature: Option<KeySignature>,
    key: Option<Key>,
}

pub fn is_dynamics_track(track: &Track) -> bool {
    matches!(&*track.header, "**dynam" | "**dyn")
}

impl<'a> Markings<'a> {
    /// Fails if the written piece already exceeds a limit.
    pub fn from_piece(piece: Piece<'a>) -> Result<Markings<'a>, PerformanceError> {
        let tracks = piece.get_tracks();
        let mut markings = Markings::default();
        markings.tracks.resize_with(tracks.len(), TrackMarkings::default);
        for record in piece.iter_records() {
            match record.get_kind() {
                RecordKind::Data => markings.add_data_record(record, tracks)?,
                _ => markings.add_interpretations(record)?,
            }
        }
        let null_onsets = interpolate_null_onsets(piece);
        for mark in markings.tracks.iter_mut().flat_map(|track| &mut track.dynamics) {
            mark.onset = null_onsets.get(&mark.line).copied().unwrap_or(mark.onset);
        }
        Ok(markings)
    }

    fn add_data_record(
        &mut self,
        record: Record<'a>,
        tracks: &[Track],
    ) -> Result<(), PerformanceError> {
        let tokens = record.iter_tokens_with_layers();
        for (token, layer) in
            tokens.filter(|(token, _)| !token.is_null() && !token.is_alternative())
        {
            let Some(track) = token.get_track().filter(|&track| track < tracks.len()) else {
                continue;
            };
            if token.is_event() {
                self.add_event(token)?;
                self.tremolos.add_token(token, track, layer);
            } else if token.parse_syllable().is_some() {
                self.written_event_counter.add_events(1)?;
                self.tracks[track].syllables.push(Mark::new(record, token.get_text()));
            } else if is_dynamics_track(&tracks[track]) {
                for dynamic in parse_dynamics(token.get_text()) {
                    self.written_event_counter.add_events(1)?;
                    self.tracks[track].dynamics.push(Mark::new(record, dynamic));
                }
            }
        }
        Ok(())
    }

    fn add_event(&mut self, token: Token) -> Result<(), PerformanceError> {
        let token_duration = token.get_duration().unwrap_or_default();
        for (member, note) in token.iter_notes().enumerate() {
            self.written_event_counter.add_events(1)?;
            let duration = note.duration.unwrap_or(token_duration);
            if token.get_onset() + duration > Time::from_quarters(MAX_QUARTER_COUNT) {
                return Err(PerformanceError::TooLong);
            }
            if note.is_rest() && !token_duration.is_zero() {
                let value = (NoteLocation::from_token(token, member), duration);
                self.rests.push(Mark::new(token.get_record(), value));
            }
        }
        let text = token.get_text();
        if text.contains('z')
            && token.iter_signifiers().any(|signifier| {
                signifier.kind == SignifierKind::Articulation
                    && signifier.get_core_text(text).starts_with('z')
            })
        {
            self.sforzandi.insert((token.get_line(), token.get_field_index()));
        }
        Ok(())
    }

    fn add_interpretations(&mut self, record: Record) -> Result<(), PerformanceError> {
        let (mut left_kern_track, mut tempo, mut label_count) = (None, None, 0);
        for (token, interpretation) in record.iter_interpretations() {
            if let Some(("", labels)) = interpretation.parse_expansion_list() {
                label_count = label_count.max(labels.count());
            }
            if interpretation.edition != Edition::Main || token.is_alternative() {
                continue;
            }
            tempo = tempo.or(interpretation.parse_tempo().and_then(Tempo::from_rate));
            if let Some(track) = token.get_track().and_then(|track| self.tracks.get_mut(track)) {
                if interpretation.kind == InterpretationKind::Exclusive {
                    track.left_kern_track = left_kern_track;
                }
                track.add_interpretation(record, interpretation);
            }
            if token.is_kern() {
                left_kern_track = token.get_track();
            }
        }
        self.label_count += label_count;
        if self.label_count > MAX_LABEL_COUNT {
            return Err(PerformanceError::TooManyLabels { line: record.get_line() });
        }
        self.tempos.extend(tempo.map(|tempo| Mark::new(record, tempo)));
        Ok(())
    }
}

/// The onset of each data line without a note or rest, by line. The parser gives such a line the
/// onset of the preceding notes, but its dynamics come later, so each run divides the gap evenly.
fn interpolate_null_onsets(piece: Piece) -> FxHashMap<usize, Time> {
    let mut onsets = FxHashMap::default();
    let (mut null_lines, mut start) = (Vec::new(), Time::ZERO);
    let mut close_run = |null_lines: &mut Vec<usize>, start: Time, end: Time| {
        let part_count = null_lines.len() as i64 + 1;
        for (line, index) in null_lines.drain(..).zip(1..) {
            let offset = (end - start).scale_by(index, part_count);
            onsets.extend(offset.and_then(|offset| Some((line, start.checked_add(offset)?))));
        }
    };
    let mut end = Time::ZERO;
    for record in piece.iter_records() {
        end = record.get_onset();
        let is_data = record.get_kind() == RecordKind::Data;
        if is_data && !record.iter_tokens().any(|token| token.is_event() && !token.is_null()) {
            null_lines.push(record.get_line());
        } else if is_data || record.get_kind() == RecordKind::Barline {
            close_run(&mut null_lines, start, end);
            start = end;
        }
    }
    close_run(&mut null_lines, start, end);
    onsets
}

impl TrackMarkings<'_> {
    fn add_interpretation(&mut self, record: Record, interpretation: Interpretation) {
        const MAX_STAFF_COUNT: usize = 8;
        let value = interpretation.value;
        match interpretation.kind {
            InterpretationKind::Part => self.part_number = self.part_number.or(value.parse().ok()),
            InterpretationKind::Staff if self.staff_numbers.is_empty() => {
                let numbers = value.split('/').filter_map(|number| number.parse().ok());
                self.staff_numbers = numbers.take(MAX_STAFF_COUNT).collect();
            }
            InterpretationKind::InstrumentClass => self.is_vocal |= value == "vox",
            InterpretationKind::InstrumentTransposition => self.is_transposing = true,
            InterpretationKind::Key | InterpretationKind::KeySignature => {
                self.signature = interpretation.parse_signature().or(self.signature);
                self.key = interpretation.parse_key().or(self.key);
                self.keys.push(Mark::new(record, MidiKey::from_context(self.signature, self.key)));
            }
            _ => {}
        }
    }
}
