//! The interpretations that carry over a page break.

use std::borrow::Cow;

use humdrum::{InterpretationKind as Kind, Piece, Record, StaffContexts, Token};

use super::push_line;

#[derive(Default)]
pub(super) struct CarriedState<'a> {
    contexts: StaffContexts<'a>,
    /// The last label that names no ending. Verovio draws `*>A1` as an ending only after `*>A`.
    section_label: Option<&'a str>,
}

impl<'a> CarriedState<'a> {
    pub(super) fn apply_record(&mut self, record: Record<'a>) {
        self.contexts.apply_record(record);
        let label = record.find_section_label();
        let label = label.filter(|label| !label.ends_with(|last: char| last.is_ascii_digit()));
        self.section_label = label.or(self.section_label);
    }

    /// Builds the header, active interpretations and spine splits of the page that starts at `page_break`.
    pub(super) fn build_header(&self, piece: Piece, page_break: Record) -> String {
        let field_tracks = Vec::from_iter(page_break.iter_tokens().filter_map(Token::get_track));
        let iter_tracks = || field_tracks.chunk_by(PartialEq::eq).map(|run| (run[0], run.len()));
        let mut text = String::new();
        push_line(&mut text, iter_tracks().map(|(track, _)| &*piece.get_tracks()[track].header));
        for same_kind in self.collect_header_tokens().chunk_by(|a, b| a.0 == b.0) {
            let find_token = |track| {
                let index = same_kind.binary_search_by_key(&track, |entry| entry.1);
                index.map_or("*", |index| &same_kind[index].2)
            };
            push_line(&mut text, iter_tracks().map(|(track, _)| find_token(track)));
        }
        if let Some(token) = self.section_label.map(|label| format!("*>{label}")) {
            push_line(&mut text, iter_tracks().map(|_| &*token));
        }
        for width in 1..iter_tracks().map(|(_, target_width)| target_width).max().unwrap_or(0) {
            let create_split_tokens = |(_, target_width): (usize, usize)| {
                let last_token = if target_width > width { "*^" } else { "*" };
                std::iter::repeat_n("*", width.min(target_width) - 1).chain([last_token])
            };
            push_line(&mut text, iter_tracks().flat_map(create_split_tokens));
        }
        text
    }

    /// Builds a line that ends each open ottava in the spines of `record`, or `None` if none is open.
    /// Verovio draws no sign for an ottava without an end.
    pub(super) fn build_ottava_ends(&self, record: Record) -> Option<String> {
        let open_ottavas = Vec::from_iter(
            self.contexts
                .iter_active_tokens()
                .filter(|&(kind, _, text)| kind == Kind::Ottava && !text.starts_with("*X")),
        );
        let build_token = |(token, layer): (Token, usize)| {
            open_ottavas
                .iter()
                .find(|&&(_, track, _)| layer == 0 && token.get_track() == Some(track))
                .map_or("*".to_owned(), |(_, _, text)| text.replacen('*', "*X", 1))
        };
        let tokens = Vec::from_iter(record.iter_tokens_with_layers().map(build_token));
        tokens.iter().any(|token| token != "*").then(|| tokens.join("\t"))
    }

    /// The active tokens, sorted by kind and track, as a system in mid-piece shows them: with a
    /// hidden meter, and with abbreviations for names.
    fn collect_header_tokens(&self) -> Vec<(Kind, usize, Cow<'a, str>)> {
        let mut tokens = Vec::new();
        for (kind, track, text) in self.contexts.iter_active_tokens() {
            let name_kind = match kind {
                Kind::InstrumentName | Kind::GroupName | Kind::MeterSymbol => continue,
                // Verovio derives a name from the code.
                Kind::InstrumentCode => continue,
                Kind::InstrumentAbbreviation => Some((Kind::InstrumentName, "*I'", "*I\"")),
                Kind::GroupAbbreviation => Some((Kind::GroupName, "*I''", "*I\"\"")),
                _ => None,
            };
            if let Some((name_kind, prefix, name_prefix)) = name_kind {
                tokens.push((name_kind, track, text.replacen(prefix, name_prefix, 1).into()));
            }
            let is_visible_meter = kind == Kind::Meter && !text.ends_with("yy");
            let text = if is_visible_meter { format!("{text}yy").into() } else { text.into() };
            tokens.push((kind, track, text));
        }
        tokens.sort_by_key(|&(kind, track, _)| (kind, track));
        tokens
    }
}
