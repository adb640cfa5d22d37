//! English names of durations.

use humdrum::Time;

/// The name of a `recip` such as `8.` (`dotted eighth`) or `12`, or `None` if it has no name.
pub fn format_note_value(recip: &str) -> Option<String> {
    let number = recip.trim_end_matches('.');
    let dots =
        ["", "dotted ", "double-dotted ", "triple-dotted "].get(recip.len() - number.len())?;
    let name = match number {
        "0" => "breve".to_owned(),
        "00" => "long".to_owned(),
        "000" => "maxima".to_owned(),
        "3%2" => "triplet whole".to_owned(),
        "3%4" => "triplet breve".to_owned(),
        _ => {
            let divisor: u32 = number.parse().ok().filter(|&divisor| divisor > 0)?;
            let tuplet = match divisor >> divisor.trailing_zeros() {
                1 => String::new(),
                3 => "triplet ".to_owned(),
                5 => "quintuplet ".to_owned(),
                7 => "septuplet ".to_owned(),
                count => format!("{count}-tuplet "),
            };
            let base_names =
                ["whole", "half", "quarter", "eighth", "16th", "32nd", "64th", "128th", "256th"];
            tuplet + base_names.get(divisor.ilog2() as usize)?
        }
    };
    Some(format!("{dots}{name}"))
}

/// Formats `time` as, for example, `an eighth note` or `5 quarter notes`.
pub fn format_duration(time: Time) -> String {
    match time.to_plain_recip().and_then(|recip| format_note_value(&recip)) {
        Some(name) if name.starts_with(['e', '8']) || name.starts_with("11-") => {
            format!("an {name} note")
        }
        Some(name) if time < Time::from_quarters(8) => format!("a {name} note"),
        _ => time.format_quarters(),
    }
}
