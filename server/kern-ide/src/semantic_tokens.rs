//! Semantic tokens. Unlike the TextMate grammar, classification uses each token's spine type.

use std::ops::Range;

use humdrum::{
    InterpretationKind, Record, RecordKind, Score, SignifierKind, Span, SpineType, Token,
};
use kern_edit::line_edits;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SemanticTokenKind {
    /// Comments and null tokens.
    Comment,
    ReferenceCode,
    /// Lyrics, and the value of a reference record.
    Text,
    SpineType,
    Section,
    Interpretation,
    /// Barlines and spine paths.
    Structure,
    Duration,
    Pitch,
    Rest,
    /// Tie, slur and phrase delimiters.
    Delimiter,
    /// The data of a spine that holds neither notes nor lyrics.
    OtherData,
}

/// The semantic tokens of `lines` in document order. Spans are single-line, non-empty and disjoint.
pub fn collect_semantic_tokens(
    score: &Score,
    lines: Range<usize>,
) -> Vec<(Span, SemanticTokenKind)> {
    let mut semantic_tokens = Vec::new();
    for record in score.iter_records_in(lines) {
        if record.get_kind() == RecordKind::GlobalComment {
            semantic_tokens.extend(classify_comment(record));
        }
        for token in record.iter_tokens() {
            if token.is_event() {
                classify_event(token, &mut semantic_tokens);
            } else {
                semantic_tokens
                    .extend(classify_token(token).map(|token_kind| (token.get_span(), token_kind)));
            }
        }
    }
    semantic_tokens
}

fn classify_comment(record: Record) -> impl Iterator<Item = (Span, SemanticTokenKind)> {
    let Span { start, end } = line_edits::get_content_span(record);
    let colon_offset = record.parse_reference().and_then(|_| record.get_text().find(':'));
    let (value_start, prefix_kind) = colon_offset
        .map_or((end.column, SemanticTokenKind::Comment), |offset| {
            (offset + 1, SemanticTokenKind::ReferenceCode)
        });
    let parts = [
        (start.column..value_start, prefix_kind),
        (value_start..end.column, SemanticTokenKind::Text),
    ];
    let parts = parts.into_iter().filter(|(columns, _)| !columns.is_empty());
    parts.map(move |(columns, token_kind)| (Span::from_columns(start.line, columns), token_kind))
}

fn classify_token(token: Token) -> Option<SemanticTokenKind> {
    let text = token.get_text();
    Some(match RecordKind::from_first_byte(text.as_bytes()[0]) {
        _ if token.is_null() => SemanticTokenKind::Comment,
        RecordKind::LocalComment => SemanticTokenKind::Comment,
        RecordKind::Barline => SemanticTokenKind::Structure,
        RecordKind::Interpretation => match token.parse_interpretation()?.kind {
            kind if kind.is_spine_path() => SemanticTokenKind::Structure,
            InterpretationKind::Exclusive => SemanticTokenKind::SpineType,
            kind if kind.is_section_marker() => SemanticTokenKind::Section,
            _ => SemanticTokenKind::Interpretation,
        },
        _ if token.get_spine_type() == SpineType::Lyrics => SemanticTokenKind::Text,
        // Tokens on an incomplete line have no track, and keep the TextMate grammar's highlighting.
        _ => token.get_track().map(|_| SemanticTokenKind::OtherData)?,
    })
}

fn classify_event(token: Token, semantic_tokens: &mut Vec<(Span, SemanticTokenKind)>) {
    for note in token.iter_notes() {
        for signifier in note.iter_signifiers(token.get_text()) {
            let token_kind = match signifier.kind {
                SignifierKind::Duration => SemanticTokenKind::Duration,
                SignifierKind::Rest => SemanticTokenKind::Rest,
                SignifierKind::Pitch | SignifierKind::Accidental if note.is_rest() => {
                    SemanticTokenKind::Rest
                }
                SignifierKind::Pitch | SignifierKind::Accidental => SemanticTokenKind::Pitch,
                kind if kind.is_delimiter() && !kind.is_beam() => SemanticTokenKind::Delimiter,
                _ => continue,
            };
            let span = token.get_subspan(signifier.range.start..signifier.core.end);
            match semantic_tokens.last_mut() {
                Some((last_span, last_kind))
                    if last_span.end == span.start && *last_kind == token_kind =>
                {
                    last_span.end = span.end
                }
                _ => semantic_tokens.push((span, token_kind)),
            }
        }
    }
}
