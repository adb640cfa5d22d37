//! Which repeats of one voice are marked. In a score, most would restate a passage or an accompaniment figure.

use std::ops::Range;

use humdrum::Voice;
use melody_search::Repeat;

use super::piece_form::Form;
use crate::repetition::VoiceRepeats;

/// In a score, a shorter repeat is marked only as part of a figure, or as an imitation.
const MIN_REPEAT_BARS: usize = 4;
const MIN_IMITATION_BARS: usize = 2;
/// A run of fewer repeats is not a figure.
const MIN_FIGURE_REPEATS: usize = 3;
/// Bounds the search in music without barlines.
const MAX_GAP_NOTES: usize = 32;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum RepeatMark {
    Repeat(Repeat),
    /// The notes of a run of short repeats, with at most one barline between one and the next.
    Figure(Range<usize>),
}

impl Form<'_> {
    /// The marks that overlap `notes` of the voice that `repeats` was queried for, in order.
    pub fn find_repeat_marks(
        &self,
        repeats: &VoiceRepeats,
        notes: Range<usize>,
    ) -> Vec<RepeatMark> {
        let voice = &self.voices[repeats.voice_index];
        let (mut marks, mut figure_end) = (Vec::new(), 0);
        for repeat in repeats.find_overlapping(notes) {
            if repeat.copy.notes.start < figure_end || self.is_in_passage(voice, &repeat) {
                continue;
            }
            let min_bar_count = match is_imitation(&repeat) {
                _ if self.data.is_monophonic => 0,
                true => MIN_IMITATION_BARS,
                false => MIN_REPEAT_BARS,
            };
            if let Some(figure) = self.find_figure(repeats, &repeat) {
                figure_end = figure.end;
                marks.push(RepeatMark::Figure(figure));
            } else if count_downbeats(voice, &repeat.copy.notes) >= min_bar_count {
                marks.push(RepeatMark::Repeat(repeat));
            }
        }
        marks
    }

    /// The run that `repeat` belongs to. An accompaniment may vary its figure, and a melody may not.
    fn find_figure(&self, repeats: &VoiceRepeats, repeat: &Repeat) -> Option<Range<usize>> {
        let (voice, is_melodic) =
            (&self.voices[repeats.voice_index], self.is_melodic(repeats.voice_index));
        let is_member = |other: &Repeat| {
            count_downbeats(voice, &other.copy.notes) < MIN_REPEAT_BARS
                && (!is_melodic || other.is_exact && other.source == repeat.source)
                && !is_imitation(other)
                && !self.is_in_passage(voice, other)
        };
        // The two apply the same condition to a gap, so that each member finds the same run.
        let find_next = |index: usize| {
            let next = repeats.find_overlapping(index..index + MAX_GAP_NOTES).into_iter().next()?;
            (count_downbeats(voice, &(index..next.copy.notes.start + 1)) < 2).then_some(next)
        };
        let find_previous = |index: usize| {
            let previous =
                repeats.find_overlapping(index.saturating_sub(MAX_GAP_NOTES)..index).pop()?;
            (count_downbeats(voice, &(previous.copy.notes.end..index + 1)) < 2).then_some(previous)
        };
        let (mut run, mut repeat_count) =
            (Some(repeat).filter(|repeat| is_member(repeat))?.copy.notes.clone(), 1);
        while let Some(previous) = find_previous(run.start).filter(is_member) {
            (run.start, repeat_count) = (previous.copy.notes.start, repeat_count + 1);
        }
        while let Some(next) = find_next(run.end).filter(is_member) {
            (run.end, repeat_count) = (next.copy.notes.end, repeat_count + 1);
        }
        (repeat_count >= MIN_FIGURE_REPEATS).then_some(run)
    }

    /// Whether all voices repeat at the middle of `repeat`.
    fn is_in_passage(&self, voice: &Voice, repeat: &Repeat) -> bool {
        let line = voice.get_line(repeat.copy.notes.start.midpoint(repeat.copy.notes.end - 1));
        !self.find_passages_in(line..line + 1).is_empty()
    }
}

fn count_downbeats(voice: &Voice, notes: &Range<usize>) -> usize {
    voice.get_notes()[notes.clone()].iter().filter(|note| note.downbeat_count > 0).count()
}

fn is_imitation(repeat: &Repeat) -> bool {
    repeat.source.voice_index != repeat.copy.voice_index
}
