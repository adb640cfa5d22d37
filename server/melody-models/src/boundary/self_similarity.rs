//! Forward and backward match lengths between every pair of notes in a window.

use rustc_hash::FxHashMap;
use wide::u8x32;

use super::timing::TimedNotes;

/// Match lengths saturate at this many notes.
pub const MAX_MATCH_LENGTH: u8 = 15;

pub struct SelfSimilarity {
    /// Matches of pitch and rhythm.
    pub exact: MatchMatrix,
    /// Matches of diatonic intervals, under any transposition and rhythm.
    pub contour: MatchMatrix,
    /// Matches of rhythm and position in the bar.
    pub rhythm: MatchMatrix,
}

/// Two symmetric matrices of match lengths with a zero diagonal.
pub struct MatchMatrix {
    row_stride: usize,
    forward: Vec<u8>,
    backward: Vec<u8>,
}

/// The maximum match lengths at the position before one note.
#[derive(Clone, Copy, Default)]
pub struct MatchLengths {
    pub forward: u8,
    pub backward: u8,
    /// Among the matches that start here and cannot be extended backwards.
    pub starting: u8,
    /// Among the matches that end here and cannot be extended forwards.
    pub ending: u8,
}

impl SelfSimilarity {
    pub fn from_notes(timed_notes: &TimedNotes<'_>) -> SelfSimilarity {
        let get_step = |index: usize| {
            i32::from(timed_notes.notes[index.min(timed_notes.len() - 1)].pitch.step)
        };
        let get_ioi = |index: usize| timed_notes.get_ioi(index) as i32;
        let get_bar_position =
            |index: usize| timed_notes.get_bar_position(index).unwrap_or(0) as i32;
        let build_matrix = |get_symbol: &dyn Fn(usize) -> i32| {
            find_matches(&(0..timed_notes.len()).map(get_symbol).collect::<Vec<i32>>())
        };
        SelfSimilarity {
            exact: build_matrix(&|index| get_ioi(index) << 8 ^ get_step(index)),
            contour: build_matrix(&|index| get_step(index + 1) - get_step(index)),
            rhythm: build_matrix(&|index| get_ioi(index) << 8 ^ get_bar_position(index)),
        }
    }

    pub fn get_matrices(&self) -> [&MatchMatrix; 3] {
        [&self.exact, &self.contour, &self.rhythm]
    }
}

impl MatchMatrix {
    /// For each other note, the length of the common prefix of the sequences from it and from `note_index`.
    pub fn get_forward_row(&self, note_index: usize) -> &[u8] {
        &self.forward[note_index * self.row_stride..][..self.row_stride]
    }

    /// For each other note, the length of the common suffix of the sequences before it and before `note_index`.
    pub fn get_backward_row(&self, note_index: usize) -> &[u8] {
        &self.backward[note_index * self.row_stride..][..self.row_stride]
    }

    pub fn find_max_lengths(&self, note_index: usize) -> MatchLengths {
        reduce_max_lengths(self.get_forward_row(note_index), self.get_backward_row(note_index))
    }
}

/// SIMD width. Rows are padded to a multiple of it, so that no scalar remainder loop is needed.
pub const LANES: usize = 32;

fn find_matches(symbols: &[i32]) -> MatchMatrix {
    let note_count = symbols.len();
    // Interns the symbols as `u16`, so that more comparisons fit in a SIMD vector.
    let mut symbol_ids = FxHashMap::default();
    let intern_symbol = |(index, symbol)| *symbol_ids.entry(symbol).or_insert(index as u16);
    let symbols: Vec<u16> = symbols.iter().enumerate().map(intern_symbol).collect();
    let row_stride = (note_count + 1).next_multiple_of(LANES);
    let mut forward = vec![0u8; (note_count + 1) * row_stride];
    let mut backward = forward.clone();
    for note_index in (0..note_count).rev() {
        let (row, next_row) = forward[note_index * row_stride..].split_at_mut(row_stride);
        let symbol = symbols[note_index];
        for ((match_length, &next_length), &other_symbol) in
            row.iter_mut().zip(&next_row[1..]).zip(&symbols)
        {
            *match_length = next_length.saturating_add(1).min(MAX_MATCH_LENGTH)
                * u8::from(other_symbol == symbol);
        }
        row[note_index] = 0;
    }
    for note_index in 0..note_count {
        let (row, next_row) = backward[note_index * row_stride..].split_at_mut(row_stride);
        let forward_row = &forward[note_index * row_stride..][..note_count];
        for ((match_length, &previous_length), &forward_length) in
            next_row[1..].iter_mut().zip(&*row).zip(forward_row)
        {
            *match_length = previous_length.saturating_add(1).min(MAX_MATCH_LENGTH)
                * u8::from(forward_length > 0);
        }
    }
    MatchMatrix { row_stride, forward, backward }
}

/// Uses explicit SIMD, because the compiler does not vectorize this loop.
fn reduce_max_lengths(forward: &[u8], backward: &[u8]) -> MatchLengths {
    let mut maxima = [u8x32::splat(0); 4];
    for (&forward, &backward) in forward.as_chunks::<LANES>().0.iter().zip(backward.as_chunks().0) {
        let [forward, backward] = [forward, backward].map(u8x32::from_array);
        let lengths =
            [forward, backward, forward & backward.simd_eq(0), backward & forward.simd_eq(0)];
        maxima = std::array::from_fn(|kind| maxima[kind].max(lengths[kind]));
    }
    let [forward, backward, starting, ending] = maxima.map(u8x32::reduce_max);
    MatchLengths { forward, backward, starting, ending }
}
