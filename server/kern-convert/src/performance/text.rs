//! Prepares titles, part names and syllables for output.

const MAX_NAME_LENGTH: usize = 256;
/// Repeats copy each syllable, so this bounds their memory.
const MAX_SYLLABLE_LENGTH: usize = 64;

/// Decodes HTML entities, and Verovio's line break `\n`.
pub fn decode_name(name: &str) -> String {
    let name = &name[..name.floor_char_boundary(MAX_NAME_LENGTH)];
    html_escape::decode_html_entities(name).replace("\\n", " ")
}

/// A hyphen remains only at the end of a syllable, which is how notation programs read it.
pub fn decode_syllable(token: &str) -> String {
    let syllable = token.trim_start_matches('-');
    decode_name(&syllable[..syllable.floor_char_boundary(MAX_SYLLABLE_LENGTH)])
}
