//! Tracks strophes: sections whose spines are alternative versions of one part.

use super::Parser;
use crate::syntax::{Interpretation, InterpretationKind};

impl Parser<'_> {
    /// The main text of a track is its variant `sic`, or else its first that is not `ossia`.
    #[cold]
    pub(super) fn parse_strophes(&mut self, first_token_index: usize) {
        let mut variants = Vec::new();
        for field in 0..self.state.spines.len() {
            let Some(interpretation) =
                Interpretation::parse_token(self.get_token_text(first_token_index + field))
            else {
                continue;
            };
            let spine = &mut self.state.spines[field];
            match interpretation.kind {
                InterpretationKind::StropheVariant => {
                    variants.push((field, spine.track, interpretation.value));
                }
                InterpretationKind::Strophe | InterpretationKind::StropheVariantEnd => {
                    spine.is_alternative = false;
                }
                _ => {}
            }
        }
        for track_variants in variants.chunk_by(|a, b| a.1 == b.1) {
            let candidates = track_variants.iter().filter(|(.., name)| *name != "ossia");
            let main_variant = candidates.map(|&(.., name)| name).min_by_key(|&name| name != "sic");
            for &(field, _, name) in track_variants {
                self.state.spines[field].is_alternative = Some(name) != main_variant;
            }
        }
    }
}
