//! The model file format.
//!
//! Layout: the 8 bytes `KERNMODL`, the format version and a CRC-32 of the rest (each a
//! little-endian `u32`), then the [`Provenance`] and the parameters in postcard encoding.
//! The version is that of the parameters, and each model kind counts its own.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

const MAGIC: &[u8; 8] = b"KERNMODL";

/// A model's serialisable parameters.
pub trait Parameters: Serialize + DeserializeOwned {
    /// Whether every size, index and number is valid, so that using the model cannot panic.
    fn is_valid(&self) -> bool;

    /// Decodes `bytes`, which are in `format_version`: at least 1, and at most the kind's current version.
    /// A kind above version 1 overrides this, to decode each older layout and migrate it to `Self`.
    fn decode_version(_format_version: u32, bytes: &[u8]) -> postcard::Result<Self> {
        postcard::from_bytes(bytes)
    }
}

/// Metadata about a model's kind and training data.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Provenance {
    /// The model's name on the command line, such as `gilbert2`.
    pub model: String,
    /// The names of the files or directories that it was fitted on.
    pub corpus: String,
    pub melody_count: u64,
    pub note_count: u64,
    /// The version of kern-lsp that fitted it.
    pub fitted_by: String,
}

/// A model file with a validated header and checksum, whose parameters are not yet decoded.
pub(crate) struct ModelFile<'a> {
    format_version: u32,
    pub provenance: Provenance,
    parameters: &'a [u8],
}

#[derive(Debug, thiserror::Error)]
pub enum ModelFileError {
    #[error("this is not a kern-lsp model file; make one with `kern-lsp fit`")]
    BadMagic,
    #[error(
        "the model file has format {version}, and this kern-lsp reads up to format {max_version}; update kern-lsp"
    )]
    UnsupportedVersion { version: u32, max_version: u32 },
    #[error("the model file is damaged or truncated; restore it or fit the model again")]
    Corrupt,
    #[error("the file holds a {0:?} model, which cannot be used here")]
    OtherKind(String),
}

impl Provenance {
    pub(crate) fn new(
        model: &str,
        corpus: &str,
        melody_count: usize,
        note_count: usize,
    ) -> Provenance {
        Provenance {
            model: model.to_owned(),
            corpus: corpus.to_owned(),
            melody_count: melody_count as u64,
            note_count: note_count as u64,
            fitted_by: env!("CARGO_PKG_VERSION").to_owned(),
        }
    }
}

impl<'a> ModelFile<'a> {
    pub fn from_bytes(bytes: &'a [u8]) -> Result<ModelFile<'a>, ModelFileError> {
        let (format_version, remaining_bytes) = take_format_version(bytes)?;
        let (checksum, body) = take_u32(remaining_bytes)?;
        if format_version == 0 || checksum != crc32fast::hash(body) {
            return Err(ModelFileError::Corrupt);
        }
        let (provenance, parameters) =
            postcard::take_from_bytes(body).map_err(|_| ModelFileError::Corrupt)?;
        Ok(ModelFile { format_version, provenance, parameters })
    }

    pub fn decode_parameters<P: Parameters>(&self) -> Result<P, ModelFileError> {
        P::decode_version(self.format_version, self.parameters)
            .ok()
            .filter(P::is_valid)
            .ok_or(ModelFileError::Corrupt)
    }
}

pub(crate) fn encode_model(
    format_version: u32,
    provenance: &Provenance,
    parameters: &impl Parameters,
) -> Vec<u8> {
    let body = postcard::to_stdvec(&(provenance, parameters)).expect("parameters are plain data");
    let checksum = crc32fast::hash(&body);
    [MAGIC.as_slice(), &format_version.to_le_bytes(), &checksum.to_le_bytes(), &body].concat()
}

/// Returns the format version without validating the bytes after it.
pub(crate) fn read_format_version(bytes: &[u8]) -> Result<u32, ModelFileError> {
    Ok(take_format_version(bytes)?.0)
}

fn take_format_version(bytes: &[u8]) -> Result<(u32, &[u8]), ModelFileError> {
    if MAGIC.starts_with(bytes) {
        return Err(ModelFileError::Corrupt);
    }
    take_u32(bytes.strip_prefix(MAGIC).ok_or(ModelFileError::BadMagic)?)
}

fn take_u32(bytes: &[u8]) -> Result<(u32, &[u8]), ModelFileError> {
    let (number, remaining_bytes) = bytes.split_first_chunk().ok_or(ModelFileError::Corrupt)?;
    Ok((u32::from_le_bytes(*number), remaining_bytes))
}
