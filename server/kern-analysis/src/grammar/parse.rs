//! The grammar's most probable parse.

use std::ops::Range;

use humdrum::{MelodyNote, Voice};
use melody_models::grammar::{Elaboration, MAX_SPAN};
use melody_models::{WindowConfig, registry};

use crate::analysis::Analysis;
use crate::windows::WindowQuery;

const WINDOW_CONFIG: WindowConfig =
    WindowConfig { context_before: MAX_SPAN, context_after: MAX_SPAN, stride: 64 };

/// A note that the most probable parse inserts between two parent notes.
#[derive(Clone, Copy)]
pub struct Ornament {
    pub elaboration: Elaboration,
    /// The distance in notes to the left parent.
    pub left_distance: usize,
    /// The distance in notes to the right parent, or `None` if the ornament repeats the closing pitch.
    pub right_distance: Option<usize>,
    /// The height in the parse tree: 1 for a leaf, plus 1 for each level of ornaments below this one.
    pub height: usize,
}

struct OrnamentQuery;

/// Returns the ornament for each index in `notes`, or `None` for a skeleton note.
pub fn compute_ornaments(
    analysis: &Analysis,
    voice: &Voice,
    notes: Range<usize>,
) -> Vec<Option<Ornament>> {
    OrnamentQuery.compute_range(analysis.get_cache(), voice, notes)
}

impl WindowQuery for OrnamentQuery {
    type Id = OrnamentQuery;
    type Item = Option<Ornament>;

    fn get_window_config(&self) -> WindowConfig {
        WINDOW_CONFIG
    }

    fn compute_window(
        &self,
        context_notes: &[MelodyNote],
        output_range: Range<usize>,
    ) -> Vec<Option<Ornament>> {
        let parse_nodes = registry::get_bundled_grammar().find_best_parse(context_notes);
        let ornaments = output_range.map(|note_index| {
            parse_nodes[note_index].map(|node| Ornament {
                elaboration: node.elaboration,
                left_distance: note_index - node.from,
                right_distance: node.to.map(|right_index| right_index - note_index),
                height: node.height,
            })
        });
        ornaments.collect()
    }
}
