//! Splits text into lines, with LSP's line endings, and lines into fields.

use super::chunk_data::TokenData;
use crate::syntax::{SpineType, is_space};

/// Byte offsets into the whole text.
pub(super) struct Line {
    pub start: usize,
    /// Past a byte-order mark and indentation.
    content_start: usize,
    /// Before the line ending.
    pub end: usize,
    /// The first byte of the content.
    pub first_byte: Option<u8>,
}

/// Iterates over the lines of `text` from byte offset `start`.
pub(super) fn iter_lines(text: &str, start: usize) -> Lines<'_> {
    Lines { text, start }
}

pub(super) struct Lines<'t> {
    text: &'t str,
    start: usize,
}

impl Iterator for Lines<'_> {
    type Item = Line;

    #[inline(always)]
    fn next(&mut self) -> Option<Line> {
        let (bytes, start) = (self.text.as_bytes(), self.start);
        let remainder = bytes.get(start..).filter(|remainder| !remainder.is_empty())?;
        let end = start + find_line_length(remainder);
        let mut content = &bytes[start..end];
        if !content.first().is_some_and(u8::is_ascii_graphic) {
            content = trim_indentation(&self.text[start..end]).as_bytes();
        }
        self.start = end + if bytes[end..].starts_with(b"\r\n") { 2 } else { 1 };
        Some(Line {
            start,
            content_start: end - content.len(),
            end,
            first_byte: content.first().copied(),
        })
    }
}

/// Special spaces count as indentation only where they cannot be a lyric.
#[cold]
fn trim_indentation(line: &str) -> &str {
    let trimmed = line.trim_start_matches(is_space);
    match trimmed.as_bytes() {
        [] | [b'*' | b'!' | b'=', ..] => trimmed,
        _ => line.trim_start_matches('\u{feff}').trim_ascii_start(),
    }
}

/// The offsets of a field without the special spaces around a structural token.
#[cold]
fn trim_special_spaces(text: &str, start: usize, end: usize) -> (usize, usize) {
    let left_trimmed = text[start..end].trim_start_matches(is_space);
    let trimmed = left_trimmed.trim_end_matches(is_space);
    match trimmed.as_bytes() {
        b"." | [b'*' | b'=', ..] => {
            (end - left_trimmed.len(), end - left_trimmed.len() + trimmed.len())
        }
        _ => (start, end),
    }
}

#[inline]
fn find_line_length(text: &[u8]) -> usize {
    let short_length = find_in_first_eight_bytes(text, *b"\n\r");
    short_length.or_else(|| memchr::memchr2(b'\n', b'\r', text)).unwrap_or(text.len())
}

/// SWAR search for either of `needles`. On short tokens it avoids SIMD setup and a loop's branch misprediction.
#[inline]
fn find_in_first_eight_bytes(text: &[u8], needles: [u8; 2]) -> Option<usize> {
    const ONES: u64 = u64::from_le_bytes([1; 8]);
    let word = u64::from_le_bytes(*text.first_chunk()?);
    let [first_mask, second_mask] = needles.map(|byte| {
        let differences = word ^ (ONES * u64::from(byte));
        differences.wrapping_sub(ONES) & !differences & (ONES << 7)
    });
    (first_mask | second_mask != 0)
        .then(|| (first_mask | second_mask).trailing_zeros() as usize / 8)
}

impl Line {
    #[inline]
    pub fn get_content<'t>(&self, text: &'t str) -> &'t str {
        &text[self.content_start..self.end]
    }

    /// The fields, without spaces around them.
    pub fn iter_fields<'t>(&self, text: &'t str) -> impl Iterator<Item = &'t str> + use<'t> {
        self.get_content(text)
            .split('\t')
            .map(|field| field.trim_matches(' '))
            .filter(|field| !field.is_empty())
            .map(|field| field.trim_matches(is_space))
    }

    /// Appends a token for each field, with offsets relative to `base_offset`.
    #[inline]
    pub fn split_fields(&self, text: &str, base_offset: usize, tokens: &mut Vec<TokenData>) {
        let bytes = &text.as_bytes()[..self.end];
        let mut offset = self.content_start;
        while offset < bytes.len() {
            if bytes[offset] == b'\t' || bytes[offset] == b' ' {
                offset += 1;
                continue;
            }
            let start = offset;
            let short_length = find_in_first_eight_bytes(&text.as_bytes()[offset..], *b"\t\n");
            let length = short_length.or_else(|| memchr::memchr(b'\t', &bytes[offset..]));
            offset = length.map_or(bytes.len(), |length| bytes.len().min(offset + length));
            let mut end = offset;
            while bytes[end - 1] == b' ' {
                end -= 1;
            }
            offset += 1;
            let is_ascii = (bytes[start] | bytes[end - 1]).is_ascii();
            let (start, end) =
                if is_ascii { (start, end) } else { trim_special_spaces(text, start, end) };
            tokens.push(TokenData {
                start: (start - base_offset) as u32,
                end: (end - base_offset) as u32,
                track: None,
                spine_type: SpineType::Other,
                is_event: false,
                is_alternative: false,
                is_untimed_rest: false,
            });
        }
    }
}
