//! Finding, reading and writing kern files.

use std::ffi::OsStr;
use std::fs::{File, Metadata};
use std::io::{self, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};

use encoding_rs::{Encoding, UTF_8, WINDOWS_1252};
use humdrum::limits::MAX_BYTES;
use walkdir::WalkDir;

pub const EXTENSIONS: [&str; 4] = ["krn", "kern", "hmd", "hum"];

/// The failures that this module adds to those of the operating system. Each is returned inside an [`io::Error`].
#[derive(Debug, thiserror::Error)]
pub enum FileError {
    #[error("the file is larger than the limit of {} MB", MAX_BYTES >> 20)]
    TooLarge,
    #[error("its encoding cannot be preserved; save it as UTF-8")]
    LossyEncoding,
    #[error("the file is read-only")]
    ReadOnly,
}

/// Returns the non-hidden kern files under `path`, recursively and sorted, or `path` itself if it is not a directory.
///
/// Symbolic links are followed. A subdirectory that cannot be listed is returned among the files,
/// so that reading it reports the cause.
pub fn find_kern_files(path: &Path) -> io::Result<Vec<PathBuf>> {
    if !path.is_dir() {
        return Ok(vec![path.to_owned()]);
    }
    let is_kern = |path: &Path| {
        let extension = path.extension().unwrap_or_default();
        EXTENSIONS.iter().any(|kern_extension| extension.eq_ignore_ascii_case(kern_extension))
    };
    let mut files = Vec::new();
    let walker = WalkDir::new(path).follow_links(true).sort_by_file_name().into_iter();
    let is_hidden = |name: &OsStr| name.as_encoded_bytes().starts_with(b".");
    for entry in walker.filter_entry(|entry| entry.depth() == 0 || !is_hidden(entry.file_name())) {
        match entry {
            Ok(entry) if entry.file_type().is_file() && is_kern(entry.path()) => {
                files.push(entry.into_path());
            }
            Ok(_) => {}
            // The files in a symbolic link cycle are already listed.
            Err(error) if error.loop_ancestor().is_some() => {}
            Err(error) => {
                let Some(error_path) = error.path() else { return Err(error.into()) };
                let is_dangling =
                    error.io_error().is_some_and(|io_error| io_error.kind() == ErrorKind::NotFound);
                let is_relevant = !is_dangling || is_kern(error_path);
                if is_relevant
                    && (error.depth() == 0 || !error_path.file_name().is_some_and(is_hidden))
                {
                    files.push(error_path.to_owned());
                }
            }
        }
    }
    Ok(files)
}

pub fn read_text(path: &Path) -> io::Result<String> {
    Ok(decode_text(&read_bytes(path)?))
}

pub fn decode_text(bytes: &[u8]) -> String {
    select_encoding(bytes).decode(bytes).0.into_owned()
}

/// Kern files that are not UTF-8 are Latin-1, and Windows-1252 maps each of their bytes reversibly.
fn select_encoding(bytes: &[u8]) -> &'static Encoding {
    if str::from_utf8(bytes).is_ok() { UTF_8 } else { WINDOWS_1252 }
}

pub fn is_stdin(path: &Path) -> bool {
    path == Path::new("-")
}

/// Reads `path`, or standard input for `-`. Fails if the input exceeds `MAX_BYTES`.
pub fn read_bytes(path: &Path) -> io::Result<Vec<u8>> {
    let source: Box<dyn Read> =
        if is_stdin(path) { Box::new(io::stdin()) } else { Box::new(File::open(path)?) };
    let mut bytes = Vec::with_capacity(8 << 10);
    source.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    if bytes.len() > MAX_BYTES {
        return Err(io::Error::new(ErrorKind::FileTooLarge, FileError::TooLarge));
    }
    Ok(bytes)
}

/// The result of [`decode_text`] with its encoding, so that edited text can be written in the same encoding.
pub struct LosslessText {
    pub text: String,
    encoding: &'static Encoding,
    has_byte_order_mark: bool,
}

impl LosslessText {
    /// Fails if decoding and encoding `bytes` does not round-trip.
    pub fn new(bytes: &[u8]) -> io::Result<LosslessText> {
        let (text, encoding, _) = select_encoding(bytes).decode(bytes);
        let has_byte_order_mark = Encoding::for_bom(bytes).is_some();
        let decoded = LosslessText { text: text.into_owned(), encoding, has_byte_order_mark };
        if decoded.encode_text(&decoded.text) != bytes {
            return Err(io::Error::other(FileError::LossyEncoding));
        }
        Ok(decoded)
    }

    /// Encodes `edited_text` with the original encoding and byte-order mark.
    pub fn encode_text(&self, edited_text: &str) -> Vec<u8> {
        let byte_order_mark = if self.has_byte_order_mark { "\u{feff}" } else { "" };
        [byte_order_mark.as_bytes(), &self.encoding.encode(edited_text).0].concat()
    }
}

/// What to do when the file to be written exists.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OverwritePolicy {
    Refuse,
    Replace,
}

impl OverwritePolicy {
    pub fn from_overwrite_flag(should_overwrite: bool) -> OverwritePolicy {
        if should_overwrite { OverwritePolicy::Replace } else { OverwritePolicy::Refuse }
    }
}

/// Writes `bytes` through a temporary file, or in place if a rename would lose the owner or hard links.
/// An existing file keeps its mode, owner and links. Fails if it is read-only.
pub fn write_atomically(
    path: &Path,
    bytes: &[u8],
    overwrite_policy: OverwritePolicy,
) -> io::Result<()> {
    // Replacing a symbolic link's target keeps the link.
    let path = path.canonicalize().or_else(|_| std::path::absolute(path))?;
    let directory = path.parent().unwrap_or(&path);
    let target_metadata =
        path.metadata().ok().filter(|_| overwrite_policy == OverwritePolicy::Replace);
    if target_metadata.as_ref().is_some_and(|metadata| metadata.permissions().readonly()) {
        return Err(io::Error::new(ErrorKind::PermissionDenied, FileError::ReadOnly));
    }
    let mut temporary_file =
        tempfile::Builder::new().make_in(directory, |path| File::create_new(path))?;
    let Some(metadata) = target_metadata else {
        temporary_file.write_all(bytes)?;
        temporary_file.as_file().sync_all()?;
        temporary_file.persist_noclobber(&path)?;
        return Ok(());
    };
    // A rename needs no write permission on the target, so opening it checks that permission.
    let mut original_file = File::options().write(true).open(&path)?;
    let can_replace = copy_ownership(&metadata, temporary_file.as_file());
    temporary_file.as_file().set_permissions(metadata.permissions())?;
    temporary_file.write_all(bytes)?;
    temporary_file.as_file().sync_all()?;
    if can_replace {
        drop(original_file);
        temporary_file.persist(&path)?;
        return Ok(());
    }
    // Writing the temporary file proved that there is enough disk space.
    drop(temporary_file);
    original_file.write_all(bytes)?;
    original_file.set_len(bytes.len() as u64)?;
    original_file.sync_all()
}

/// Sets the owner of `file` from `metadata`. Returns whether renaming `file` preserves owner and hard links.
#[cfg(unix)]
fn copy_ownership(metadata: &Metadata, file: &File) -> bool {
    use std::os::unix::fs::{MetadataExt, fchown};
    metadata.nlink() == 1 && fchown(file, Some(metadata.uid()), Some(metadata.gid())).is_ok()
}

/// Stable Rust cannot read the owner or the link count here, so the file is overwritten in place.
#[cfg(not(unix))]
fn copy_ownership(_: &Metadata, _: &File) -> bool {
    false
}
