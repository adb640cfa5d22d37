//! Classifies signifiers by how they are handled when the rhythm of their note changes.

use humdrum::{SignifierKind, Signifiers};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum SignifierRole {
    /// Begins a phrase, slur or glissando.
    Opening,
    /// Ends one, or belongs to the end of the note as a fermata does.
    Closing,
    /// Articulations, ornaments and user-defined signifiers.
    Attack,
    /// Duration, pitch, ties, beams and stems, which are generated for each new note.
    Regenerated,
}

pub(super) fn get_role(kind: SignifierKind) -> SignifierRole {
    use SignifierKind::*;
    match kind {
        PhraseStart | SlurStart | GlissandoStart => SignifierRole::Opening,
        PhraseEnd | SlurEnd | GlissandoEnd | Fermata | Breath => SignifierRole::Closing,
        Duration | Dot | Pitch | Accidental | Stem | StaffChange => SignifierRole::Regenerated,
        _ if kind.is_tie() || kind.is_beam() => SignifierRole::Regenerated,
        _ => SignifierRole::Attack,
    }
}

/// Whether `closing` ends the slur or glissando that `opening` starts. Phrases are excluded, since a
/// one-note phrase is valid.
pub(super) fn closes_span(closing: &str, opening: &str) -> bool {
    use SignifierKind::*;
    Signifiers::new(opening).zip(Signifiers::new(closing)).any(|(start, end)| {
        start.get_prefix(opening) == end.get_prefix(closing)
            && matches!(
                (start.kind, end.kind),
                (SlurStart, SlurEnd) | (GlissandoStart, GlissandoEnd)
            )
    })
}
