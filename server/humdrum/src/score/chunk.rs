//! Chunks: the units of storage and incremental parsing of a score.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use super::record::Record;
use super::track_events::TrackEvents;
use crate::parser::{Bar, ChunkData, Track};
use crate::slice::Texture;
use crate::theory::Time;

/// Consecutive whole bars of one piece. An edit leaves the other chunks unchanged, so results
/// can be cached under [`get_id`](Chunk::get_id). Chunk boundaries depend on the edit history,
/// so no result may depend on them.
#[derive(Clone)]
pub struct Chunk {
    pub(crate) shared: Arc<SharedChunk>,
    pub(crate) first_line: usize,
    pub(crate) onset: Time,
    pub(crate) piece_index: usize,
}

/// The part of a chunk that is independent of its position, and is shared between versions of a score.
pub(crate) struct SharedChunk {
    pub data: ChunkData,
    /// Indexed by track, and computed on first use.
    pub track_events: OnceLock<Vec<TrackEvents>>,
    /// Computed on first use. Its locations are relative to the chunk.
    pub texture: OnceLock<Texture>,
}

impl SharedChunk {
    pub fn from_data(data: ChunkData) -> Arc<SharedChunk> {
        Arc::new(SharedChunk { data, track_events: OnceLock::new(), texture: OnceLock::new() })
    }
}

impl Chunk {
    /// Equal ids imply equal text and equal parser entry state, independent of the position in the file.
    pub fn get_id(&self) -> u64 {
        self.get_data().id
    }

    pub fn get_line_range(&self) -> Range<usize> {
        self.first_line..self.first_line + self.get_data().records.len()
    }

    pub fn get_piece_index(&self) -> usize {
        self.piece_index
    }

    /// The text, line endings included.
    pub fn get_text(&self) -> &str {
        &self.get_data().text
    }

    /// The tracks of the piece, up to the end of this chunk.
    pub fn get_tracks(&self) -> &[Track] {
        &self.get_data().exit_state.tracks
    }

    pub fn iter_records(&self) -> impl DoubleEndedIterator<Item = Record<'_>> + ExactSizeIterator {
        (0..self.get_data().records.len()).map(|index| Record::new(self, index))
    }

    pub fn iter_bars(&self) -> impl DoubleEndedIterator<Item = Bar> + '_ {
        self.get_data().bars.iter().map(|bar| Bar {
            lines: bar.lines.start + self.first_line..bar.lines.end + self.first_line,
            onset: bar.onset + self.onset,
            ..*bar
        })
    }

    #[inline]
    pub(crate) fn get_data(&self) -> &ChunkData {
        &self.shared.data
    }
}
