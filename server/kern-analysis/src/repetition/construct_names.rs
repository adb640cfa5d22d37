//! Lists the constructs of files under the qualified names that schemas use.

use std::fmt;
use std::str::FromStr;

use bayes_transform::{ConstructId, SegmentedTransform, SequenceTooLongError, TransformOptions};
use humdrum::Score;
use melody_models::{Cancelled, ProgressCallback};
use rustc_hash::FxHashSet;

use super::symbols::{SymbolEncoding, format_preview};

/// `czech27$3`, or `chor001:2$3` for a construct of a file's second voice.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ConstructName {
    /// The file stem, as returned by [`ConstructName::sanitize_stem`].
    pub tune: String,
    /// An index into the file's voices.
    pub voice_index: usize,
    /// The ID in the voice's unsegmented transform of durations and pitches.
    pub id: ConstructId,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ListedConstruct {
    pub name: ConstructName,
    /// An index into the `files` argument of [`list_constructs`].
    pub file_index: usize,
    pub level: usize,
    /// The notes of its first use, as kern.
    pub notes: String,
}

/// Displays as a message for the user.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ConstructError {
    #[error("“{0}” is not a construct name such as tune$3.")]
    InvalidName(String),
    #[error("Two of the files are named {0}. Choose one of them.")]
    DuplicateTune(String),
    #[error("{0}. Choose fewer files.")]
    TooManyNotes(SequenceTooLongError),
    #[error(transparent)]
    Cancelled(#[from] Cancelled),
}

/// Lists the constructs of `files`, which are `(stem, score)` pairs, ordered by file, voice and construct ID.
pub fn list_constructs(
    files: &[(String, Score)],
    progress: ProgressCallback,
) -> Result<Vec<ListedConstruct>, ConstructError> {
    let voices: Vec<_> = files.iter().map(|(_, score)| score.extract_voices()).collect();
    let total_notes: usize = voices.iter().flatten().map(|voice| voice.get_notes().len()).sum();
    SequenceTooLongError::check_length(total_notes).map_err(ConstructError::TooManyNotes)?;
    let (mut constructs, mut tune_names, mut processed_notes) =
        (Vec::new(), FxHashSet::default(), 0);
    for (file_index, ((stem, _), voices)) in files.iter().zip(&voices).enumerate() {
        let tune = ConstructName::sanitize_stem(stem);
        if !tune_names.insert(tune.clone()) {
            return Err(ConstructError::DuplicateTune(tune));
        }
        for (voice_index, voice) in voices.iter().enumerate() {
            progress(processed_notes as f32 / total_notes as f32)?;
            processed_notes += voice.get_notes().len();
            let symbols = SymbolEncoding::Note.encode_notes(voice.get_notes());
            let transform =
                SegmentedTransform::new(&symbols, TransformOptions::default()).to_transform();
            constructs.extend(transform.iter_first_uses().map(|(id, node)| ListedConstruct {
                name: ConstructName { tune: tune.clone(), voice_index, id },
                file_index,
                level: transform.get_construct(id).level,
                notes: format_preview(&symbols[node.span.clone()]),
            }));
        }
    }
    Ok(constructs)
}

impl ConstructName {
    /// Replaces whitespace and the separators of schemas and construct names with `_`.
    pub fn sanitize_stem(file_stem: &str) -> String {
        file_stem.replace(|c: char| c.is_whitespace() || matches!(c, '$' | ':' | ','), "_")
    }
}

impl fmt::Display for ConstructName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.voice_index {
            0 => write!(f, "{}{}", self.tune, self.id),
            voice_index => write!(f, "{}:{}{}", self.tune, voice_index + 1, self.id),
        }
    }
}

/// A bare `$3` has an empty `tune`.
impl FromStr for ConstructName {
    type Err = ConstructError;

    fn from_str(text: &str) -> Result<ConstructName, ConstructError> {
        let parsed = text.rsplit_once('$').and_then(|(source, id)| {
            let (tune, voice_number) = source.split_once(':').unwrap_or((source, "1"));
            let voice_index = voice_number.parse::<usize>().ok()?.checked_sub(1)?;
            Some(ConstructName {
                tune: tune.to_owned(),
                voice_index,
                id: ConstructId(id.parse().ok()?),
            })
        });
        parsed.ok_or_else(|| ConstructError::InvalidName(text.to_owned()))
    }
}
