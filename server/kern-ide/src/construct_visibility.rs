//! Which voices show their constructs.

use bayes_transform::MAX_SEGMENT_LENGTH;
use humdrum::Voice;
use kern_analysis::Analysis;

use crate::settings::{HintMode, RepetitionSettings};

/// Maximum number of voices in a piece whose constructs a hover shows by default.
const MAX_VOICES_FOR_CONSTRUCTS: usize = 4;

/// By default, only a short solo melody has them.
pub fn has_construct_hints(
    analysis: &Analysis,
    settings: &RepetitionSettings,
    voice: &Voice,
) -> bool {
    match settings.hints {
        HintMode::Constructs => true,
        HintMode::Both => settings.level > 0 || is_small(analysis, voice, 1),
        HintMode::Repeats | HintMode::Off => false,
    }
}

/// In a long voice or a piece with many voices, constructs are shown only if the settings request them.
pub fn are_constructs_enabled(
    analysis: &Analysis,
    settings: &RepetitionSettings,
    voice: &Voice,
) -> bool {
    is_small(analysis, voice, MAX_VOICES_FOR_CONSTRUCTS)
        || settings.level > 0
        || settings.hints == HintMode::Constructs
}

fn is_small(analysis: &Analysis, voice: &Voice, max_voice_count: usize) -> bool {
    voice.get_notes().len() <= MAX_SEGMENT_LENGTH
        && analysis.get_voices_in(voice.get_piece().get_line_range()).len() <= max_voice_count
}
