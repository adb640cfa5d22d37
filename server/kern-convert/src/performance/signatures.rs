//! The time and key signatures from which a notation program rebuilds the bars.

use humdrum::{Bar, Key, KeySignature, Meter, Piece, Time};

use super::order::PlayedOrder;
use super::ticks::{TICKS_PER_QUARTER, Tick, round_to_tick};
use crate::limits::{EventCounter, PerformanceError};

#[derive(Clone, Copy, PartialEq)]
pub struct TimeSignature {
    pub numerator: u8,
    /// The base-2 logarithm of the denominator.
    pub denominator_exponent: u8,
    pub beat_duration: Tick,
}

#[derive(Clone, Copy, PartialEq)]
pub struct MidiKey {
    /// Sharps, or flats when negative.
    pub fifths: i8,
    pub is_minor: bool,
}

/// A bar as it is played. The halves of a bar that a repeat splits form one.
struct PlayedBar {
    start: Tick,
    end: Tick,
    meter: Option<Meter>,
}

impl MidiKey {
    /// MIDI implies the tonic from the signature, so a mode other than that signature's minor is major.
    pub fn from_context(signature: Option<KeySignature>, key: Option<Key>) -> Option<MidiKey> {
        let fifths = signature.map(KeySignature::get_fifths).or(key.map(Key::get_fifths))?;
        let is_minor = key
            .is_some_and(|key| !key.mode.has_major_third() && key.tonic.get_fifths() == fifths + 3);
        Some(MidiKey { fifths: fifths.clamp(-7, 7) as i8, is_minor })
    }
}

/// MIDI has no barlines, so a pickup or another irregular bar gets a signature of its own duration.
pub fn compute_time_signatures(
    piece: Piece,
    order: &PlayedOrder,
    counter: &mut EventCounter,
) -> Result<Vec<(Tick, TimeSignature)>, PerformanceError> {
    let bars: Vec<Bar> = piece.iter_bars().collect();
    let has_barlines = bars.iter().any(|bar| bar.has_barline);
    let mut signatures = Vec::new();
    // `None` after a bar that no signature fits, so that the next bar restates its signature.
    let mut current_signature = None;
    for bar in expand_bars(&bars, order, counter)? {
        let duration = match bar.meter.map(get_bar_duration) {
            Some(full_duration) if !has_barlines => full_duration,
            Some(full_duration) if bar.end == order.end => full_duration.max(bar.end - bar.start),
            None if !has_barlines => continue,
            _ => bar.end - bar.start,
        };
        let signature = fit_signature(duration, bar.meter);
        if signature != current_signature {
            signatures.extend(signature.map(|signature| (bar.start, signature)));
            current_signature = signature;
        }
    }
    Ok(signatures)
}

fn expand_bars(
    bars: &[Bar],
    order: &PlayedOrder,
    counter: &mut EventCounter,
) -> Result<Vec<PlayedBar>, PerformanceError> {
    let mut played_bars: Vec<PlayedBar> = Vec::new();
    for (index, segment) in order.segments.iter().enumerate() {
        let first_index =
            bars.partition_point(|bar| bar.onset + bar.duration <= segment.times.start);
        for bar in bars[first_index..].iter().take_while(|bar| bar.onset < segment.times.end) {
            counter.add_events(1)?;
            let [start, end] = [bar.onset, bar.onset + bar.duration]
                .map(|time| round_to_tick(order.to_played_time(index, time)));
            let is_downbeat = bar.start_offset == Time::ZERO && bar.onset >= segment.times.start;
            let is_continued = |previous: &PlayedBar| {
                let fits_meter = |meter| end - previous.start <= get_bar_duration(meter);
                !is_downbeat && previous.meter == bar.meter && bar.meter.is_none_or(fits_meter)
            };
            match played_bars.last_mut() {
                _ if start == end => {}
                Some(previous) if is_continued(previous) => previous.end = end,
                _ => played_bars.push(PlayedBar { start, end, meter: bar.meter }),
            }
        }
    }
    Ok(played_bars)
}

/// The signature of a bar of `duration`, with the longest unit that is no longer than that of `meter`.
fn fit_signature(duration: Tick, meter: Option<Meter>) -> Option<TimeSignature> {
    const MAX_EXPONENT: u8 = 7;
    let max_unit =
        meter.map_or(TICKS_PER_QUARTER, |meter| round_to_tick(meter.get_unit().to_time()));
    // A dotted unit is subdivided exactly, so that `2/4.` is 6/8. No power of two divides a tuplet unit.
    let is_tuplet_unit = max_unit % ((4 * TICKS_PER_QUARTER) >> MAX_EXPONENT) != 0;
    let fits_unit = |unit| max_unit % unit == 0 || is_tuplet_unit && unit <= max_unit;
    let (denominator_exponent, unit) = (0..=MAX_EXPONENT)
        .map(|exponent| (exponent, (4 * TICKS_PER_QUARTER) >> exponent))
        .find(|&(_, unit)| fits_unit(unit) && duration % unit == 0)?;
    let numerator = u8::try_from(duration / unit).ok().filter(|&numerator| numerator > 0)?;
    let beat_duration =
        meter.map_or(unit, |meter| round_to_tick(meter.get_beat_duration().to_time()));
    Some(TimeSignature { numerator, denominator_exponent, beat_duration })
}

fn get_bar_duration(meter: Meter) -> Tick {
    round_to_tick(meter.get_bar_duration().to_time())
}
