//! Rhythmic accents of notes.
//!
//! The grammar models only intervals, so alone it can parse a long downbeat note as an
//! ornament of two short notes. The Viterbi parse weights its spans by these accents.

use humdrum::{MelodyNote, Ticks};

/// The factor on a span's weight per level by which its strongest inner accent exceeds an endpoint's.
const PENALTY: f64 = 0.4;

pub(super) struct AccentWeights(Vec<i32>);

/// Returns the longest metric pulse that falls `offset` after the onset of `note`. Longer pulses are stronger.
pub fn find_metric_pulse(note: &MelodyNote, offset: Ticks) -> Ticks {
    let position = (note.position + offset).0;
    let [bar, beat, unit] = match note.meter {
        Some(meter) => {
            [meter.get_bar_duration().0, meter.get_beat_duration().0, meter.get_unit().0]
        }
        None => [Ticks::QUARTER.0; 3],
    };
    let half_bar = if bar % (2 * beat) == 0 { bar / 2 } else { bar };
    let pulses = [bar, half_bar, beat, unit, unit / 2, unit / 4, unit / 8];
    Ticks(pulses.into_iter().find(|&pulse| pulse > 0 && position % pulse == 0).unwrap_or(0))
}

impl AccentWeights {
    /// The accent rises by one level for each doubling of a note's duration or of its pulse.
    pub fn from_notes(notes: &[MelodyNote]) -> AccentWeights {
        let log_length = |length: Ticks| length.to_quarters().clamp(0.125, 8.0).log2();
        let compute_accent = |note: &MelodyNote| {
            (log_length(note.duration) + log_length(find_metric_pulse(note, Ticks::ZERO))).round()
                as i32
        };
        AccentWeights(notes.iter().map(compute_accent).collect())
    }

    /// Returns a weight in 0..=1 for parsing the notes between indices `from` and `to` as ornaments.
    pub fn compute_span_weight(&self, from: usize, to: usize) -> f64 {
        let Some(&max_inner_accent) = self.0[from + 1..to].iter().max() else { return 1.0 };
        // The end of the melody is stronger than any note.
        let ends = [from, to].into_iter().filter_map(|end| self.0.get(end));
        PENALTY.powi(ends.map(|end| (max_inner_accent - end).max(0)).sum())
    }
}
