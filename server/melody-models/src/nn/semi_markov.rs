//! The forward-backward algorithm of a semi-Markov conditional random field (semi-CRF).

use std::ops::Range;

/// Returns the marginal probability of each segment over all segmentations of `0..length`, and the log
/// partition function. `segments` are sorted by their end, and each start is 0 or the end of another.
pub fn compute_segment_marginals<T>(
    segments: &[T],
    length: usize,
    get_range: impl Fn(&T) -> Range<usize>,
    compute_score: impl Fn(&T) -> f32,
) -> (Vec<f32>, f32) {
    let mut log_alpha = vec![0.0; length + 1];
    let mut weights = Vec::with_capacity(segments.len());
    for same_end_segments in segments.chunk_by(|a, b| get_range(a).end == get_range(b).end) {
        let first_index = weights.len();
        weights.extend(
            same_end_segments
                .iter()
                .map(|segment| log_alpha[get_range(segment).start] + compute_score(segment)),
        );
        let weights = &mut weights[first_index..];
        let max_weight = weights.iter().copied().fold(f32::MIN, f32::max);
        // Flushes to zero to avoid subnormal numbers, which are slow.
        let exp_or_zero = |log_ratio: f32| if log_ratio > -20.0 { log_ratio.exp() } else { 0.0 };
        weights.iter_mut().for_each(|weight| *weight = exp_or_zero(*weight - max_weight));
        let total: f32 = weights.iter().sum();
        weights.iter_mut().for_each(|weight| *weight /= total);
        log_alpha[get_range(&same_end_segments[0]).end] = max_weight + total.ln();
    }
    let mut boundary_marginals = vec![0.0; length + 1];
    boundary_marginals[length] = 1.0;
    for (segment, weight) in segments.iter().zip(&mut weights).rev() {
        let Range { start, end } = get_range(segment);
        *weight = Some(*weight * boundary_marginals[end]).filter(|&p| p > 1e-9).unwrap_or(0.0);
        boundary_marginals[start] += *weight;
    }
    (weights, log_alpha[length])
}

/// For each index, the end of the segment that begins there. Index 0 begins one whatever `starts[0]` is.
pub fn find_segment_ends(starts: &[bool]) -> Vec<Option<usize>> {
    let length = starts.len();
    let boundaries =
        Vec::from_iter((0..=length).filter(|&index| index % length == 0 || starts[index]));
    let mut ends = vec![None; length];
    boundaries.array_windows().for_each(|&[start, end]| ends[start] = Some(end));
    ends
}
