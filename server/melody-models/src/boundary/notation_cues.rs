//! Notation that is evidence for or against a boundary. Few labeled corpora contain it, so the weights are
//! initialized by hand, and training learns an offset for the cues that occur.

use humdrum::{MelodyNote, MelodyNoteFlags};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NotationCue {
    Fermata,
    /// No fermata, in a window whose phrases end with fermatas.
    NoFermata,
    Breath,
    Punctuation,
    Section,
    MidWord,
    /// The note continues the previous syllable.
    Melisma,
    Slurred,
}

impl NotationCue {
    pub const ALL: [NotationCue; 8] = [
        NotationCue::Fermata,
        NotationCue::NoFermata,
        NotationCue::Breath,
        NotationCue::Punctuation,
        NotationCue::Section,
        NotationCue::MidWord,
        NotationCue::Melisma,
        NotationCue::Slurred,
    ];

    /// In log odds.
    pub fn get_initial_weight(self) -> f32 {
        match self {
            NotationCue::Fermata => 12.0,
            NotationCue::NoFermata => -2.0,
            NotationCue::Breath => 6.0,
            NotationCue::Punctuation => 2.0,
            NotationCue::Section => 2.0,
            NotationCue::MidWord => -5.0,
            NotationCue::Melisma => -3.0,
            NotationCue::Slurred => -2.0,
        }
    }
}

/// Whether fermatas are frequent enough in `notes` to mark the phrase ends, as in a hymn tune.
pub fn has_phrase_fermatas(notes: &[MelodyNote]) -> bool {
    const MAX_NOTES_PER_FERMATA: usize = 24;
    let fermata_count =
        notes.iter().filter(|note| note.flags.contains(MelodyNoteFlags::FERMATA)).count();
    fermata_count >= 2 && fermata_count * MAX_NOTES_PER_FERMATA >= notes.len()
}

/// Returns `(note_index, cue)` for each cue between a note and its predecessor, sorted by index.
pub fn find_cues(notes: &[MelodyNote]) -> Vec<(usize, NotationCue)> {
    const MAX_MELISMA_LENGTH: usize = 12;
    let uses_fermatas = has_phrase_fermatas(notes);
    let mut cues = Vec::new();
    let mut syllable_index: Option<usize> = None;
    let mut is_slurred = false;
    for index in 1..notes.len() {
        let (previous_flags, current_flags) = (notes[index - 1].flags, notes[index].flags);
        if previous_flags.contains(MelodyNoteFlags::SYLLABLE) {
            syllable_index = Some(index - 1);
        }
        is_slurred = previous_flags.contains(MelodyNoteFlags::SLUR_START)
            || is_slurred && !previous_flags.contains(MelodyNoteFlags::SLUR_END);
        let is_contiguous = notes[index].rest_before.0 == 0;
        is_slurred &= is_contiguous;
        let active_syllable = syllable_index.filter(|&start| index - start <= MAX_MELISMA_LENGTH);
        let is_punctuated = syllable_index.is_some_and(|note_index| {
            notes[note_index].flags.contains(MelodyNoteFlags::PUNCTUATION)
        });
        let is_present = |cue: &NotationCue| match cue {
            NotationCue::Fermata => previous_flags.contains(MelodyNoteFlags::FERMATA),
            NotationCue::NoFermata => {
                uses_fermatas && is_contiguous && !previous_flags.contains(MelodyNoteFlags::FERMATA)
            }
            NotationCue::Breath => previous_flags.contains(MelodyNoteFlags::BREATH),
            NotationCue::Punctuation => {
                is_punctuated && current_flags.contains(MelodyNoteFlags::SYLLABLE)
            }
            NotationCue::Section => current_flags.contains(MelodyNoteFlags::SECTION_START),
            NotationCue::MidWord => current_flags.contains(MelodyNoteFlags::MID_WORD),
            NotationCue::Melisma => {
                active_syllable.is_some()
                    && is_contiguous
                    && !current_flags.contains(MelodyNoteFlags::SYLLABLE)
            }
            NotationCue::Slurred => is_slurred,
        };
        cues.extend(NotationCue::ALL.into_iter().filter(is_present).map(|cue| (index, cue)));
    }
    cues
}
