//! Queries with one result per note, cached per window so that an edit recomputes only nearby notes.

use std::marker::PhantomData;
use std::ops::Range;
use std::sync::Arc;

use content_hash::Digest;
use humdrum::{MelodyNote, Voice};
use melody_models::{CancellationCheck, Cancelled, Window, WindowConfig, split_into_windows};
use rayon::prelude::*;

use crate::cache::{Query, QueryCache};

/// A computation whose result for a note depends only on the notes of its window.
pub(crate) trait WindowQuery: Sync + Sized {
    /// Names the query in the cache. `Self` cannot, since it may borrow a model.
    type Id: 'static;
    type Item: Clone + Send + Sync + 'static;
    /// A voice with fewer than twice this many windows is computed on the calling thread.
    const MIN_WINDOWS_PER_TASK: usize = 1;

    fn get_window_config(&self) -> WindowConfig;

    /// Returns one item for each index in `output_range`, a range of `context_notes`.
    fn compute_window(
        &self,
        context_notes: &[MelodyNote],
        output_range: Range<usize>,
    ) -> Vec<Self::Item>;

    /// Returns one item per note in `note_range`. It runs on the calling thread, so that a request for
    /// the viewport does not queue behind whole voices in rayon.
    fn compute_range(
        &self,
        cache: &QueryCache,
        voice: &Voice,
        note_range: Range<usize>,
    ) -> Vec<Self::Item> {
        if note_range.is_empty() {
            return Vec::new();
        }
        let windows = get_windows(cache, voice, self.get_window_config());
        let end = windows.partition_point(|window| window.output_range.start < note_range.end);
        let start =
            windows[..end].partition_point(|window| window.output_range.end <= note_range.start);
        let mut items = Vec::with_capacity(note_range.len());
        for window in &windows[start..end] {
            let (window_items, offset) =
                (get_window_items(self, cache, voice, window), window.output_range.start);
            let end_index = window_items.len().min(note_range.end - offset);
            items.extend_from_slice(
                &window_items[note_range.start.saturating_sub(offset)..end_index],
            );
        }
        items
    }

    /// Returns one item per note of `voice`, computing the windows in parallel.
    fn compute_voice(
        &self,
        cache: &QueryCache,
        voice: &Voice,
        check_cancellation: CancellationCheck,
    ) -> Result<Vec<Self::Item>, Cancelled> {
        let windows = get_windows(cache, voice, self.get_window_config());
        let window_items =
            windows.par_iter().with_min_len(Self::MIN_WINDOWS_PER_TASK).map(|window| {
                check_cancellation()?;
                Ok(get_window_items(self, cache, voice, window))
            });
        let mut items = Vec::with_capacity(voice.get_notes().len());
        for window_items in window_items.collect::<Result<Vec<_>, _>>()? {
            items.extend_from_slice(&window_items);
        }
        Ok(items)
    }
}

enum WindowsQuery {}

impl Query for WindowsQuery {
    type Key<'a> = (u64, WindowConfig);
    type Output = Vec<Window>;
}

struct WindowItemsQuery<Id, Item>(PhantomData<(Id, Item)>);

impl<Id: 'static, Item: Send + Sync + 'static> Query for WindowItemsQuery<Id, Item> {
    /// The digest of the context notes, and the output range within them.
    type Key<'a> = (Digest, Range<usize>);
    type Output = Vec<Item>;
}

pub(crate) fn get_windows(
    cache: &QueryCache,
    voice: &Voice,
    config: WindowConfig,
) -> Arc<Vec<Window>> {
    cache.get_or_compute::<WindowsQuery>((voice.get_id(), config), |_| {
        split_into_windows(voice.get_notes(), config)
    })
}

fn get_window_items<Q: WindowQuery>(
    query: &Q,
    cache: &QueryCache,
    voice: &Voice,
    window: &Window,
) -> Arc<Vec<Q::Item>> {
    let output_range = window.get_relative_output_range();
    let key = (voice.compute_notes_digest(window.context_range.clone()), output_range.clone());
    cache.get_or_compute::<WindowItemsQuery<Q::Id, Q::Item>>(key, |_| {
        query.compute_window(&voice.get_notes()[window.context_range.clone()], output_range)
    })
}
