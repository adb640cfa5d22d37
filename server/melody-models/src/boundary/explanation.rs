//! Human-readable cues that explain a boundary, ranked by their precision in the training corpus.

use humdrum::MelodyNote;

use super::fit::TrainingExample;
use super::notation_cues::{self, NotationCue};
use super::self_similarity::SelfSimilarity;
use super::timing::TimedNotes;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BoundaryCue {
    Fermata,
    Breath,
    Punctuation,
    Section,
    Rest,
    LongNote,
    OpeningReturns,
    RepeatStarts,
    RepeatEnds,
    SameLength,
    SameBarPosition,
    Cadence,
    Leap,
}

/// A bit set of `BoundaryCue`s.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct BoundaryCueSet(u16);

/// For each cue, the fraction of the notes with that cue that start a phrase.
pub type CuePrecisions = [f32; BoundaryCue::ALL.len()];

impl BoundaryCue {
    pub const ALL: [BoundaryCue; 13] = [
        BoundaryCue::Fermata,
        BoundaryCue::Breath,
        BoundaryCue::Punctuation,
        BoundaryCue::Section,
        BoundaryCue::Rest,
        BoundaryCue::LongNote,
        BoundaryCue::OpeningReturns,
        BoundaryCue::RepeatStarts,
        BoundaryCue::RepeatEnds,
        BoundaryCue::SameLength,
        BoundaryCue::SameBarPosition,
        BoundaryCue::Cadence,
        BoundaryCue::Leap,
    ];

    pub fn get_description(self) -> &'static str {
        match self {
            BoundaryCue::Fermata => "it follows a fermata",
            BoundaryCue::Breath => "it follows a breath mark",
            BoundaryCue::Punctuation => "it follows punctuation in the lyrics",
            BoundaryCue::Section => "a new section starts",
            BoundaryCue::Rest => "it follows a rest",
            BoundaryCue::LongNote => "it follows a long note",
            BoundaryCue::OpeningReturns => "the opening returns",
            BoundaryCue::RepeatStarts => "a repeated passage starts",
            BoundaryCue::RepeatEnds => "a repeated passage has just ended",
            BoundaryCue::SameLength => "the phrase before is as long as its neighbour",
            BoundaryCue::SameBarPosition => "it starts on the same beat as the phrase before",
            BoundaryCue::Cadence => "the melody has just come to rest on the tonic or dominant",
            BoundaryCue::Leap => "the melody leaps",
        }
    }
}

impl BoundaryCueSet {
    /// Returns the cues in descending order of precision.
    pub(super) fn sort_by_precision(self, precisions: &CuePrecisions) -> Vec<BoundaryCue> {
        let mut cues: Vec<BoundaryCue> =
            BoundaryCue::ALL.into_iter().filter(|&cue| self.has_cue(cue)).collect();
        cues.sort_by(|&a, &b| precisions[b as usize].total_cmp(&precisions[a as usize]));
        cues
    }

    fn has_cue(self, cue: BoundaryCue) -> bool {
        self.0 & 1 << cue as u16 != 0
    }
}

/// Returns the cues at `note_index`, which must be positive. `starts` holds the phrase start indices, ascending.
pub fn find_boundary_cues(
    timed_notes: &TimedNotes<'_>,
    similarity: Option<&SelfSimilarity>,
    notation_cues: &[(usize, NotationCue)],
    starts: &[usize],
    note_index: usize,
) -> BoundaryCueSet {
    const MIN_REPEAT_LENGTH: u8 = 5;
    let (previous_note, current_note) =
        (&timed_notes.notes[note_index - 1], &timed_notes.notes[note_index]);
    let notation_cues =
        &notation_cues[notation_cues.partition_point(|&(cue_index, _)| cue_index < note_index)..];
    let has_notation_cue = |notation_cue: NotationCue| {
        notation_cues
            .iter()
            .take_while(|entry| entry.0 == note_index)
            .any(|entry| entry.1 == notation_cue)
    };
    let match_lengths = similarity
        .map(|similarity| similarity.exact.find_max_lengths(note_index))
        .unwrap_or_default();
    let opening_match_length = similarity
        .filter(|_| timed_notes.is_voice_start)
        .map_or(0, |similarity| similarity.exact.get_forward_row(note_index)[0]);
    let earlier_starts = &starts[..starts.partition_point(|&start| start < note_index)];
    let next_start = starts[earlier_starts.len()..].iter().find(|&&start| start > note_index);
    let compute_duration =
        |from: usize, to: usize| timed_notes.onsets[to] - timed_notes.onsets[from];
    let previous_log_duration =
        timed_notes.compute_relative_log_duration(previous_note.duration.0.into());
    let is_present = |cue: &BoundaryCue| match cue {
        BoundaryCue::Fermata => has_notation_cue(NotationCue::Fermata),
        BoundaryCue::Breath => has_notation_cue(NotationCue::Breath),
        BoundaryCue::Punctuation => has_notation_cue(NotationCue::Punctuation),
        BoundaryCue::Section => has_notation_cue(NotationCue::Section),
        BoundaryCue::Rest => current_note.rest_before.0 > 0,
        BoundaryCue::LongNote => {
            previous_log_duration >= 0.8 && previous_note.duration > current_note.duration
        }
        BoundaryCue::OpeningReturns => opening_match_length >= MIN_REPEAT_LENGTH - 1,
        BoundaryCue::RepeatStarts => {
            match_lengths.starting >= MIN_REPEAT_LENGTH
                && opening_match_length < MIN_REPEAT_LENGTH - 1
        }
        BoundaryCue::RepeatEnds => match_lengths.ending >= MIN_REPEAT_LENGTH,
        BoundaryCue::SameLength => earlier_starts.last().is_some_and(|&last_start| {
            let previous_duration =
                earlier_starts.iter().nth_back(1).map(|&start| compute_duration(start, last_start));
            [
                previous_duration,
                next_start.map(|&next_start| compute_duration(note_index, next_start)),
            ]
            .contains(&Some(compute_duration(last_start, note_index)))
        }),
        BoundaryCue::SameBarPosition => {
            timed_notes.get_bar_position(note_index).is_some_and(|position| {
                earlier_starts.last().is_some_and(|&last_start| {
                    timed_notes.get_bar_position(last_start) == Some(position)
                })
            })
        }
        BoundaryCue::Cadence => previous_log_duration > 0.3 && is_tonic_or_dominant(previous_note),
        BoundaryCue::Leap => {
            previous_note.pitch.compute_interval_to(current_note.pitch).semitones.abs() >= 7
        }
    };
    BoundaryCueSet(BoundaryCue::ALL.into_iter().filter(is_present).map(|cue| 1 << cue as u16).sum())
}

/// Returns the prior precisions, which rank explicit notation highest.
pub fn get_prior_precisions() -> CuePrecisions {
    BoundaryCue::ALL.map(|cue| match cue {
        BoundaryCue::Fermata | BoundaryCue::Breath => 0.99,
        BoundaryCue::Punctuation | BoundaryCue::Section => 0.8,
        _ => 0.3,
    })
}

/// Estimates each cue's precision on `examples`, smoothed towards `prior` with `PRIOR_WEIGHT` pseudo-counts.
pub fn estimate_precisions(examples: &[TrainingExample], prior: &CuePrecisions) -> CuePrecisions {
    const PRIOR_WEIGHT: f32 = 50.0;
    let mut counts = prior.map(|precision| (precision * PRIOR_WEIGHT, PRIOR_WEIGHT));
    for TrainingExample { melody, is_voice_start } in examples {
        let timed_notes = TimedNotes::new(&melody.notes, *is_voice_start);
        let (similarity, notation_cues) =
            (SelfSimilarity::from_notes(&timed_notes), notation_cues::find_cues(&melody.notes));
        let starts: Vec<usize> =
            (0..timed_notes.len()).filter(|&note_index| melody.starts[note_index]).collect();
        for (note_index, &is_start) in melody.starts.iter().enumerate().skip(1) {
            let cues = find_boundary_cues(
                &timed_notes,
                Some(&similarity),
                &notation_cues,
                &starts,
                note_index,
            );
            for cue in BoundaryCue::ALL.into_iter().filter(|&cue| cues.has_cue(cue)) {
                counts[cue as usize].0 += f32::from(is_start);
                counts[cue as usize].1 += 1.0;
            }
        }
    }
    counts.map(|(boundary_count, note_count)| boundary_count / note_count)
}

fn is_tonic_or_dominant(note: &MelodyNote) -> bool {
    let degree =
        note.key.map(|key| key.tonic.compute_interval_to(note.pitch).semitones.rem_euclid(12));
    matches!(degree, Some(0 | 7))
}
