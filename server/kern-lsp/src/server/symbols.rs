//! The response to `textDocument/documentSymbol`.

use kern_ide::document_symbols as ide;
use tower_lsp::lsp_types::{
    DocumentSymbol, DocumentSymbolResponse, Location, SymbolInformation, Url,
};

use super::convert;
use super::snapshot::Snapshot;

pub fn to_lsp_symbols(
    snapshot: &Snapshot,
    outline: Vec<ide::DocumentSymbol>,
    is_nested: bool,
) -> DocumentSymbolResponse {
    let symbols =
        outline.into_iter().map(|symbol| convert::to_lsp_symbol(snapshot, symbol)).collect();
    if is_nested {
        return DocumentSymbolResponse::Nested(symbols);
    }
    let mut flat_symbols = Vec::new();
    flatten_symbols(symbols, None, &snapshot.uri, &mut flat_symbols);
    DocumentSymbolResponse::Flat(flat_symbols)
}

#[expect(deprecated, reason = "lsp-types leaves no way to omit the field")]
fn flatten_symbols(
    symbols: Vec<DocumentSymbol>,
    container_name: Option<&str>,
    uri: &Url,
    output: &mut Vec<SymbolInformation>,
) {
    for symbol in symbols {
        output.push(SymbolInformation {
            name: symbol.name.clone(),
            kind: symbol.kind,
            location: Location::new(uri.clone(), symbol.range),
            container_name: container_name.map(str::to_owned),
            tags: None,
            deprecated: None,
        });
        flatten_symbols(symbol.children.unwrap_or_default(), Some(&symbol.name), uri, output);
    }
}
