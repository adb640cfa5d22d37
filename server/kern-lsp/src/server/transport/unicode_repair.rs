//! Replaces invalid Unicode in a JSON message, which serde_json would reject.
//!
//! Each replacement is one UTF-16 code unit, as the original is in the client's buffer, so the
//! positions of later edits stay valid.

use std::char::REPLACEMENT_CHARACTER;
use std::ops::RangeInclusive;

const HIGH_SURROGATES: RangeInclusive<u16> = 0xd800..=0xdbff;
const LOW_SURROGATES: RangeInclusive<u16> = 0xdc00..=0xdfff;
const REPLACEMENT_ESCAPE: &str = r"\ufffd";
const ESCAPE_LENGTH: usize = REPLACEMENT_ESCAPE.len();

/// Returns the repaired JSON text and the number of replacements.
pub fn repair_unicode(body: Vec<u8>) -> (String, usize) {
    let (mut json, byte_count) = match String::from_utf8(body) {
        Ok(json) => (json, 0),
        Err(error) => decode_invalid_utf8(error.as_bytes()),
    };
    let escape_count = replace_lone_surrogate_escapes(&mut json);
    (json, byte_count + escape_count)
}

/// Decodes a WTF-8 surrogate as U+FFFD, and any other invalid byte as Latin-1.
fn decode_invalid_utf8(mut bytes: &[u8]) -> (String, usize) {
    let (mut text, mut replacement_count) = (String::with_capacity(bytes.len()), 0);
    while let Some(chunk) = bytes.utf8_chunks().next() {
        text.push_str(chunk.valid());
        let (replacement, remaining) = match &bytes[chunk.valid().len()..] {
            [] => break,
            [0xed, 0xa0..=0xbf, 0x80..=0xbf, remaining @ ..] => (REPLACEMENT_CHARACTER, remaining),
            [byte, remaining @ ..] => (char::from(*byte), remaining),
        };
        text.push(replacement);
        replacement_count += 1;
        bytes = remaining;
    }
    (text, replacement_count)
}

fn replace_lone_surrogate_escapes(json: &mut String) -> usize {
    let (mut offset, mut replacement_count) = (0, 0);
    while let Some(distance) = json[offset..].find('\\') {
        let start = offset + distance;
        let is_escape_in = |offset, units: RangeInclusive<u16>| {
            parse_unicode_escape(json, offset).is_some_and(|unit| units.contains(&unit))
        };
        let is_high = is_escape_in(start, HIGH_SURROGATES);
        if is_high && is_escape_in(start + ESCAPE_LENGTH, LOW_SURROGATES) {
            offset = start + 2 * ESCAPE_LENGTH;
            continue;
        }
        if is_high || is_escape_in(start, LOW_SURROGATES) {
            json.replace_range(start..start + ESCAPE_LENGTH, REPLACEMENT_ESCAPE);
            replacement_count += 1;
        }
        // Skip the escaped character, which may be a backslash.
        offset = json.ceil_char_boundary(start + 2);
    }
    replacement_count
}

fn parse_unicode_escape(json: &str, offset: usize) -> Option<u16> {
    let digits = json.get(offset..offset + ESCAPE_LENGTH)?.strip_prefix(r"\u")?;
    u16::from_str_radix(digits, 16).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn repair_unicode_replaces_only_invalid_sequences() {
        let cases: [(&[u8], &str, usize); _] = [
            (br"\ud834\udd1e \\ud834 \u00e9 \n", r"\ud834\udd1e \\ud834 \u00e9 \n", 0),
            (br"\uDD1E\ud834\ud834\udd1e\\\ud834", r"\ufffd\ufffd\ud834\udd1e\\\ufffd", 3),
            (b"\xe9\xa9 \xc3\xa9 \xed\xa0\xb4\xff", "é© é \u{fffd}ÿ", 4),
            (b"\\\xc3\xa9 \\ud8 \\", r"\é \ud8 \", 0),
        ];
        for (body, expected, replacement_count) in cases {
            assert_eq!(repair_unicode(body.into()), (expected.into(), replacement_count));
        }
    }
}
