//! Cuts a piece into slices. They are stored with each chunk, so that an edit repeats only that chunk's work.

use content_hash::mix_hash;

use crate::parser::{Bar, Track};
use crate::score::{Chunk, Piece, Record, Token};
use crate::slice::{Slice, SliceFlags, SliceLocation, Texture};
use crate::syntax::{InterpretationKind, KernNote, NoteFlags, RecordKind, SpineType};
use crate::theory::{Pitch, Ticks, Time};

/// Without a meter, a longer bar is counted in whole notes.
const MAX_UNMETERED_BAR_QUARTERS: i32 = 8;

impl Piece<'_> {
    pub fn extract_texture(self) -> Texture {
        let mut texture = Texture::default();
        for chunk in self.chunks {
            // An edit would replace a lone chunk, and a collection has thousands.
            let part = match self.chunks {
                [_] => &extract_chunk_texture(chunk),
                _ => chunk.shared.texture.get_or_init(|| extract_chunk_texture(chunk)),
            };
            let first_index = texture.slices.len();
            texture.slices.extend_from_slice(&part.slices);
            texture.locations.extend(part.locations.iter().map(|location| SliceLocation {
                line: location.line + chunk.first_line,
                onset: location.onset + chunk.onset,
            }));
            if let Some(first) = texture.slices.get_mut(first_index) {
                first.flags |= std::mem::take(&mut texture.trailing_flags);
            }
            texture.trailing_flags |= part.trailing_flags;
        }
        texture
    }

    /// For each track, the number of `**kern` tracks before it.
    pub fn list_staff_indices(self) -> Vec<usize> {
        let mut staff_count = 0;
        let count_staff = |track: &Track| {
            let staff = staff_count;
            staff_count += usize::from(track.spine_type == SpineType::Kern);
            staff
        };
        self.get_tracks().iter().map(count_staff).collect()
    }
}

impl Texture {
    /// Whether it is one line. A few chords do not make a melody a score.
    pub fn is_monophonic(&self) -> bool {
        let polyphonic_count = self.slices.iter().filter(|slice| slice.sounding_count > 1).count();
        polyphonic_count * 10 <= self.slices.len()
    }
}

#[derive(Clone, Copy)]
struct SoundingNote {
    pitch: Pitch,
    staff: usize,
    end: Time,
    /// The duration of a note that the current record attacks.
    attack_duration: Option<Ticks>,
}

struct TextureBuilder<'a> {
    chunk: &'a Chunk,
    staff_indices: Vec<usize>,
    notes: Vec<SoundingNote>,
    /// Its locations are relative to the chunk.
    texture: Texture,
}

fn extract_chunk_texture(chunk: &Chunk) -> Texture {
    let staff_indices = Piece { chunks: std::slice::from_ref(chunk) }.list_staff_indices();
    let mut builder =
        TextureBuilder { chunk, staff_indices, notes: Vec::new(), texture: Texture::default() };
    let mut records = chunk.iter_records().peekable();
    for bar in chunk.iter_bars() {
        // No note is held across a barline, or the result would depend on the chunk boundaries.
        builder.notes.clear();
        builder.texture.trailing_flags |= SliceFlags::BAR_START;
        while let Some(record) = records.next_if(|record| record.get_line() < bar.lines.end) {
            builder.add_record(record, &bar);
        }
    }
    records.for_each(|record| builder.texture.trailing_flags |= find_record_flags(record));
    builder.texture
}

impl TextureBuilder<'_> {
    fn add_record(&mut self, record: Record, bar: &Bar) {
        let (onset, bar_end) = (record.get_onset(), bar.onset + bar.duration);
        self.texture.trailing_flags |= find_record_flags(record);
        if record.get_kind() != RecordKind::Data {
            return;
        }
        self.notes.retain(|note| note.end > onset);
        self.notes.iter_mut().for_each(|note| note.attack_duration = None);
        let mut has_event = false;
        for token in record.iter_tokens().filter(|token| !token.is_alternative()) {
            has_event |= self.add_token(token, onset);
        }
        if !has_event || onset < bar.onset || onset >= bar_end {
            return;
        }
        let mut slice = self.summarize_notes(bar, onset);
        let Texture { slices, locations, trailing_flags } = &mut self.texture;
        let relative_onset = onset - self.chunk.onset;
        if !trailing_flags.contains(SliceFlags::BAR_START)
            && let Some((previous, location)) = slices.last_mut().zip(locations.last())
        {
            let is_unchanged = !slice.has_attack()
                && (slice.sounding_staves, slice.sounding_classes)
                    == (previous.sounding_staves, previous.sounding_classes);
            if is_unchanged || relative_onset <= location.onset {
                previous.flags |= std::mem::take(trailing_flags);
                return;
            }
            previous.duration = (relative_onset - location.onset).to_ticks();
        }
        slice.flags |= std::mem::take(trailing_flags);
        slices.push(slice);
        locations.push(SliceLocation { line: record.index, onset: relative_onset });
    }

    /// Returns whether `token` is a note, chord or rest that takes time.
    fn add_token(&mut self, token: Token, onset: Time) -> bool {
        let (Some(track), flags) = (token.get_track(), &mut self.texture.trailing_flags) else {
            return false;
        };
        let Some(duration) = token.get_duration() else {
            if !token.is_null() && &*self.chunk.get_tracks()[track].header == "**dynam" {
                *flags |= classify_dynamic(token.get_text());
            }
            return false;
        };
        if duration.is_zero() {
            *flags |= SliceFlags::GRACE;
            return false;
        }
        for note in token.iter_notes() {
            *flags |= find_note_flags(&note, token.get_text());
            self.notes.extend(note.get_sounding_pitch().map(|pitch| SoundingNote {
                pitch,
                staff: self.staff_indices[track],
                end: onset + duration,
                attack_duration: (!note.flags.closes_tie()).then(|| duration.to_ticks()),
            }));
        }
        true
    }

    /// The slice lasts to the end of `bar`, until another follows it.
    fn summarize_notes(&self, bar: &Bar, onset: Time) -> Slice {
        let written_duration = Some(bar.start_offset + bar.duration)
            .filter(|&duration| duration <= Time::from_quarters(MAX_UNMETERED_BAR_QUARTERS))
            .filter(|_| bar.has_barline)
            .unwrap_or(Time::from_quarters(4));
        let (bar_duration, beat_duration) = match bar.meter {
            Some(meter) => (meter.get_bar_duration(), meter.get_beat_duration()),
            None => (written_duration.to_ticks(), Ticks::QUARTER),
        };
        let [bar_duration, beat_duration] =
            [bar_duration, beat_duration].map(|duration| duration.max(Ticks(1)));
        let offset = (onset - bar.onset + bar.start_offset).to_tick_count();
        let mut slice = Slice {
            duration: (bar.onset + bar.duration - onset).to_ticks(),
            position: Ticks(offset.rem_euclid(bar_duration.0.into()) as i32),
            bar_duration,
            beat_duration,
            ..Slice::default()
        };
        let get_height = |note: &&SoundingNote| (note.pitch.to_midi(), note.staff);
        let lowest = self.notes.iter().min_by_key(get_height);
        let Some((lowest, highest)) = lowest.zip(self.notes.iter().max_by_key(get_height)) else {
            return slice;
        };
        slice.range = Some((lowest.pitch, highest.pitch));
        slice.highest_staff = highest.staff as u16;
        slice.flags.set(SliceFlags::LOWEST_ATTACKED, lowest.attack_duration.is_some());
        slice.flags.set(SliceFlags::HIGHEST_ATTACKED, highest.attack_duration.is_some());
        for note in &self.notes {
            let class_bit = 1 << (note.pitch.to_midi() % 12);
            slice.sounding_classes |= class_bit;
            slice.sounding_staves |= Slice::get_staff_bit(note.staff);
            slice.sounding_count = slice.sounding_count.saturating_add(1);
            let Some(duration) = note.attack_duration else { continue };
            slice.attacked_classes |= class_bit;
            slice.attacked_letters |= 1 << note.pitch.get_letter_index();
            slice.attacked_staves |= Slice::get_staff_bit(note.staff);
            slice.attacked_count = slice.attacked_count.saturating_add(1);
            let steps = note.pitch.step.wrapping_sub(lowest.pitch.step) as u8;
            let shape = (note.staff as u64) << 8 | u64::from(steps);
            // A sum, so that the written order of a chord does not matter.
            let hash = mix_hash(shape, duration.0 as u64) as u32;
            slice.shape_hash = slice.shape_hash.wrapping_add(hash);
        }
        slice
    }
}

fn find_record_flags(record: Record) -> SliceFlags {
    if record.parse_barline().is_some_and(|barline| barline.divides_sections()) {
        return SliceFlags::DOUBLE_BARLINE;
    }
    let flags =
        record.iter_interpretations().map(|(_, interpretation)| match interpretation.kind {
            InterpretationKind::Meter | InterpretationKind::KeySignature => SliceFlags::SIGNATURE,
            _ if interpretation.get_section_label().is_some() => SliceFlags::LABEL,
            _ => SliceFlags::empty(),
        });
    flags.collect()
}

fn find_note_flags(note: &KernNote, token_text: &str) -> SliceFlags {
    let mut flags = SliceFlags::empty();
    flags.set(SliceFlags::SLUR_START, note.flags.contains(NoteFlags::SLUR_START));
    flags.set(SliceFlags::SLUR_END, note.flags.contains(NoteFlags::SLUR_END));
    flags.set(SliceFlags::FERMATA, note.flags.contains(NoteFlags::FERMATA));
    for byte in token_text[note.range.clone()].bytes() {
        match byte {
            b'\'' | b'`' => flags |= SliceFlags::STACCATO,
            b't' | b'T' => flags |= SliceFlags::TRILL,
            _ => {}
        }
    }
    flags
}

fn classify_dynamic(text: &str) -> SliceFlags {
    let mut words = text.split(|character: char| !character.is_ascii_lowercase());
    let word = words.find(|word| !word.is_empty()).unwrap_or_default();
    let consists_of = |letters: &str| word.chars().all(|letter| letters.contains(letter));
    match word {
        "" => SliceFlags::empty(),
        _ if consists_of("mp") => SliceFlags::PIANO,
        _ if consists_of("mf") => SliceFlags::FORTE,
        _ if consists_of("srfzp") => SliceFlags::SFORZANDO,
        _ => SliceFlags::empty(),
    }
}
