//! The predicted phrase boundaries of a voice, made equal in the occurrences of each exact repeat.

use std::sync::Arc;

use content_hash::{Digest, mix_hash};
use humdrum::{MelodyNote, MelodyNoteFlags, Ticks, Voice};
use melody_models::boundary::{Boundary, BoundaryCueSet};
use melody_models::{CancellationCheck, Cancelled, ignore_cancellation};
use melody_search::MinRepeat;

use super::predictors::run_predictor;
use super::start_selection::{BAR_STEPS, Positions};
use crate::analysis::Analysis;
use crate::cache::{Query, QueryCache};
use crate::models::PhrasePredictor;
use crate::score_windows::compute_piece_digest;

/// A shorter figure may end a phrase at one time and begin one at another.
const MIN_REPEAT: MinRepeat = MinRepeat { symbol_count: 8, duration: 2 * BAR_STEPS };

pub struct VoiceBoundaries {
    /// One for each note.
    pub boundaries: Vec<Boundary>,
    pub(super) positions: Positions,
}

enum VoiceBoundariesQuery {}

impl Query for VoiceBoundariesQuery {
    /// The voice's id, and then the piece's text if the predictor reads the other voices.
    type Key<'a> = (u64, Option<Digest>);
    type Output = VoiceBoundaries;
}

impl Analysis {
    /// The configured predictor's result for `voice`.
    pub fn predict_voice_boundaries(
        &self,
        voice: &Voice,
        check_cancellation: CancellationCheck,
    ) -> Result<Arc<VoiceBoundaries>, Cancelled> {
        let predictor: &PhrasePredictor = &self.get_models().phrase_predictor;
        let reads_piece = matches!(predictor, PhrasePredictor::Surprisal);
        let key = (voice.get_id(), reads_piece.then(|| compute_piece_digest(voice.get_piece())));
        self.get_cache().get_or_try_compute::<VoiceBoundariesQuery, _>(key, |cache| {
            VoiceBoundaries::new((self, cache), predictor, voice, check_cancellation)
        })
    }

    /// As [`Analysis::predict_voice_boundaries`], for callers that cannot be cancelled.
    pub fn get_voice_boundaries(&self, voice: &Voice) -> Arc<VoiceBoundaries> {
        self.predict_voice_boundaries(voice, &ignore_cancellation)
            .expect("the query is not cancelled")
    }
}

impl VoiceBoundaries {
    /// For each note, whether a phrase is predicted to start there.
    pub(super) fn list_starts(&self) -> Vec<bool> {
        self.boundaries.iter().map(|boundary| boundary.starts_phrase()).collect()
    }

    /// The rule-based predictors are baselines, and stay as their papers define them.
    pub(super) fn new(
        context: (&Analysis, &QueryCache),
        predictor: &PhrasePredictor,
        voice: &Voice,
        check_cancellation: CancellationCheck,
    ) -> Result<VoiceBoundaries, Cancelled> {
        let mut boundaries = run_predictor(context, predictor, voice, check_cancellation)?;
        let positions = create_note_positions(voice.get_notes(), MIN_REPEAT);
        if predictor.get_model().is_some() {
            let mut class_cues = vec![BoundaryCueSet::default(); boundaries.len()];
            for (boundary, &class) in
                boundaries.iter().zip(&positions.classes).filter(|pair| pair.0.starts_phrase())
            {
                class_cues[class] = boundary.cues;
            }
            let means =
                positions.average_by_class(boundaries.iter().map(|boundary| boundary.probability));
            for ((boundary, mean), &class) in
                boundaries.iter_mut().zip(means).zip(&positions.classes)
            {
                let cues = if boundary.starts_phrase() { boundary.cues } else { class_cues[class] };
                *boundary = Boundary { probability: mean, cues: BoundaryCueSet::default() };
                if boundary.starts_phrase() {
                    boundary.cues = cues;
                }
            }
        }
        Ok(VoiceBoundaries { boundaries, positions })
    }
}

pub(super) fn create_note_positions(notes: &[MelodyNote], min_repeat: MinRepeat) -> Positions {
    let get_bar_duration = |note: &MelodyNote| {
        note.meter.map_or(Ticks(4 * Ticks::QUARTER.0), |meter| meter.get_bar_duration())
    };
    let hash_note = |note: &MelodyNote| {
        // A fermata or a breath mark divides the one occurrence that has it.
        let marks = note.flags & (MelodyNoteFlags::FERMATA | MelodyNoteFlags::BREATH);
        let beat_offset =
            note.meter.map_or(0, |meter| note.position.0 % meter.get_beat_duration().0.max(1));
        let rhythm = (note.duration.0 as u64) << 32 | beat_offset as u64;
        mix_hash(u64::from(marks.bits()) << 16 | u64::from(note.pitch.to_bits()), 0) ^ rhythm
    };
    let durations = notes.iter().enumerate().map(|(index, note)| {
        let rest =
            notes.get(index + 1).map_or(Ticks::ZERO, |next| next.rest_before.max(Ticks::ZERO));
        (note.duration + rest, get_bar_duration(note))
    });
    Positions::new(&Vec::from_iter(notes.iter().map(hash_note)), durations, min_repeat)
}
