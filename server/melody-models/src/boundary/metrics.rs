//! Metrics of predicted boundaries against labeled ones. A melody's first note is excluded.

use std::ops::AddAssign;

use super::{Boundary, LabeledMelody};

/// Counts of exact boundary matches, summed over melodies (micro-averaging).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct MatchCounts {
    pub true_positive_count: usize,
    pub predicted_count: usize,
    pub labeled_count: usize,
}

impl MatchCounts {
    pub fn from_predictions(boundaries: &[Boundary], melody: &LabeledMelody) -> MatchCounts {
        let mut counts = MatchCounts::default();
        for (boundary, &is_labeled) in boundaries.iter().zip(&melody.starts).skip(1) {
            let is_predicted = boundary.starts_phrase();
            counts.true_positive_count += usize::from(is_predicted && is_labeled);
            counts.predicted_count += usize::from(is_predicted);
            counts.labeled_count += usize::from(is_labeled);
        }
        counts
    }

    pub fn compute_precision(self) -> f64 {
        self.true_positive_count as f64 / self.predicted_count.max(1) as f64
    }

    pub fn compute_recall(self) -> f64 {
        self.true_positive_count as f64 / self.labeled_count.max(1) as f64
    }

    pub fn compute_f1(self) -> f64 {
        2.0 * self.true_positive_count as f64
            / (self.predicted_count + self.labeled_count).max(1) as f64
    }
}

impl AddAssign for MatchCounts {
    fn add_assign(&mut self, other: MatchCounts) {
        self.true_positive_count += other.true_positive_count;
        self.predicted_count += other.predicted_count;
        self.labeled_count += other.labeled_count;
    }
}

/// Notes grouped into ten equal-width bins of predicted probability.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Calibration {
    pub bins: [CalibrationBin; 10],
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct CalibrationBin {
    pub note_count: usize,
    /// The sum of the predicted probabilities, which is the expected boundary count.
    pub probability_sum: f64,
    pub labeled_count: usize,
}

impl Calibration {
    pub fn from_predictions(boundaries: &[Boundary], melody: &LabeledMelody) -> Calibration {
        let mut calibration = Calibration::default();
        for (boundary, &is_labeled) in boundaries.iter().zip(&melody.starts).skip(1) {
            let bin = &mut calibration.bins[((boundary.probability * 10.0) as usize).min(9)];
            bin.note_count += 1;
            bin.probability_sum += f64::from(boundary.probability);
            bin.labeled_count += usize::from(is_labeled);
        }
        calibration
    }

    /// Returns the expected calibration error (ECE).
    pub fn compute_error(&self) -> f64 {
        let differences =
            self.bins.iter().map(|bin| (bin.probability_sum - bin.labeled_count as f64).abs());
        differences.sum::<f64>()
            / self.bins.iter().map(|bin| bin.note_count).sum::<usize>().max(1) as f64
    }
}

impl AddAssign for Calibration {
    fn add_assign(&mut self, other: Calibration) {
        for (sum, bin) in self.bins.iter_mut().zip(other.bins) {
            sum.note_count += bin.note_count;
            sum.probability_sum += bin.probability_sum;
            sum.labeled_count += bin.labeled_count;
        }
    }
}
