//! White space and quotation marks in the text of a field.

/// Whether a character is white space of any kind, a zero-width space or a byte-order mark.
pub fn is_space(character: char) -> bool {
    character.is_whitespace() || matches!(character, '\u{200b}' | '\u{2060}' | '\u{feff}')
}

/// Splits `text` at each run of at least `min_width` spaces of any kind.
pub fn split_at_spaces(text: &str, min_width: usize) -> Vec<&str> {
    let mut parts = Vec::new();
    let (mut start, mut gap_start, mut gap_width) = (0, 0, 0);
    for (offset, character) in text.char_indices() {
        if is_space(character) {
            gap_start = if gap_width == 0 { offset } else { gap_start };
            gap_width += 1;
        } else if std::mem::take(&mut gap_width) >= min_width {
            parts.push(&text[start..gap_start]);
            start = offset;
        }
    }
    parts.push(&text[start..]);
    parts
}

/// The content of a field that a spreadsheet has quoted: `*I"Bass` from `"*I""Bass"`.
///
/// A lyric may be quoted too, so only interpretations, comments and fields with a comma or an
/// inner quotation mark count.
pub fn unquote_field(field: &str) -> Option<String> {
    let content = field.strip_prefix('"')?.strip_suffix('"')?;
    let is_escaped = !content.replace("\"\"", "").contains('"');
    let needs_quotes = content.starts_with(['*', '!', '=']) || content.contains([',', '"']);
    (is_escaped && needs_quotes && content.contains(|c| c != '"'))
        .then(|| content.replace("\"\"", "\""))
}
