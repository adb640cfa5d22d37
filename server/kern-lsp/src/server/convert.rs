//! Converts `kern-ide` types to LSP types.

use humdrum::Span;
use kern_ide::code_lens::CodeLens;
use kern_ide::completion::{Completion, CompletionKind};
use kern_ide::document_symbols::{DocumentSymbol, SymbolKind};
use kern_ide::inlay_hints::InlayHint;
use kern_ide::{Diagnostic, Markdown, RelatedLocation, Severity};
use serde_json::json;
use tower_lsp::lsp_types as lsp;

use super::capabilities::ClientFeatures;
use super::protocol::SHOW_TARGETS_COMMAND;
use super::snapshot::Snapshot;

pub fn to_lsp_diagnostic(
    snapshot: &Snapshot,
    diagnostic: Diagnostic,
    features: ClientFeatures,
) -> lsp::Diagnostic {
    let has_related = features.supports_related_information && !diagnostic.related.is_empty();
    let related = diagnostic.related.into_iter().map(|RelatedLocation { span, message }| {
        lsp::DiagnosticRelatedInformation { location: snapshot.to_lsp_location(span), message }
    });
    lsp::Diagnostic {
        range: snapshot.to_lsp_range(diagnostic.span),
        severity: Some(match diagnostic.severity {
            Severity::Error => lsp::DiagnosticSeverity::ERROR,
            Severity::Warning => lsp::DiagnosticSeverity::WARNING,
            Severity::Information => lsp::DiagnosticSeverity::INFORMATION,
            Severity::Hint => lsp::DiagnosticSeverity::HINT,
        }),
        code: Some(lsp::NumberOrString::String(diagnostic.code.into())),
        source: Some("kern-lsp".into()),
        message: diagnostic.message,
        related_information: has_related.then(|| related.collect()),
        ..lsp::Diagnostic::default()
    }
}

pub fn to_lsp_markup(markdown: &Markdown, supports_markdown: bool) -> lsp::MarkupContent {
    if supports_markdown {
        lsp::MarkupContent { kind: lsp::MarkupKind::Markdown, value: markdown.as_markdown().into() }
    } else {
        lsp::MarkupContent {
            kind: lsp::MarkupKind::PlainText,
            value: markdown.as_plain_text().into(),
        }
    }
}

pub fn to_lsp_inlay_hint(
    snapshot: &Snapshot,
    hint: InlayHint,
    supports_markdown: bool,
) -> lsp::InlayHint {
    lsp::InlayHint {
        position: snapshot.to_lsp_position(hint.position),
        label: hint.label.into(),
        tooltip: hint.tooltip.map(|tooltip| to_lsp_markup(&tooltip, supports_markdown).into()),
        kind: None,
        text_edits: None,
        padding_left: None,
        padding_right: None,
        data: None,
    }
}

pub fn to_lsp_completion(
    snapshot: &Snapshot,
    rank: usize,
    completion: Completion,
) -> lsp::CompletionItem {
    let Completion { label, detail, kind, edit } = completion;
    lsp::CompletionItem {
        label,
        detail: Some(detail),
        kind: Some(match kind {
            CompletionKind::Interpretation => lsp::CompletionItemKind::KEYWORD,
            CompletionKind::Reference => lsp::CompletionItemKind::PROPERTY,
            CompletionKind::Note => lsp::CompletionItemKind::VALUE,
        }),
        sort_text: Some(format!("{rank:04}")),
        filter_text: Some(edit.text.clone()),
        text_edit: Some(lsp::TextEdit::new(snapshot.to_lsp_range(edit.span), edit.text).into()),
        ..lsp::CompletionItem::default()
    }
}

#[expect(deprecated, reason = "lsp-types leaves no way to omit the field")]
pub fn to_lsp_symbol(snapshot: &Snapshot, symbol: DocumentSymbol) -> lsp::DocumentSymbol {
    let children: Vec<_> =
        symbol.children.into_iter().map(|child| to_lsp_symbol(snapshot, child)).collect();
    lsp::DocumentSymbol {
        name: symbol.name,
        detail: Some(symbol.detail).filter(|detail| !detail.is_empty()),
        kind: match symbol.kind {
            SymbolKind::Piece => lsp::SymbolKind::FILE,
            SymbolKind::Section => lsp::SymbolKind::NAMESPACE,
            SymbolKind::Bar => lsp::SymbolKind::NUMBER,
            SymbolKind::BarList | SymbolKind::Label => lsp::SymbolKind::ENUM,
            SymbolKind::Phrase => lsp::SymbolKind::ARRAY,
        },
        range: snapshot.to_lsp_range(symbol.span),
        selection_range: snapshot.to_lsp_range(Span::from_position(symbol.span.start)),
        children: Some(children).filter(|children| !children.is_empty()),
        tags: None,
        deprecated: None,
    }
}

pub fn to_lsp_code_lens(snapshot: &Snapshot, lens: CodeLens) -> lsp::CodeLens {
    let range = snapshot.to_lsp_range(Span::from_columns(lens.line, 0..0));
    let targets: Vec<_> =
        lens.targets.into_iter().map(|span| snapshot.to_lsp_location(span)).collect();
    let arguments = vec![json!(snapshot.uri), json!(range.start), json!(targets)];
    let command = lsp::Command::new(lens.title, SHOW_TARGETS_COMMAND.into(), Some(arguments));
    lsp::CodeLens { range, command: Some(command), data: None }
}

pub fn to_lsp_selection_range(
    snapshot: &Snapshot,
    position: lsp::Position,
    spans: &[Span],
) -> lsp::SelectionRange {
    let innermost = spans.iter().rev().fold(None, |parent: Option<lsp::SelectionRange>, &span| {
        Some(lsp::SelectionRange {
            range: snapshot.to_lsp_range(span),
            parent: parent.map(Box::new),
        })
    });
    innermost
        .unwrap_or(lsp::SelectionRange { range: lsp::Range::new(position, position), parent: None })
}
