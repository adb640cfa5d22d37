//! The weighted edit distance of two phrases.

use humdrum::MelodyNote;

/// Costs are scaled so that substituting both the pitch and the duration of a note costs 100.
const PITCH_SUBSTITUTION_COST: u32 = 70;
const DURATION_SUBSTITUTION_COST: u32 = 30;
const INDEL_COST: u32 = 70;

/// Cost per note of transposing the phrase, other than by octaves.
const TRANSPOSITION_COST: u32 = 12;

/// Maximum cost per note of a variant. With identical rhythm, just under half of the pitches may differ.
const MAX_VARIANT_COST: u32 = 34;

/// Longer phrases are truncated to this length.
const MAX_COMPARED_NOTES: usize = 40;

/// Returns the cost per note and the transposition in staff steps, or `None` for unrelated phrases. Besides no
/// transposition it tries `likely_steps`, or else the interval between the middle notes. Neither phrase may be empty.
pub fn compare_notes(
    earlier: &[MelodyNote],
    later: &[MelodyNote],
    likely_steps: Option<i32>,
) -> Option<(u32, i32)> {
    let [a, b] = [earlier, later].map(|notes| &notes[..notes.len().min(MAX_COMPARED_NOTES)]);
    let middle_index = a.len().min(b.len()) / 2;
    let steps = likely_steps
        .unwrap_or(i32::from(b[middle_index].pitch.step) - i32::from(a[middle_index].pitch.step));
    let note_count = a.len().max(b.len()) as u32;
    let compare_at_shift = |shift: i32| {
        let transposition_cost = if shift % 7 == 0 { 0 } else { TRANSPOSITION_COST * note_count };
        let max_cost = MAX_VARIANT_COST * note_count - transposition_cost;
        Some((
            (transposition_cost + compute_edit_distance(a, b, shift, max_cost)?) / note_count,
            shift,
        ))
    };
    let transposed_result = if steps == 0 { None } else { compare_at_shift(steps) };
    compare_at_shift(0).into_iter().chain(transposed_result).min_by_key(|&(cost, _)| cost)
}

/// The Wagner-Fischer edit distance from `a`, transposed by `shift` diatonic steps, to `b`.
/// `None` if it exceeds `max_cost`.
fn compute_edit_distance(
    a: &[MelodyNote],
    b: &[MelodyNote],
    shift: i32,
    max_cost: u32,
) -> Option<u32> {
    if a.len().abs_diff(b.len()) as u32 * INDEL_COST > max_cost {
        return None;
    }
    let mut costs: [u32; MAX_COMPARED_NOTES + 1] =
        std::array::from_fn(|note_count| note_count as u32 * INDEL_COST);
    for source_note in a {
        let step = i32::from(source_note.pitch.step) + shift;
        let mut diagonal = costs[0];
        costs[0] += INDEL_COST;
        for (index, target_note) in b.iter().enumerate() {
            let substitution_cost = PITCH_SUBSTITUTION_COST
                * u32::from(step != i32::from(target_note.pitch.step))
                + DURATION_SUBSTITUTION_COST
                    * u32::from(source_note.duration != target_note.duration);
            let min_cost =
                (diagonal + substitution_cost).min(costs[index].min(costs[index + 1]) + INDEL_COST);
            diagonal = std::mem::replace(&mut costs[index + 1], min_cost);
        }
        if costs[..=b.len()].iter().all(|&cost| cost > max_cost) {
            return None;
        }
    }
    Some(costs[b.len()]).filter(|&cost| cost <= max_cost)
}
