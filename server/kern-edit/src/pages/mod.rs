//! Splits a score into standalone kern files that Verovio renders one at a time.

mod field_counts;
mod header;
mod page_breaks;

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::ops::Range;

use humdrum::{Piece, Record, RecordKind, Reference, Score};
use serde::Serialize;

use self::header::CarriedState;

/// Key prefixes of the reference records that affect the rendering of the whole piece.
const RENDERING_KEYS: [&str; 4] = ["RDF", "system-decoration", "verovio", "filter"];

/// Line numbers are 1-based.
#[derive(Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Page {
    pub first_line: usize,
    pub is_piece_start: bool,
    pub text: String,
    /// The score's line number minus that in `text`, for a line of music.
    pub line_offset: isize,
    /// The lines of `text` that the score lacks, and that `line_offset` does not count.
    pub added_lines: Vec<usize>,
}

/// Splits `score` into pages of about `notes_per_page` notes, or one page per piece if it is `None`.
///
/// A piece that contains any of the 1-based `break_lines` is split at those instead, where possible.
pub fn split_into_pages(
    score: &Score,
    notes_per_page: Option<usize>,
    break_lines: &[usize],
) -> Vec<Page> {
    let repaired_score = field_counts::repair_field_counts(score);
    let score = repaired_score.as_ref().unwrap_or(score);
    let break_lines = BTreeSet::from_iter(break_lines.iter().map(|line| line.saturating_sub(1)));
    let mut pages = Vec::new();
    let mut start = 0;
    for piece in score.iter_pieces() {
        // Titles precede their header, so the lines between two pieces belong to the second.
        let Some(last_record) = piece.iter_records().rfind(|record| record.get_token(0).is_some())
        else {
            continue;
        };
        let lines = start..last_record.get_line() + 1;
        start = lines.end;
        pages.extend(split_piece(score, piece, lines, notes_per_page, &break_lines));
    }
    pages
}

fn split_piece(
    score: &Score,
    piece: Piece,
    lines: Range<usize>,
    notes_per_page: Option<usize>,
    break_lines: &BTreeSet<usize>,
) -> Vec<Page> {
    let hidden_barlines = page_breaks::find_hidden_barlines(piece);
    let page_breaks = notes_per_page
        .map(|note_count| {
            page_breaks::find_page_breaks(score, piece, &hidden_barlines, note_count, break_lines)
        })
        .unwrap_or_default();
    // The records below the last piece hold its credits and copyright, which an export must keep.
    let keeps_all_references =
        notes_per_page.is_none() && piece.get_line_range().end == score.get_line_count();
    let is_kept_reference = |record: &Record| {
        record
            .parse_reference()
            .is_some_and(|reference| keeps_all_references || is_rendering_key(reference.key))
    };
    let comments =
        piece.iter_records().filter(|record| record.get_kind() == RecordKind::GlobalComment);
    let references: Vec<Record> = comments.filter(is_kept_reference).collect();
    let mut state = CarriedState::default();
    let build_page = |index: usize| {
        let previous_break = index.checked_sub(1).map(|previous_index| page_breaks[previous_index]);
        let first_line = previous_break.map_or(lines.start, Record::get_line);
        // A barline belongs to both pages.
        let get_end_line = |page_break: &Record| {
            page_break.get_line() + usize::from(page_break.get_kind() == RecordKind::Barline)
        };
        let page_lines = first_line..page_breaks.get(index).map_or(lines.end, get_end_line);
        let mut text = previous_break
            .map(|page_break| state.build_header(piece, page_break))
            .unwrap_or_default();
        let header_line_count = text.lines().count();
        let (mut open_spine_count, mut added_lines) = (0, Vec::new());
        for record in score.iter_records_in(page_lines.clone()) {
            state.apply_record(record);
            let is_barline = record.get_kind() == RecordKind::Barline;
            let is_at_break = index < page_breaks.len() && record.get_line() + 1 == page_lines.end;
            let ottava_ends = is_at_break.then(|| state.build_ottava_ends(record)).flatten();
            let hidden_barline = hidden_barlines
                .contains(&record.get_line())
                .then(|| vec!["=-"; record.get_next_spine_count()].join("\t"));
            // Verovio ignores an ottava that ends after the last barline.
            let (line_before, line_after) =
                if is_barline { (ottava_ends, None) } else { (None, ottava_ends) };
            let mut line_number =
                header_line_count + record.get_line() - first_line + added_lines.len() + 1;
            if let Some(line) = line_before {
                push_line(&mut text, [&*line]);
                added_lines.push(line_number);
                line_number += 1;
            }
            push_line(&mut text, [&*sanitize_line(record, page_breaks.is_empty())]);
            for line in line_after.into_iter().chain(hidden_barline) {
                push_line(&mut text, [&*line]);
                line_number += 1;
                added_lines.push(line_number);
            }
            open_spine_count = record.get_next_spine_count();
        }
        if open_spine_count > 0 {
            push_line(&mut text, vec!["*-"; open_spine_count]);
        }
        for &record in references.iter().filter(|record| !page_lines.contains(&record.get_line())) {
            push_line(&mut text, [&*sanitize_line(record, true)]);
        }
        // Verovio takes its timing from a `**recip` spine, and miscomputes it at a null token.
        let text = if text.contains("**kern") { text.replace("**recip", "**beats") } else { text };
        let line_offset = first_line as isize - header_line_count as isize;
        Page {
            first_line: first_line + 1,
            is_piece_start: index == 0,
            text,
            line_offset,
            added_lines,
        }
    };
    (0..=page_breaks.len()).map(build_page).collect()
}

/// The line, or an empty comment if it would make Verovio number the lines or fields differently.
fn sanitize_line(record: Record<'_>, is_whole_piece: bool) -> Cow<'_, str> {
    let text = record.get_text().trim_matches(humdrum::is_space);
    let is_unsupported = |Reference { key, value }| {
        key == "filter" && value != "autobeam" || key == "verovio" && value.contains("svgCss")
    };
    let is_dropped = matches!(record.get_kind(), RecordKind::Blank | RecordKind::Stray)
        || text.starts_with("!!!!")
        || record.parse_reference().is_some_and(is_unsupported)
        // An expansion list would name sections that are on other pages.
        || (!is_whole_piece && record.iter_interpretations().any(|(_, interpretation)| interpretation.parse_expansion_list().is_some()));
    match record.parse_reference() {
        _ if is_dropped => "!!".into(),
        Some(Reference { key, .. }) if !is_rendering_key(key) => escape_reference(text),
        _ => text.into(),
    }
}

/// Verovio decodes the entities of a title, and then parses it as markup for the page heading, so `<` must be
/// escaped twice. Control characters would make the MEI ill-formed.
fn escape_reference(text: &str) -> Cow<'_, str> {
    let decoded = html_escape::decode_html_entities(text);
    // Verovio also decodes some malformed numeric entities.
    if !text.contains("&#")
        && !text.contains("&lt")
        && !decoded.contains(|c: char| c == '<' || c.is_control())
    {
        return text.into();
    }
    decoded.replace(char::is_control, " ").replace('&', "&amp;").replace('<', "&amp;lt;").into()
}

fn is_rendering_key(key: &str) -> bool {
    RENDERING_KEYS.iter().any(|prefix| key.starts_with(prefix))
}

fn push_line<'a>(text: &mut String, fields: impl IntoIterator<Item = &'a str>) {
    text.push_str(&Vec::from_iter(fields).join("\t"));
    text.push('\n');
}

#[cfg(test)]
mod tests {
    use super::*;

    fn build_bars(numbers: Range<usize>, notes: &[&str]) -> String {
        let format_bar = |n| {
            format!("{}\n{}\n", vec![format!("={n}"); notes.len()].join("\t"), notes.join("\t"))
        };
        numbers.map(format_bar).collect()
    }

    #[test]
    fn split_into_pages_restores_spines_and_active_interpretations() {
        let text = format!(
            "**kern\t**kern\n*clefF4\t*clefG2\n*M4/4\t*M4/4\n*met(c)\t*met(c)\n*M2/2\t*M2/2\n\
             *clefC3\t*^\n{}*-\t*-\t*-\n!!!RDF**kern: @ = marked note\n",
            build_bars(1..9, &["1c", "1g", "1e"])
        );
        let pages = split_into_pages(&Score::parse_text(&text), Some(6), &[]);
        let second = format!(
            "**kern\t**kern\n*clefC3\t*clefG2\n*M2/2yy\t*M2/2yy\n*\t*^\n{}\
             *-\t*-\t*-\n!!!RDF**kern: @ = marked note\n",
            build_bars(7..9, &["1c", "1g", "1e"])
        );
        assert_eq!(
            pages[1..],
            [Page {
                first_line: 19,
                is_piece_start: false,
                text: second,
                line_offset: 14,
                added_lines: vec![]
            }]
        );
        assert!(pages[0].text.contains("=7\t=7\t=7\n*-\t*-\t*-\n!!!RDF"));
        assert!(pages.iter().all(|page| Score::parse_text(&page.text).collect_errors().is_empty()));
    }

    #[test]
    fn split_into_pages_carries_notation_state_and_closes_open_ottava() {
        let text = format!(
            "**kern\n*Iflt\n*I\"Flute\n*I'Fl.\n*stria1\n*rscale:2\n*head:x\n*Xstem\n*8va\n*>A\n{}*-\n",
            build_bars(1..13, &["1cc"])
        );
        let pages = split_into_pages(&Score::parse_text(&text), Some(6), &[]);
        assert!(pages[0].text.ends_with("1cc\n*X8va\n=7\n*-\n"), "{}", pages[0].text);
        assert_eq!(pages[0].added_lines, [23]);
        let expected = "**kern *I\"Fl. *I'Fl. *stria1 *8va *rscale:2 *head:x *Xstem *>A =7 ";
        assert!(pages[1].text.replace('\n', " ").starts_with(expected), "{}", pages[1].text);
    }

    #[test]
    fn split_into_pages_breaks_at_break_lines() {
        let score = Score::parse_text(&format!("**kern\n{}*-\n", build_bars(1..31, &["1c"])));
        let get_first_lines = |break_lines: &[usize]| {
            let pages = split_into_pages(&score, Some(6), break_lines);
            Vec::from_iter(pages.iter().map(|page| page.first_line))
        };
        assert_eq!(get_first_lines(&[]), [1, 14, 26, 38, 50]);
        assert_eq!(get_first_lines(&[1, 6, 40, 60]), [1, 6, 40, 60]);
        // A page that exceeds `MAX_PAGE_SIZE_FACTOR` times `notes_per_page` is still split.
        assert_eq!(get_first_lines(&[6]), [1, 6, 54]);
    }

    #[test]
    fn split_into_pages_breaks_before_grace_note() {
        let text = "**kern\t**kern\n1c\t1e\n=2\t=2\n.\t8qf\n1c\t1e\n*-\t*-\n";
        assert_eq!(split_into_pages(&Score::parse_text(text), Some(6), &[3])[1].first_line, 3);
    }

    #[test]
    fn split_into_pages_repairs_wrong_field_counts() {
        let render_lines = |lines: &str| {
            let text = format!("**kern\t**kern\n4c\t4e\n{lines}\n4e\t4g\n*-\t*-\n");
            let page = split_into_pages(&Score::parse_text(&text), None, &[]).remove(0);
            Vec::from_iter(page.text.lines().skip(2).take(lines.lines().count())).join("\n")
        };
        assert_eq!(render_lines("4d  4f"), "4d\t4f");
        assert_eq!(render_lines("=2"), "=2\t=2");
        assert_eq!(render_lines("4d\t4f\t.\n4d\t4f\t."), "4d\t4f\n4d\t4f");
    }

    #[test]
    fn split_into_pages_never_breaks_during_sounding_note() {
        let (before, after) = (build_bars(1..6, &["1c", "1e"]), build_bars(8..12, &["1c", "1e"]));
        let text =
            format!("**kern\t**kern\n{before}=6\t=6\n0c\t1e\n=7\t=7\n.\t1e\n{after}*-\t*-\n");
        assert!(
            split_into_pages(&Score::parse_text(&text), Some(6), &[])[1]
                .text
                .starts_with("**kern\t**kern\n=8")
        );
    }

    #[test]
    fn split_into_pages_inserts_hidden_barlines_in_unbarred_music() {
        let text = format!("**kern\t**kern\n{}*-\t*-\n", "2c\t4e\n.\t4f\n".repeat(300));
        let pages = split_into_pages(&Score::parse_text(&text), Some(300), &[]);
        assert_eq!(pages.len(), 3);
        for page in &pages {
            assert!(Score::parse_text(&page.text).collect_errors().is_empty());
            let hidden_barlines =
                (1..).zip(page.text.lines()).filter(|(_, line)| *line == "=-\t=-");
            assert_eq!(page.added_lines, Vec::from_iter(hidden_barlines.map(|(number, _)| number)));
        }
        assert_eq!(pages[1].added_lines[..2], [6, 11]);
        assert_eq!((pages[1].first_line, pages[1].line_offset), (202, 200));
    }

    #[test]
    fn hidden_barlines_avoid_beams_tuplets_grace_notes_and_short_bars() {
        let render_tokens = |tokens: &str| {
            let text = test_fixtures::build_piece(tokens);
            split_into_pages(&Score::parse_text(&text), None, &[]).remove(0).text.replace('\n', " ")
        };
        for group in ["4c 4d 8eL 8f 8gJ ", "4c 4d 12e 12f 12g ", "4c 4d 4e 8qf 4g "] {
            let expected = format!("**kern {}*- ", [group; 9].join("=- "));
            assert_eq!(render_tokens(&group.repeat(9)), expected);
        }
        assert!(!render_tokens(&"32c ".repeat(64)).contains('='));
        assert!(render_tokens(&format!("8cL {}", "8c ".repeat(60))).contains("=-"));
    }

    #[test]
    fn split_into_pages_escapes_every_encoding_of_markup_in_references() {
        let get_title = |title: &str| {
            let score = Score::parse_text(&format!("!!!OTL: {title}\n**kern\n4c\n*-\n"));
            split_into_pages(&score, None, &[])[0].text.lines().next().unwrap()["!!!OTL: ".len()..]
                .to_owned()
        };
        for bracket in ["<", "&lt;", "&#60;", "&#x3c;", "&#x003C;"] {
            assert_eq!(get_title(&format!("{bracket}b>")), "&amp;lt;b>", "{bracket}");
        }
        assert_eq!(get_title("&amp;#60; &#60b\x01c"), "&amp;#60; &amp;#60b c");
        assert_eq!(get_title("&Eacute;tude & fugue"), "&Eacute;tude & fugue");
    }

    #[test]
    fn split_into_pages_keeps_trailing_references_of_last_piece() {
        let score =
            Score::parse_text("**kern\n4c\n*-\n!!!OTL: Two\n**kern\n4d\n*-\n!!!YEC: 2027\n");
        let texts =
            Vec::from_iter(split_into_pages(&score, None, &[]).into_iter().map(|page| page.text));
        assert_eq!(texts, ["**kern\n4c\n*-\n", "!!!OTL: Two\n**kern\n4d\n*-\n!!!YEC: 2027\n"]);
    }

    #[test]
    fn split_into_pages_renames_recip_spine() {
        let page = split_into_pages(
            &Score::parse_text("**kern\t**recip\n8c\t4\n8d\t.\n*-\t*-\n"),
            None,
            &[],
        )
        .remove(0);
        assert_eq!(page.text, "**kern\t**beats\n8c\t4\n8d\t.\n*-\t*-\n");
    }

    #[test]
    fn split_into_pages_preserves_line_numbers_across_stray_text_and_pieces() {
        let text = "My tune\r\n!!!filter: extract -s 2\r\n**kern \r\n4c\r\n*-\r\n!!!OTL: Two\r\n**kern\r\n4d";
        let create_page = |first_line, text: &str| Page {
            first_line,
            is_piece_start: true,
            text: text.to_owned(),
            line_offset: first_line as isize - 1,
            added_lines: vec![],
        };
        assert_eq!(
            split_into_pages(&Score::parse_text(text), None, &[]),
            [
                create_page(1, "!!\n!!\n**kern\n4c\n*-\n"),
                create_page(6, "!!!OTL: Two\n**kern\n4d\n*-\n")
            ]
        );
    }
}
