//! Short notations for kern text.

use humdrum::{MelodyNote, Position, Score, Span, Voice};

/// Expands ` / ` to a line ending and ` | ` to a tab, and ends the last line.
pub fn expand_compact(compact: &str) -> String {
    compact.replace(" / ", "\n").replace(" | ", "\t") + "\n"
}

/// The inverse of [`expand_compact`].
pub fn to_compact(text: &str) -> String {
    text.trim_end().replace('\n', " / ").replace('\t', " | ")
}

/// Builds a piece with one `**kern` spine from whitespace-separated `tokens`.
pub fn build_piece(tokens: &str) -> String {
    let lines: String = tokens.split_whitespace().map(|token| format!("{token}\n")).collect();
    format!("**kern\n{lines}*-\n")
}

/// Joins the lines of `text` with spaces.
pub fn join_lines(text: &str) -> String {
    text.trim_end().replace('\n', " ")
}

/// Builds a 4/4 score with one spine per part. A part is space-separated tokens, with `|` for a barline.
pub fn build_score(parts: &[&str]) -> String {
    let columns: Vec<Vec<&str>> = parts.iter().map(|part| part.split(' ').collect()).collect();
    let format_record = |token: &str| vec![token; parts.len()].join("\t") + "\n";
    let mut text = ["**kern", "*M4/4", "=1"].map(format_record).concat();
    let mut bar_number = 1;
    for row in 0..columns[0].len() {
        text += &if columns[0][row] == "|" {
            bar_number += 1;
            format_record(&format!("={bar_number}"))
        } else {
            columns.iter().map(|column| column[row]).collect::<Vec<_>>().join("\t") + "\n"
        };
    }
    text + &format_record("==") + &format_record("*-")
}

/// Like [`build_score`], for one part with a barline between its `sections`.
pub fn build_tune(sections: &[&str]) -> String {
    build_score(&[&sections.join(" | ")])
}

/// Removes the `§` markers from `source`. The first marks the cursor, and a second the end of a selection.
/// Without a marker, the cursor is at the start of the text.
pub fn extract_selection(source: &str) -> (String, Span) {
    let mut positions = source.match_indices('§').map(|(offset, _)| {
        let prefix = source[..offset].replace('§', "");
        let column = prefix.len() - prefix.rfind('\n').map_or(0, |newline| newline + 1);
        Position { line: prefix.matches('\n').count(), column }
    });
    let start = positions.next().unwrap_or_default();
    let end = positions.next().unwrap_or(start);
    assert_eq!(positions.next(), None, "`source` has more than two markers");
    (source.replace('§', ""), Span { start, end })
}

/// The rightmost voice of the last piece.
pub fn parse_last_voice(text: &str) -> Voice {
    Score::parse_text(text).extract_voices().pop().expect("`text` has no notes")
}

/// The melody of [`build_piece`].
pub fn parse_melody(tokens: &str) -> Vec<MelodyNote> {
    parse_last_voice(&build_piece(tokens)).get_notes().to_vec()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn extract_selection_returns_byte_columns_without_markers() {
        let (text, selection) = extract_selection("**text\né§l§a\n");
        assert_eq!((text.as_str(), selection), ("**text\néla\n", Span::from_columns(1, 2..3)));
    }
}
