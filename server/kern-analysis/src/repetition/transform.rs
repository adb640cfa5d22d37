//! The Bayes transform of a voice.

use std::sync::Arc;

use bayes_transform::{Segment, SegmentedTransform, TransformOptions};
use humdrum::Voice;

use super::symbols::{NoteSymbol, SymbolEncoding};
use crate::analysis::Analysis;
use crate::cache::Query;

enum VoiceTransformQuery {}

impl Query for VoiceTransformQuery {
    /// The voice's id and the encoding.
    type Key<'a> = (u64, SymbolEncoding);
    type Output = SegmentedTransform<NoteSymbol>;
}

enum SegmentQuery {}

impl Query for SegmentQuery {
    type Key<'a> = &'a [NoteSymbol];
    type Output = Segment<NoteSymbol>;
}

impl Analysis {
    /// Segments are refined on first use, and those that an edit does not touch are reused.
    pub fn get_voice_transform(
        &self,
        voice: &Voice,
        encoding: SymbolEncoding,
    ) -> Arc<SegmentedTransform<NoteSymbol>> {
        self.get_cache().get_or_compute::<VoiceTransformQuery>(
            (voice.get_id(), encoding),
            |cache| {
                let (symbols, options) =
                    (encoding.encode_notes(voice.get_notes()), TransformOptions::default());
                SegmentedTransform::with_cache(&symbols, options, |symbols| {
                    cache
                        .get_or_compute::<SegmentQuery>(symbols, |_| Segment::new(symbols, options))
                })
            },
        )
    }
}
