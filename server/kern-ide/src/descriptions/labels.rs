//! Formats bars, intervals, and the names of voices and parts for labels.

use std::fmt;
use std::ops::Range;

use humdrum::{Bar, Record, Score, Track, Voice};
use kern_analysis::form::Section;

/// Maximum number of characters of a voice name in a label.
const MAX_NAME_LENGTH: usize = 20;

const INTERVAL_NAMES: [&str; 10] = [
    "a unison",
    "a second",
    "a third",
    "a fourth",
    "a fifth",
    "a sixth",
    "a seventh",
    "an octave",
    "a ninth",
    "a tenth",
];

/// `bars 1–4`, not counting an upbeat, or `lines 8–20` in a piece without barlines.
pub struct BarRangeLabel {
    unit: &'static str,
    first: usize,
    last: usize,
}

impl BarRangeLabel {
    pub fn from_notes(score: &Score, voice: &Voice, notes: &Range<usize>) -> BarRangeLabel {
        BarRangeLabel::from_note_lines(
            score,
            voice.get_line(notes.start),
            voice.get_line(notes.end - 1),
        )
    }

    pub fn from_section(score: &Score, section: &Section) -> BarRangeLabel {
        BarRangeLabel::from_note_lines(score, section.lines.start, section.last_note_line)
    }

    /// `lines` begins and ends with a data line.
    pub fn from_lines(score: &Score, lines: &Range<usize>) -> BarRangeLabel {
        BarRangeLabel::from_note_lines(score, lines.start, lines.end - 1)
    }

    fn from_note_lines(score: &Score, first: usize, last: usize) -> BarRangeLabel {
        let (Some(first_bar), Some(last_bar)) = (find_bar(score, first), find_bar(score, last))
        else {
            return BarRangeLabel { unit: "line", first: first + 1, last: last + 1 };
        };
        let onset = score.get_record(first).map_or(first_bar.onset, Record::get_onset);
        let bar_offset = first_bar.start_offset + (onset - first_bar.onset);
        let is_in_second_half =
            bar_offset + bar_offset >= first_bar.start_offset + first_bar.duration;
        let has_upbeat =
            (is_in_second_half || first_bar.number == 0) && first_bar.lines.end <= last;
        let mut later_lines = first_bar.lines.end..=last;
        let downbeat_bar =
            has_upbeat.then(|| later_lines.find_map(|line| find_bar(score, line))).flatten();
        let first = downbeat_bar.unwrap_or(first_bar).number as usize;
        BarRangeLabel { unit: "bar", first, last: last_bar.number as usize }
    }

    pub fn is_plural(&self) -> bool {
        self.first != self.last
    }

    /// Formats the numbers without the unit.
    pub fn format_numbers(&self) -> String {
        if self.is_plural() {
            format!("{}–{}", self.first, self.last)
        } else {
            self.first.to_string()
        }
    }
}

impl fmt::Display for BarRangeLabel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.last == 0 {
            return f.write_str("the pickup");
        }
        let suffix = if self.is_plural() { "s" } else { "" };
        write!(f, "{}{suffix} {}", self.unit, self.format_numbers())
    }
}

pub fn find_bar(score: &Score, line: usize) -> Option<Bar> {
    score.get_record(line)?.find_bar().filter(|bar| bar.has_barline)
}

/// Formats signed staff steps: `a third higher` for 2.
pub fn format_transposition(steps: i32) -> String {
    format!("{} {}", format_interval_size(steps), if steps > 0 { "higher" } else { "lower" })
}

/// Formats staff steps without their direction: `a third` for 2 and -2.
pub fn format_interval_size(steps: i32) -> String {
    let size = steps.unsigned_abs() as usize;
    match (INTERVAL_NAMES.get(size), size / 7, size % 7) {
        (Some(name), ..) => (*name).to_owned(),
        (_, 1, remainder) => format!("an octave and {}", INTERVAL_NAMES[remainder]),
        (_, octaves, 0) => format!("{octaves} octaves"),
        (_, octaves, remainder) => format!("{octaves} octaves and {}", INTERVAL_NAMES[remainder]),
    }
}

/// Returns the name of `voice`, or its spine number if another track has the same name.
pub fn format_voice_name(voice: &Voice) -> String {
    format_track_name(voice.get_piece().get_tracks(), voice.get_track())
}

/// [`format_voice_name`] for the track at `track_index`.
pub fn format_track_name(tracks: &[Track], track_index: usize) -> String {
    let name = tracks[track_index].format_label(track_index);
    if tracks.iter().enumerate().filter(|(index, track)| track.format_label(*index) == name).count()
        > 1
    {
        return format!("spine {}", track_index + 1);
    }
    match name.char_indices().nth(MAX_NAME_LENGTH) {
        Some((end, _)) => format!("{}…", &name[..end]),
        None => name,
    }
}

pub fn capitalize_first(text: &str) -> String {
    let mut characters = text.chars();
    characters.next().into_iter().flat_map(char::to_uppercase).chain(characters).collect()
}

/// The bar number with any letter suffix: `8`, or `8a` in an ending.
pub fn format_bar_name(score: &Score, bar: &Bar) -> String {
    let opening_barline = score.get_record(bar.lines.start).and_then(Record::parse_barline);
    let letter = opening_barline.map_or("", |barline| barline.letter);
    format!("{}{letter}", bar.number)
}

/// A non-kern track, such as lyrics or dynamics, is named after the nearest `**kern` track to its left.
pub fn format_part_name(tracks: &[Track], track_index: usize) -> String {
    let track = &tracks[track_index];
    match Track::find_staff_index(tracks, track_index) {
        Some(staff_index) if staff_index != track_index => {
            format!(
                "{} ({})",
                tracks[staff_index].format_label(staff_index),
                track.header.trim_start_matches('*')
            )
        }
        _ => track.format_label(track_index),
    }
}

/// [`format_voice_name`] for the start of a title.
pub fn format_voice_title(voice: &Voice) -> String {
    capitalize_first(&format_voice_name(voice))
}
