//! Frames: the candidates for a section start, each with a summary of the music up to the next.

use content_hash::{impl_content_hash, mix_hash};
use humdrum::{MelodyNote, Pitch, Slice, SliceFlags, Texture, Ticks, Voice};

use super::recurrence::{Recurrence, annotate_recurrences};
use crate::boundary::Boundary;

/// The resolution of time in bars.
pub const STEPS_PER_BAR: i32 = 96;
/// The resolution of [`MelodyEvent::phrase_level`].
pub const PHRASE_LEVEL_COUNT: u8 = 16;
/// An onset off the beat is a frame if a phrase starts there with at least this probability.
const MIN_PHRASE_PROBABILITY: f32 = 0.05;
/// Distances to the ends of the piece are clamped to this, so that an edit changes only nearby frames.
const MAX_EDGE_STEPS: i32 = 10 * STEPS_PER_BAR;

/// All that the model reads. It has no absolute time, so it compares equal after edits elsewhere.
#[derive(Clone, Debug, Default)]
pub struct Frame {
    pub first: Slice,
    /// The last slice with an attack.
    pub last: Slice,
    /// The duration in `1 / STEPS_PER_BAR` bar.
    pub steps: i32,
    /// The steps of rest in all staves at its end.
    pub silent_steps: i32,
    /// The staves that sound at its end.
    pub final_staves: u64,
    pub onset_count: u8,
    pub attacked_count: u8,
    /// For each pitch class, the steps for which it sounds.
    pub class_steps: [u8; 12],
    /// Those of all its slices.
    pub flags: SliceFlags,
    /// The first melody note that begins in it.
    pub melody: Option<MelodyEvent>,
    /// The pitch class of the melody's first key designation.
    pub tonic_class: Option<u8>,
    pub steps_from_start: i32,
    pub steps_to_end: i32,
    pub recurrence: Recurrence,
}

impl_content_hash!(Frame {
    first,
    last,
    steps,
    silent_steps,
    final_staves,
    onset_count,
    attacked_count,
    class_steps,
    flags,
    melody,
    tonic_class,
    steps_from_start,
    steps_to_end,
    recurrence
});

#[derive(Clone, Copy, Debug)]
pub struct MelodyEvent {
    pub is_at_onset: bool,
    /// The number of melody notes that begin in the frame.
    pub note_count: u8,
    pub pitch: Pitch,
    pub duration: Ticks,
    pub rest_before: Ticks,
    /// The pitch and duration of the previous melody note.
    pub previous: Option<(Pitch, Ticks)>,
    /// The phrase model's quantized log odds.
    pub phrase_level: u8,
}

impl_content_hash!(MelodyEvent {
    is_at_onset,
    note_count,
    pitch,
    duration,
    rest_before,
    previous,
    phrase_level
});

/// Transposition-invariant hashes of a frame's content.
#[derive(Clone, Copy, Debug, Default)]
pub struct FrameSymbols {
    pub melody: u64,
    pub rhythm: u64,
}

/// The frames of one piece.
#[derive(Clone, Debug, Default)]
pub struct FrameSequence {
    pub frames: Vec<Frame>,
    /// The index of each frame's first slice.
    pub slice_indices: Vec<usize>,
    /// Whether the piece is one line.
    pub is_monophonic: bool,
}

impl FrameSequence {
    /// `boundaries` holds the bundled phrase model's prediction for each note of `melody`.
    pub fn new(texture: &Texture, melody: &Voice, boundaries: &[Boundary]) -> FrameSequence {
        let notes = melody.get_notes();
        let tonic_class = notes[0].key.map(|key| key.tonic.to_midi() % 12);
        let mut sequence =
            FrameSequence { is_monophonic: texture.is_monophonic(), ..FrameSequence::default() };
        let mut note_indices = (0..notes.len()).peekable();
        let (mut previous_slice, mut frame_symbols) = (&Slice::default(), Vec::new());
        for (slice_index, slice) in texture.slices.iter().enumerate() {
            let onset = texture.locations[slice_index].onset;
            let note_index = std::iter::from_fn(|| {
                note_indices.next_if(|&note_index| melody.get_onset(note_index) <= onset)
            })
            .last();
            let is_phrase_candidate = note_index
                .is_some_and(|index| boundaries[index].probability >= MIN_PHRASE_PROBABILITY);
            let is_candidate = sequence.is_monophonic
                || sequence.frames.is_empty()
                || is_phrase_candidate
                || is_prominent(previous_slice, slice);
            if slice.has_attack() && is_candidate {
                sequence.frames.push(Frame { first: *slice, tonic_class, ..Frame::default() });
                sequence.slice_indices.push(slice_index);
                frame_symbols.push(FrameSymbols::default());
            }
            if let Some((frame, symbols)) = sequence.frames.last_mut().zip(frame_symbols.last_mut())
            {
                if let Some(index) = note_index {
                    frame.add_melody_note(notes, index, boundaries[index]);
                    symbols.add_melody_note(notes, index);
                }
                symbols.add_slice(slice);
                frame.add_slice(slice);
            }
            previous_slice = slice;
        }
        let times = compute_times(&sequence.frames);
        for (frame, time) in sequence.frames.iter_mut().zip(&times) {
            let clamp_steps = |steps: i64| steps.min(MAX_EDGE_STEPS.into()) as i32;
            frame.steps_from_start = clamp_steps(*time);
            frame.steps_to_end = clamp_steps(times[times.len() - 1] - time);
        }
        annotate_recurrences(&mut sequence.frames, &frame_symbols, &times);
        sequence
    }
}

/// The steps from the first frame to each frame, and then to the end of the last.
pub fn compute_times(frames: &[Frame]) -> Vec<i64> {
    let ends = frames.iter().scan(0, |time, frame| {
        *time += i64::from(frame.steps);
        Some(*time)
    });
    std::iter::once(0).chain(ends).collect()
}

/// Converts `ticks` to steps of the bar of `slice`.
pub fn convert_to_steps(ticks: Ticks, slice: &Slice) -> i32 {
    let steps = i64::from(ticks.0) * i64::from(STEPS_PER_BAR) / i64::from(slice.bar_duration.0);
    steps.min(i16::MAX.into()) as i32
}

/// Whether `slice` is on a beat, or follows a rest in all staves or a much longer slice.
fn is_prominent(previous: &Slice, slice: &Slice) -> bool {
    slice.position.0 % Slice::compute_pulse(slice.bar_duration, slice.beat_duration).0 == 0
        || previous.range.is_none()
        || previous.duration.0 >= 2 * slice.duration.0
        || slice.flags.contains(SliceFlags::BAR_START)
}

impl Frame {
    fn add_slice(&mut self, slice: &Slice) {
        // A difference, so that rounding does not accumulate over a bar.
        let steps = convert_to_steps(slice.position + slice.duration, slice)
            - convert_to_steps(slice.position, slice);
        self.steps = self.steps.saturating_add(steps);
        self.silent_steps =
            if slice.range.is_none() { self.silent_steps.saturating_add(steps) } else { 0 };
        self.final_staves = slice.sounding_staves;
        self.flags |= slice.flags;
        if slice.has_attack() {
            self.last = *slice;
            self.onset_count = self.onset_count.saturating_add(1);
            self.attacked_count = self.attacked_count.saturating_add(slice.attacked_count);
        }
        let mut classes = slice.sounding_classes;
        while classes != 0 {
            let total = &mut self.class_steps[classes.trailing_zeros() as usize];
            *total = total.saturating_add(steps.min(u8::MAX.into()) as u8);
            classes &= classes - 1;
        }
    }

    fn add_melody_note(&mut self, notes: &[MelodyNote], index: usize, boundary: Boundary) {
        let log_odds = (boundary.probability / (1.0 - boundary.probability)).ln();
        let level = (0.5 * f32::from(PHRASE_LEVEL_COUNT) + log_odds).round() as u8;
        let event = self.melody.get_or_insert(MelodyEvent {
            is_at_onset: self.onset_count == 0,
            note_count: 0,
            pitch: notes[index].pitch,
            duration: notes[index].duration,
            rest_before: notes[index].rest_before,
            previous: notes[..index].last().map(|note| (note.pitch, note.duration)),
            phrase_level: level.min(PHRASE_LEVEL_COUNT - 1),
        });
        event.note_count = event.note_count.saturating_add(1);
    }
}

impl FrameSymbols {
    fn add_slice(&mut self, slice: &Slice) {
        if slice.has_attack() {
            self.rhythm = mix_hash(self.rhythm ^ slice.position.0 as u64, slice.attacked_staves);
        }
    }

    /// Hashes the interval that leaves the note, since the one that arrives belongs to the music before it.
    fn add_melody_note(&mut self, notes: &[MelodyNote], index: usize) {
        let next_pitch = notes.get(index + 1).unwrap_or(&notes[index]).pitch;
        let interval = next_pitch.step.wrapping_sub(notes[index].pitch.step) as u8;
        let symbol = (notes[index].position.0 as u64) << 8 | u64::from(interval);
        self.melody = mix_hash(self.melody, symbol);
    }
}
