//! Evaluates the pitch model, and each phrase predictor and the section model against the braces.

use std::ops::AddAssign;

use humdrum::{Chunk, Score, Voice};
use melody_models::boundary::{Boundary, Calibration, LabeledMelody, MatchCounts};
use melody_models::ignore_cancellation;

use super::boundaries::VoiceBoundaries;
use crate::analysis::Analysis;
use crate::models::PhrasePredictor;
use crate::repetition::SymbolEncoding;

/// Metrics summed over melodies.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Evaluation {
    pub melody_count: usize,
    pub note_count: usize,
    total_pitch_bits: f64,
    /// Number of melodies with braces. Only these contribute to the boundary metrics.
    pub labeled_melody_count: usize,
    /// One entry per [`PhrasePredictor::BUILT_IN`] predictor, then one for the configured predictor if it is fitted.
    pub scores: Vec<(MatchCounts, Option<Calibration>)>,
    /// The section starts of the piece, taken as predictions of each melody's braces.
    pub section_counts: MatchCounts,
    /// For each melody with an internal boundary, the maximum recall over refinement levels.
    best_level_recalls: Vec<f64>,
}

impl Evaluation {
    pub fn from_voice(analysis: &Analysis, voice: &Voice) -> Evaluation {
        let note_range = 0..voice.get_notes().len();
        let predictions = analysis.predict_notes(voice, note_range.clone());
        let mut evaluation = Evaluation {
            melody_count: 1,
            note_count: predictions.len(),
            total_pitch_bits: predictions
                .iter()
                .map(|prediction| f64::from(prediction.surprisal.0))
                .sum(),
            ..Evaluation::default()
        };
        let Some(labeled_melody) = LabeledMelody::from_voice(voice) else { return evaluation };
        let evaluate_predictor = |predictor: &PhrasePredictor| {
            let result = VoiceBoundaries::new(
                (analysis, analysis.get_cache()),
                predictor,
                voice,
                &ignore_cancellation,
            );
            let boundaries = result.expect("the query is not cancelled").boundaries;
            let calibration = predictor
                .get_model()
                .map(|_| Calibration::from_predictions(&boundaries, &labeled_melody));
            (MatchCounts::from_predictions(&boundaries, &labeled_melody), calibration)
        };
        evaluation.labeled_melody_count = 1;
        evaluation.section_counts = MatchCounts::from_predictions(
            &predict_section_starts(analysis, voice),
            &labeled_melody,
        );
        evaluation.scores = PhrasePredictor::BUILT_IN
            .iter()
            .map(|(_, predictor)| evaluate_predictor(predictor))
            .collect();
        if let fitted_predictor @ PhrasePredictor::Fitted(_) =
            &**analysis.get_models().phrase_predictor
        {
            evaluation.scores.push(evaluate_predictor(fitted_predictor));
        }
        if labeled_melody.starts[1..].contains(&true) {
            let segmented_transform = analysis.get_voice_transform(voice, SymbolEncoding::Note);
            let max_depth = segmented_transform
                .iter_overlapping(note_range.clone())
                .map(|(_, segment)| segment.get_refinements().len())
                .max();
            let levels = 1..=max_depth.unwrap_or(0);
            let recalls = levels.map(|level| {
                evaluate_predictor(&PhrasePredictor::Constructs(level)).0.compute_recall()
            });
            evaluation.best_level_recalls.push(recalls.fold(0.0, f64::max));
        }
        evaluation
    }

    pub fn get_bits_per_note(&self) -> f64 {
        self.total_pitch_bits / self.note_count.max(1) as f64
    }

    /// Thornton's measure of agreement between phrasing and the transform: the mean of `best_level_recalls`.
    pub fn get_best_level_recall(&self) -> Option<f64> {
        let recalls = &self.best_level_recalls;
        (!recalls.is_empty()).then(|| recalls.iter().sum::<f64>() / recalls.len() as f64)
    }
}

/// For each note of `voice`, whether it is its first in a section, once the braces are removed.
fn predict_section_starts(analysis: &Analysis, voice: &Voice) -> Vec<Boundary> {
    let text = String::from_iter(voice.get_piece().get_chunks().iter().map(Chunk::get_text));
    let unmarked = Analysis::new(
        Score::parse_text(&text.replace(['{', '}'], "")),
        analysis.get_models().clone(),
    );
    let mut boundaries = vec![Boundary::from_decision(false); voice.get_notes().len()];
    for form in unmarked
        .iter_forms(0..unmarked.get_score().get_line_count(), &ignore_cancellation)
        .flatten()
    {
        for section in form.iter_sections() {
            if let Some(boundary) = boundaries.get_mut(voice.count_notes_before(section.onset)) {
                *boundary = Boundary::from_decision(true);
            }
        }
    }
    boundaries
}

impl AddAssign for Evaluation {
    fn add_assign(&mut self, other: Evaluation) {
        self.melody_count += other.melody_count;
        self.note_count += other.note_count;
        self.total_pitch_bits += other.total_pitch_bits;
        self.labeled_melody_count += other.labeled_melody_count;
        self.section_counts += other.section_counts;
        self.best_level_recalls.extend(other.best_level_recalls);
        self.scores.resize(self.scores.len().max(other.scores.len()), Default::default());
        for (sum, (match_counts, calibration)) in self.scores.iter_mut().zip(other.scores) {
            sum.0 += match_counts;
            if let Some(calibration) = calibration {
                *sum.1.get_or_insert_default() += calibration;
            }
        }
    }
}
