//! The form of one piece: its sections, and the phrases of each voice within them.

use std::ops::Range;
use std::sync::Arc;

use content_hash::Digest;
use humdrum::{Piece, Voice, find_melodic_voices};
use melody_models::{CancellationCheck, Cancelled, ignore_cancellation};

use super::passages::PassageIndex;
use super::section_starts::{SlicePredictions, Snapping};
use super::sections::{Section, build_sections};
use super::segmentation::{self, Phrase};
use crate::analysis::Analysis;
use crate::cache::{Query, QueryCache};
use crate::score_windows::compute_piece_digest;

pub struct Form<'a> {
    pub(super) analysis: &'a Analysis,
    /// All voices of the piece. Never empty.
    pub voices: &'a [Voice],
    pub(super) data: Arc<FormData>,
}

/// Its lines are relative to the piece, so that it stays valid after an edit in another piece.
pub(super) struct FormData {
    /// The leading voice first.
    pub melodic_indices: Vec<usize>,
    pub is_monophonic: bool,
    sections: Vec<Section>,
    pub passages: PassageIndex,
}

enum FormQuery {}

impl Query for FormQuery {
    /// The piece's digest.
    type Key<'a> = Digest;
    type Output = FormData;
}

enum PhrasesQuery {}

impl Query for PhrasesQuery {
    /// The piece's digest, and the voice's track.
    type Key<'a> = (Digest, usize);
    type Output = Vec<Phrase>;
}

impl Analysis {
    /// The form of each piece with notes that overlaps `lines`.
    pub fn iter_forms<'a>(
        &'a self,
        lines: Range<usize>,
        check_cancellation: CancellationCheck<'a>,
    ) -> impl Iterator<Item = Result<Form<'a>, Cancelled>> {
        let pieces = self.get_voices_in(lines).chunk_by(Voice::is_in_same_piece);
        pieces.map(move |voices| self.compute_form(&voices[0], check_cancellation))
    }

    /// The form of the piece of `voice`.
    pub fn compute_form(
        &self,
        voice: &Voice,
        check_cancellation: CancellationCheck,
    ) -> Result<Form<'_>, Cancelled> {
        check_cancellation()?;
        let piece = voice.get_piece();
        let voices = self.get_voices_in(piece.get_line_range());
        let data = self
            .get_cache()
            .get_or_try_compute::<FormQuery, _>(compute_piece_digest(piece), |cache| {
                FormData::new((self, cache), voices, check_cancellation)
            })?;
        Ok(Form { analysis: self, voices, data })
    }

    /// As [`Analysis::compute_form`], for callers that cannot be cancelled.
    pub fn get_form(&self, voice: &Voice) -> Form<'_> {
        self.compute_form(voice, &ignore_cancellation).expect("the query is not cancelled")
    }

    /// The phrase that contains `note_index`.
    pub fn find_phrase(&self, voice: &Voice, note_index: usize) -> Phrase {
        let phrases = self.get_form(voice).segment_voice(voice, &ignore_cancellation);
        let phrases = phrases.expect("the query is not cancelled");
        phrases[phrases.partition_point(|phrase| phrase.notes.end <= note_index)].clone()
    }
}

impl<'a> Form<'a> {
    pub fn get_piece(&self) -> Piece<'a> {
        self.voices[0].get_piece()
    }

    /// The voice that carries the melody for most of the time.
    pub fn get_leading_voice(&self) -> &'a Voice {
        &self.voices[self.data.melodic_indices[0]]
    }

    /// Whether it has more than one section.
    pub fn is_divided(&self) -> bool {
        self.data.sections.len() > 1
    }

    pub fn get_section(&self, index: usize) -> Section {
        let (section, first_line) = (&self.data.sections[index], self.get_first_line());
        Section {
            lines: section.lines.start + first_line..section.lines.end + first_line,
            last_note_line: section.last_note_line + first_line,
            ..section.clone()
        }
    }

    pub fn iter_sections(&self) -> impl Iterator<Item = Section> {
        (0..self.data.sections.len()).map(|index| self.get_section(index))
    }

    /// The last section that starts at or before `line`, or else the first.
    pub fn find_section(&self, line: usize) -> Option<Section> {
        let first_line = self.get_first_line();
        let count =
            self.data.sections.partition_point(|section| section.lines.start + first_line <= line);
        (!self.data.sections.is_empty()).then(|| self.get_section(count.saturating_sub(1)))
    }

    /// All phrases of `voice`, which belongs to this piece.
    pub fn segment_voice(
        &self,
        voice: &Voice,
        check_cancellation: CancellationCheck,
    ) -> Result<Arc<Vec<Phrase>>, Cancelled> {
        let key = (compute_piece_digest(self.get_piece()), voice.get_track());
        self.analysis.get_cache().get_or_try_compute::<PhrasesQuery, _>(key, |_| {
            let boundaries = self.analysis.predict_voice_boundaries(voice, check_cancellation)?;
            let onsets = Vec::from_iter(self.data.sections.iter().map(|section| section.onset));
            let is_instrumental = !self.data.is_monophonic && !segmentation::is_vocal(voice);
            let starts = match self.analysis.get_models().phrase_predictor.get_model() {
                Some(_) => {
                    segmentation::nest_in_sections(voice, &boundaries, &onsets, is_instrumental)
                }
                None => segmentation::add_section_starts(voice, boundaries.list_starts(), &onsets),
            };
            Ok(segmentation::segment_voice(voice, starts))
        })
    }

    pub(super) fn get_first_line(&self) -> usize {
        self.get_piece().get_line_range().start
    }
}

impl FormData {
    fn new(
        (analysis, cache): (&Analysis, &QueryCache),
        voices: &[Voice],
        check_cancellation: CancellationCheck,
    ) -> Result<FormData, Cancelled> {
        let piece = voices[0].get_piece();
        let texture = piece.extract_texture();
        let (melodic_indices, is_monophonic) =
            (find_melodic_voices(voices, &texture), texture.is_monophonic());
        let melody = &voices[melodic_indices[0]];
        let mut predictions =
            SlicePredictions::new((analysis, cache), &texture, melody, check_cancellation)?;

        // In instrumental scores the sections decide, and the phrases follow them.
        let is_vocal_score = !is_monophonic && segmentation::is_vocal(melody);
        let is_learned = analysis.get_models().phrase_predictor.get_model().is_some();
        let predicted_snapping = match is_monophonic {
            true => Some(if is_learned { Snapping::Weak } else { Snapping::Strict }),
            false => is_vocal_score.then_some(Snapping::Strict),
        };
        if predicted_snapping.is_some() || !melody.get_marked_starts().is_empty() {
            let phrases = segment_by_predictor(analysis, melody, check_cancellation)?;
            let snapped_phrases = phrases.iter().filter_map(|phrase| {
                Some((
                    phrase,
                    if phrase.is_marked { Snapping::Strict } else { predicted_snapping? },
                ))
            });
            predictions.snap_to_phrases(melody, snapped_phrases);
            if is_vocal_score {
                let boundaries = analysis.predict_voice_boundaries(melody, check_cancellation)?;
                predictions.require_several_phrases(&boundaries.positions.times, &phrases);
            }
        }
        let sections = build_sections(analysis.get_score(), &texture, melody, &predictions);
        let passages = match is_monophonic {
            true => PassageIndex::default(),
            false => PassageIndex::new(&texture, piece.get_line_range().start),
        };
        Ok(FormData { melodic_indices, is_monophonic, sections, passages })
    }
}

/// The phrases of `voice`, regardless of the sections.
fn segment_by_predictor(
    analysis: &Analysis,
    voice: &Voice,
    check_cancellation: CancellationCheck,
) -> Result<Vec<Phrase>, Cancelled> {
    let result = analysis.predict_voice_boundaries(voice, check_cancellation)?;
    Ok(segmentation::segment_voice(voice, result.list_starts()))
}
