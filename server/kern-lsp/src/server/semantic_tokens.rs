//! Encodes semantic tokens in the protocol's relative format.

use std::ops::Range;

use kern_ide::semantic_tokens::{SemanticTokenKind, collect_semantic_tokens};
use tower_lsp::lsp_types::{
    Position, SemanticToken, SemanticTokenType as Type, SemanticTokens, SemanticTokensFullOptions,
    SemanticTokensLegend, SemanticTokensOptions, SemanticTokensServerCapabilities,
};

use super::snapshot::Snapshot;

/// Standard types only, so that every theme has a colour for them.
const LEGEND: [(SemanticTokenKind, Type); 12] = [
    (SemanticTokenKind::Comment, Type::COMMENT),
    (SemanticTokenKind::ReferenceCode, Type::PROPERTY),
    (SemanticTokenKind::Text, Type::STRING),
    (SemanticTokenKind::SpineType, Type::TYPE),
    (SemanticTokenKind::Section, Type::FUNCTION),
    (SemanticTokenKind::Interpretation, Type::MACRO),
    (SemanticTokenKind::Structure, Type::KEYWORD),
    (SemanticTokenKind::Duration, Type::NUMBER),
    (SemanticTokenKind::Pitch, Type::VARIABLE),
    (SemanticTokenKind::Rest, Type::ENUM_MEMBER),
    (SemanticTokenKind::Delimiter, Type::OPERATOR),
    (SemanticTokenKind::OtherData, Type::REGEXP),
];

/// Full-document tokens are not advertised to a client that supports range requests, since it would
/// request them again after every keystroke.
pub fn build_capabilities(supports_range_requests: bool) -> SemanticTokensServerCapabilities {
    let token_types = LEGEND.map(|(_, type_)| type_).into();
    SemanticTokensOptions {
        legend: SemanticTokensLegend { token_types, token_modifiers: Vec::new() },
        range: Some(true),
        full: (!supports_range_requests).then_some(SemanticTokensFullOptions::Bool(true)),
        ..SemanticTokensOptions::default()
    }
    .into()
}

pub fn encode_tokens(snapshot: &Snapshot, lines: Range<usize>) -> SemanticTokens {
    let legend = LEGEND.map(|(kind, _)| kind);
    let mut previous = Position::default();
    let encode = |(span, kind)| {
        let range = snapshot.to_lsp_range(span);
        let (start, previous_start) = (range.start, std::mem::replace(&mut previous, range.start));
        SemanticToken {
            delta_line: start.line - previous_start.line,
            delta_start: start.character
                - if start.line == previous_start.line { previous_start.character } else { 0 },
            length: range.end.character - start.character,
            token_type: legend.iter().position(|&legend_kind| legend_kind == kind).unwrap_or(0)
                as u32,
            token_modifiers_bitset: 0,
        }
    };
    let tokens = collect_semantic_tokens(snapshot.get_score(), lines);
    SemanticTokens { result_id: None, data: tokens.into_iter().map(encode).collect() }
}
