//! Segments a voice into phrases, by its braces where present and by predicted boundaries elsewhere.

use std::ops::Range;

use humdrum::{Time, Voice};
use melody_models::boundary::has_phrase_fermatas;

use super::boundaries::VoiceBoundaries;
use super::start_selection::{BAR_STEPS, Candidate};

/// The phrase model was fitted on songs, and would divide an instrumental part at every motif.
const MIN_INSTRUMENTAL_STEPS: i64 = 7 * BAR_STEPS / 4;
/// A section start replaces a predicted phrase start that is nearer than this.
const SECTION_RADIUS: i64 = BAR_STEPS;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Phrase {
    /// Never empty.
    pub notes: Range<usize>,
    /// Whether the phrase is marked with braces in the source.
    pub is_marked: bool,
}

/// Whether `voice` has lyrics or a hymn's fermatas, so that its predicted phrases are reliable within a score.
pub(super) fn is_vocal(voice: &Voice) -> bool {
    voice.has_lyrics() || has_phrase_fermatas(voice.get_notes())
}

/// For each note, whether a phrase starts there once every section starts one.
pub(super) fn nest_in_sections(
    voice: &Voice,
    VoiceBoundaries { boundaries, positions }: &VoiceBoundaries,
    section_onsets: &[Time],
    is_instrumental: bool,
) -> Vec<bool> {
    let radius = if is_instrumental { MIN_INSTRUMENTAL_STEPS } else { 0 };
    let required = iter_first_notes(voice, section_onsets).map(|index| Candidate {
        index,
        priority: 1.0,
        is_required: true,
        radius: if boundaries[index].starts_phrase() { radius } else { radius.max(SECTION_RADIUS) },
    });
    let predicted = boundaries.iter().enumerate().filter(|(_, boundary)| boundary.starts_phrase());
    let optional = predicted.map(|(index, boundary)| Candidate {
        index,
        priority: boundary.probability,
        is_required: false,
        radius,
    });
    positions.select_starts(required.chain(optional).collect())
}

/// As [`nest_in_sections`], but keeps each of `is_start`, as a rule-based predictor needs.
pub(super) fn add_section_starts(
    voice: &Voice,
    mut is_start: Vec<bool>,
    section_onsets: &[Time],
) -> Vec<bool> {
    iter_first_notes(voice, section_onsets).for_each(|index| is_start[index] = true);
    is_start
}

/// The first note of `voice`, and its first at or after each of `section_onsets`.
fn iter_first_notes(voice: &Voice, section_onsets: &[Time]) -> impl Iterator<Item = usize> {
    let indices = section_onsets.iter().map(|&onset| voice.count_notes_before(onset));
    indices.filter(|&index| index < voice.get_notes().len()).chain([0])
}

/// Every note belongs to exactly one phrase. `is_predicted_start` applies to the notes outside braces.
pub(super) fn segment_voice(voice: &Voice, mut is_predicted_start: Vec<bool>) -> Vec<Phrase> {
    let note_count = is_predicted_start.len();
    is_predicted_start.push(true);
    for phrase_index in 0..voice.get_marked_starts().len() {
        let Range { start, end } = get_marked_range(voice, phrase_index);
        is_predicted_start[start..end].fill(false);
        (is_predicted_start[start], is_predicted_start[end]) = (true, true);
    }
    let boundaries =
        Vec::from_iter((0..=note_count).filter(|&index| index == 0 || is_predicted_start[index]));
    let create_phrase = |&[start, end]: &[usize; 2]| Phrase {
        notes: start..end,
        is_marked: voice.get_marked_starts().binary_search(&start).is_ok(),
    };
    boundaries.array_windows().map(create_phrase).collect()
}

pub fn is_note_marked(voice: &Voice, note_index: usize) -> bool {
    let start_count = voice.get_marked_starts().partition_point(|&start| start <= note_index);
    start_count > 0 && get_marked_range(voice, start_count - 1).contains(&note_index)
}

/// Whether every note lies within braces.
pub fn is_fully_marked(voice: &Voice) -> bool {
    let mut marked_ranges = (0..voice.get_marked_starts().len())
        .map(|phrase_index| get_marked_range(voice, phrase_index));
    let covered_end =
        marked_ranges.try_fold(0, |end, next| (next.start == end).then_some(next.end));
    covered_end == Some(voice.get_notes().len())
}

/// The note range from a `{` to the last `}` before the next `{`. This flattens nested and elided phrases
/// into a sequence. An unclosed phrase extends to the next `{` or the end of the voice.
fn get_marked_range(voice: &Voice, phrase_index: usize) -> Range<usize> {
    let (starts, ends) = (voice.get_marked_starts(), voice.get_marked_ends());
    let next_start = starts.get(phrase_index + 1).copied().unwrap_or(voice.get_notes().len());
    let last_end = ends[..ends.partition_point(|&end| end < next_start)].last();
    starts[phrase_index]
        ..last_end.filter(|&&end| end >= starts[phrase_index]).map_or(next_start, |end| end + 1)
}
