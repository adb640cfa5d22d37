//! The pitch model's prediction for each note.
//!
//! A model with a score model uses it from the first note that shows the piece to have several voices.
//! Before that note, and with any other model, each voice is predicted by itself.

use std::ops::Range;

use humdrum::{MelodyNote, Piece, ScoreNote, Voice};
use melody_models::score::{ScorePitchModel, ScoreWindow, Side};
use melody_models::{
    Bits, CancellationCheck, Cancelled, PitchModel, Prediction, WindowConfig, predict_window,
};

use crate::analysis::Analysis;
use crate::cache::QueryCache;
use crate::score_windows::{ScoreQuery, compute_parts};
use crate::windows::WindowQuery;

struct LineQuery<'a>(&'a dyn PitchModel);

struct DurationQuery<'a>(&'a dyn PitchModel);

struct ScorePredictionQuery<'a>(&'a ScorePitchModel);

/// The score model's predictions for consecutive notes of a piece.
#[derive(Default)]
pub(super) struct ScorePredictions {
    start_index: usize,
    predictions: Vec<Prediction>,
}

impl Analysis {
    /// The prediction for each note in `note_range`. It runs on the calling thread.
    pub fn predict_notes(&self, voice: &Voice, note_range: Range<usize>) -> Vec<Prediction> {
        let score_indices = self.find_score_indices(voice, note_range.clone());
        let mut score_predictions = ScorePredictions::default();
        if let (Some(&start_index), Some(&last)) =
            (score_indices.iter().min(), score_indices.iter().max())
        {
            let predictions = self.predict_score_notes(voice.get_piece(), start_index..last + 1);
            score_predictions =
                ScorePredictions { start_index, predictions: predictions.unwrap_or_default() };
        }
        let split_index = note_range.end - score_indices.len();
        let (model, cache) = (self.get_pitch_model(), self.get_cache());
        let mut predictions =
            LineQuery(model).compute_range(cache, voice, note_range.start..split_index);
        let durations =
            DurationQuery(model).compute_range(cache, voice, split_index..note_range.end);
        predictions.extend(score_indices.into_iter().zip(durations).map(
            |(index, duration_surprisal)| Prediction {
                duration_surprisal,
                ..score_predictions.get_prediction(index)
            },
        ));
        predictions
    }

    /// The prediction for each note of `voice`, computed in parallel.
    pub fn predict_voice(
        &self,
        voice: &Voice,
        check_cancellation: CancellationCheck,
    ) -> Result<Vec<Prediction>, Cancelled> {
        let cache = self.get_cache();
        let score_predictions = self.predict_piece(cache, voice.get_piece(), check_cancellation)?;
        let mut predictions =
            self.predict_voice_pitches(cache, voice, &score_predictions, check_cancellation)?;
        if !score_predictions.predictions.is_empty() {
            let durations = DurationQuery(self.get_pitch_model()).compute_voice(
                cache,
                voice,
                check_cancellation,
            )?;
            predictions
                .iter_mut()
                .zip(durations)
                .for_each(|(prediction, bits)| prediction.duration_surprisal = bits);
        }
        Ok(predictions)
    }

    /// The score model's prediction for each index in `note_range` of [`Analysis::get_score_notes`], or `None`
    /// if the pitch model has none. For a melody note, [`Analysis::predict_notes`] gives the value to show.
    pub fn predict_score_notes(
        &self,
        piece: Piece,
        note_range: Range<usize>,
    ) -> Option<Vec<Prediction>> {
        let query = ScorePredictionQuery(self.get_pitch_model().get_score_model()?);
        Some(query.compute_range(self, piece, note_range))
    }

    /// The result is empty if the score model predicts no melody note of `piece`.
    pub(super) fn predict_piece(
        &self,
        cache: &QueryCache,
        piece: Piece,
        check_cancellation: CancellationCheck,
    ) -> Result<ScorePredictions, Cancelled> {
        if self.select_score_model(piece).is_none() {
            return Ok(ScorePredictions::default());
        }
        let predictions = self.predict_score(cache, piece, check_cancellation)?;
        Ok(ScorePredictions { start_index: 0, predictions: predictions.unwrap_or_default() })
    }

    /// Like [`Self::predict_score_notes`] for all notes of `piece`, computed in parallel.
    pub(super) fn predict_score(
        &self,
        cache: &QueryCache,
        piece: Piece,
        check_cancellation: CancellationCheck,
    ) -> Result<Option<Vec<Prediction>>, Cancelled> {
        let Some(model) = self.get_pitch_model().get_score_model() else { return Ok(None) };
        let query = ScorePredictionQuery(model);
        let parts =
            compute_parts(&query, (self, cache), piece, |_, _, items| items, check_cancellation)?;
        Ok(Some(parts.iter().flat_map(|(_, items)| items.iter().copied()).collect()))
    }

    /// `score_predictions` is the result of [`Self::predict_piece`]. Those that it provides have no duration surprisal.
    pub(super) fn predict_voice_pitches(
        &self,
        cache: &QueryCache,
        voice: &Voice,
        score_predictions: &ScorePredictions,
        check_cancellation: CancellationCheck,
    ) -> Result<Vec<Prediction>, Cancelled> {
        let (query, note_count) = (LineQuery(self.get_pitch_model()), voice.get_notes().len());
        let score_indices = self.find_score_indices(voice, 0..note_count);
        let mut predictions = match score_indices.len() {
            0 => query.compute_voice(cache, voice, check_cancellation)?,
            count => query.compute_range(cache, voice, 0..note_count - count),
        };
        predictions
            .extend(score_indices.into_iter().map(|index| score_predictions.get_prediction(index)));
        Ok(predictions)
    }

    fn get_pitch_model(&self) -> &dyn PitchModel {
        &*self.get_models().pitch_model.predictor
    }

    /// Also returns the line from which the score model is used.
    fn select_score_model(&self, piece: Piece) -> Option<(&ScorePitchModel, usize)> {
        let (model, notes) =
            (self.get_pitch_model().get_score_model()?, self.get_score_notes(piece));
        let first_index = notes.get_notes().iter().position(ScoreNote::is_polyphonic)?;
        Some((model, notes.get_written_note(first_index).position.line))
    }

    /// The index among the piece's notes of each note that the score model predicts. They are the last of `note_range`.
    fn find_score_indices(&self, voice: &Voice, note_range: Range<usize>) -> Vec<usize> {
        let Some((_, first_line)) = self.select_score_model(voice.get_piece()) else {
            return Vec::new();
        };
        let notes = self.get_score_notes(voice.get_piece());
        let start = note_range.start.max(voice.find_notes_in(0..first_line).end);
        let find_index = |note_index| notes.find_note_starting_at(voice.get_span(note_index).start);
        (start..note_range.end)
            .map(|index| find_index(index).expect("a melody note is a score note"))
            .collect()
    }
}

impl ScorePredictions {
    fn get_prediction(&self, note_index: usize) -> Prediction {
        self.predictions[note_index - self.start_index]
    }
}

impl WindowQuery for LineQuery<'_> {
    type Id = LineQuery<'static>;
    type Item = Prediction;

    fn get_window_config(&self) -> WindowConfig {
        self.0.get_window_config()
    }

    fn compute_window(
        &self,
        context_notes: &[MelodyNote],
        output_range: Range<usize>,
    ) -> Vec<Prediction> {
        predict_window(self.0, &context_notes[..output_range.end], output_range.start)
    }
}

impl WindowQuery for DurationQuery<'_> {
    type Id = DurationQuery<'static>;
    type Item = Option<Bits>;

    fn get_window_config(&self) -> WindowConfig {
        self.0.get_window_config()
    }

    fn compute_window(
        &self,
        context_notes: &[MelodyNote],
        output_range: Range<usize>,
    ) -> Vec<Option<Bits>> {
        match self
            .0
            .compute_duration_surprisals(&context_notes[..output_range.end], output_range.start)
        {
            Some(surprisals) => surprisals.into_iter().map(Some).collect(),
            None => vec![None; output_range.len()],
        }
    }
}

impl ScoreQuery for ScorePredictionQuery<'_> {
    type Id = ScorePredictionQuery<'static>;
    type Item = Prediction;
    const SIDES: &'static [Side] = ScorePitchModel::SIDES;

    fn compute_window(&self, window: ScoreWindow) -> Vec<Prediction> {
        let mut predictions = Vec::with_capacity(window.notes.len());
        self.0.visit_distributions(window, |index, distribution| {
            predictions
                .push(Prediction::from_distribution(distribution, window.notes[index].note.pitch));
        });
        predictions
    }
}
