//! Groups eighth and shorter notes into beams by beat.

use humdrum::{KernNote, Meter, SignifierKind, Signifiers, Ticks, Time};

/// Returns the index in the bar of the beam group that contains `position`, a time since the downbeat.
pub(crate) fn get_beam_group(position: Time, meter: Option<Meter>) -> i32 {
    let group_length = match meter {
        Some(meter) if has_long_beats(meter) => return meter.find_beat(position.to_ticks()).index,
        Some(meter) if meter.get_count() == 3 && meter.get_unit() < Ticks::QUARTER => {
            meter.get_bar_duration()
        }
        _ => Ticks::QUARTER,
    };
    position.to_ticks().0.div_euclid(group_length.0)
}

/// Whether a beat spans several short units, as in 6/8, 2+2+3/8 and meters with a dotted unit.
fn has_long_beats(meter: Meter) -> bool {
    let is_grouped = meter.is_compound() || meter.iter_groups().next().is_some();
    is_grouped && meter.get_unit() < Ticks::QUARTER
        || meter.get_unit().to_time().to_recip().ends_with('.')
}

/// Beams each run of flagged notes in `tokens`, which are the unbeamed tokens of one beat.
pub(crate) fn add_beams(tokens: &mut [&mut String]) {
    for run in tokens.split_mut(|token| !has_flag(token)) {
        if let [first, .., last] = run {
            first.push('L');
            last.push('J');
        }
    }
}

/// Whether `token` is an eighth note or shorter, and not a grace note.
pub(crate) fn has_flag(token: &str) -> bool {
    KernNote::parse_all(token).next().is_some_and(|note| {
        let recip_number = token[note.duration_range.clone()].trim_end_matches('.').parse::<u32>();
        !note.is_rest()
            && !note.flags.contains(humdrum::NoteFlags::GRACE)
            && recip_number.is_ok_and(|recip_number| recip_number >= 8)
    })
}

/// Returns the number of beams that `token` starts minus the number that it ends.
pub(crate) fn count_net_beams(token: &str) -> isize {
    let count_kind =
        |kind| Signifiers::new(token).filter(|signifier| signifier.kind == kind).count() as isize;
    count_kind(SignifierKind::BeamStart) - count_kind(SignifierKind::BeamEnd)
}
