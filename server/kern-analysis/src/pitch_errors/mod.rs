//! The notes of a score that may be encoding errors.

mod evidence;
mod surroundings;

use std::ops::Range;
use std::sync::Arc;

use content_hash::Digest;
use humdrum::Piece;
use melody_models::pitch_error::{
    PitchError, PitchErrorModel, Suspect, adjust_for_piece, select_errors,
};
use melody_models::score::{ScoreWindow, Side};
use melody_models::{CancellationCheck, Cancelled};
use rayon::prelude::*;

pub use self::evidence::{Evidence, find_evidence};
pub use self::surroundings::NoteSurroundings;
use crate::analysis::Analysis;
use crate::cache::Query;
use crate::score_windows::{LinkedPart, Part, ScoreQuery, compute_parts, compute_piece_digest};

/// A shorter piece has no suspects, since its notes are too few to be context for each other.
/// Grace notes do not count.
const MIN_NOTE_COUNT: usize = 8;

/// A note that may be wrong. Only those with [`PitchError::is_finding`] are reported unasked.
pub struct SuspectNote<'a> {
    pub piece: Piece<'a>,
    /// An index into [`Analysis::get_score_notes`].
    pub note_index: usize,
    pub error: PitchError,
}

struct SuspectQuery;

enum PieceErrorsQuery {}

impl Query for PieceErrorsQuery {
    /// The piece's digest.
    type Key<'a> = Digest;
    type Output = Vec<(usize, PitchError)>;
}

impl Analysis {
    /// The suspects of all pieces that pass `filter`, in score order. Does not load the pitch model.
    pub fn find_suspect_notes(
        &self,
        filter: fn(&PitchError) -> bool,
        check_cancellation: CancellationCheck,
    ) -> Result<Vec<SuspectNote<'_>>, Cancelled> {
        let pieces = Vec::from_iter(self.get_score().iter_pieces());
        let piece_errors =
            pieces.par_iter().map(|&piece| self.detect_piece_errors(piece, check_cancellation));
        let piece_errors = piece_errors.collect::<Result<Vec<_>, _>>()?;
        let suspects = pieces.into_iter().zip(&piece_errors).flat_map(|(piece, errors)| {
            let errors = errors.iter().filter(|(_, error)| filter(error)).cloned();
            errors.map(move |(note_index, error)| SuspectNote { piece, note_index, error })
        });
        Ok(suspects.collect())
    }

    /// The suspects among the notes of `piece` that begin on `lines`. It analyses the whole piece only if there are any.
    pub fn find_suspect_notes_in<'a>(
        &self,
        piece: Piece<'a>,
        lines: Range<usize>,
        check_cancellation: CancellationCheck,
    ) -> Result<Vec<SuspectNote<'a>>, Cancelled> {
        let indices = Vec::from_iter(self.get_score_notes(piece).iter_notes_in(lines));
        let (Some(&first), Some(&last)) = (indices.iter().min(), indices.iter().max()) else {
            return Ok(Vec::new());
        };
        if SuspectQuery.compute_range(self, piece, first..last + 1).iter().all(Option::is_none) {
            return Ok(Vec::new());
        }
        let errors = self.detect_piece_errors(piece, check_cancellation)?;
        let errors = errors.iter().filter(|(note_index, _)| indices.contains(note_index)).cloned();
        Ok(errors.map(|(note_index, error)| SuspectNote { piece, note_index, error }).collect())
    }

    fn detect_piece_errors(
        &self,
        piece: Piece,
        check_cancellation: CancellationCheck,
    ) -> Result<Arc<Vec<(usize, PitchError)>>, Cancelled> {
        self.get_cache().get_or_try_compute::<PieceErrorsQuery, _>(
            compute_piece_digest(piece),
            |cache| {
                let notes = self.get_score_notes(piece);
                if notes.get_notes().iter().filter(|note| note.duration.0 > 0).count()
                    < MIN_NOTE_COUNT
                {
                    return Ok(Vec::new());
                }
                let select_part_errors = |linked: &LinkedPart, part: &Part, suspects: Vec<_>| {
                    select_errors(&linked.score, part.window.get_output_offset(), &suspects)
                };
                let parts = compute_parts(
                    &SuspectQuery,
                    (self, cache),
                    piece,
                    select_part_errors,
                    check_cancellation,
                )?;
                let mut errors = Vec::from_iter(parts.iter().flat_map(|(window, errors)| {
                    errors
                        .iter()
                        .map(|(index, error)| (window.output_range.start + index, error.clone()))
                }));
                adjust_for_piece(notes.get_notes(), &mut errors);
                Ok(errors)
            },
        )
    }
}

impl ScoreQuery for SuspectQuery {
    type Id = SuspectQuery;
    type Item = Option<Suspect>;
    const SIDES: &[Side] = PitchErrorModel::SIDES;

    fn compute_window(&self, window: ScoreWindow) -> Vec<Option<Suspect>> {
        PitchErrorModel::get_bundled().find_suspects(window)
    }
}
