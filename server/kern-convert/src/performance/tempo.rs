//! Converts ticks to clock time.

use super::ticks::{TICKS_PER_QUARTER, Tick};

/// Microseconds per quarter note, as in a MIDI file.
#[derive(Clone, Copy, PartialEq)]
pub struct Tempo(pub u32);

pub struct TempoMap {
    /// At strictly increasing ticks from 0.
    pub changes: Vec<(Tick, Tempo)>,
    /// The clock time of each change, in microseconds multiplied by [`TICKS_PER_QUARTER`].
    scaled_times: Vec<i64>,
}

impl Tempo {
    /// 120 quarter notes per minute, which is also MIDI's default.
    pub const DEFAULT: Tempo = Tempo(500_000);

    /// `None` unless `quarters_per_minute` is positive. The lower bound keeps it within MIDI's 24 bits.
    pub fn from_rate(quarters_per_minute: f32) -> Option<Tempo> {
        let rate = f64::from(quarters_per_minute).clamp(4.0, 10_000.0);
        (quarters_per_minute > 0.0).then(|| Tempo((60e6 / rate).round() as u32))
    }
}

impl TempoMap {
    pub fn new(changes: Vec<(Tick, Tempo)>) -> TempoMap {
        let mut scaled_times = vec![0];
        for (index, [(start, tempo), (end, _)]) in changes.array_windows().enumerate() {
            scaled_times.push(scaled_times[index] + (end - start) * i64::from(tempo.0));
        }
        TempoMap { changes, scaled_times }
    }

    pub fn to_microseconds(&self, tick: Tick) -> i64 {
        let index = self.find_change_index(tick);
        let (start, tempo) = self.changes[index];
        let scaled_time = self.scaled_times[index] + (tick - start) * i64::from(tempo.0);
        (scaled_time + TICKS_PER_QUARTER / 2) / TICKS_PER_QUARTER
    }

    /// The number of ticks that last `microseconds` at the tempo of `tick`.
    pub fn count_ticks(&self, microseconds: i64, tick: Tick) -> Tick {
        let (_, tempo) = self.changes[self.find_change_index(tick)];
        microseconds * TICKS_PER_QUARTER / i64::from(tempo.0)
    }

    fn find_change_index(&self, tick: Tick) -> usize {
        self.changes.partition_point(|change| change.0 <= tick).saturating_sub(1)
    }
}
