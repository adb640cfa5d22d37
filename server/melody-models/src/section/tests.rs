use humdrum::{Score, Time};
use test_fixtures::examples::ASH_GROVE;

use super::*;
use crate::boundary::BoundaryModel;
use crate::progress::ignore_progress;

fn label_ash_grove(start_quarters: &[i32]) -> LabeledPiece {
    let starts = start_quarters.iter().map(|&quarters| Time::from_quarters(quarters)).collect();
    let labels = SectionLabels { starts, cadences: Vec::new() };
    LabeledPiece::new(
        &Score::parse_text(ASH_GROVE).extract_voices(),
        &labels,
        BoundaryModel::get_bundled(),
    )
    .unwrap()
}

fn predict_starts(model: &SectionModel, piece: &LabeledPiece) -> Vec<bool> {
    let predictions = model.predict_window(piece.as_ref(), 0..piece.starts.len(), true);
    predictions.iter().map(|prediction| prediction.start > 0.5).collect()
}

#[test]
fn fine_tune_learns_song_labels_and_keeps_score_network() {
    let (bundled, piece) =
        (SectionModel::get_bundled(), label_ash_grove(&[0, 12, 24, 36, 48, 60, 72, 84]));
    assert_ne!(predict_starts(bundled, &piece), piece.starts);
    let model = bundled.fine_tune(&[piece.clone(), piece.clone()], &ignore_progress).unwrap();
    assert_eq!(predict_starts(&model, &piece), piece.starts);
    assert_eq!(model.score_weights, bundled.score_weights);
}

#[test]
fn compute_segment_probabilities_covers_each_frame_with_probability_one() {
    let piece = label_ash_grove(&[0]);
    let frames = piece.as_ref();
    let scores =
        NETWORK.run_forward_pass(&SectionModel::get_bundled().song_weights, frames, None).scores;
    let segments = lattice::compute_segment_probabilities(frames, &scores, None);
    for index in 0..frames.len() {
        let covering =
            segments.iter().filter(|(segment, _)| (segment.start..segment.end).contains(&index));
        let total: f32 = covering.map(|(_, marginal)| marginal).sum();
        assert!((total - 1.0).abs() < 1e-3, "frame {index}: {total}");
    }
}
