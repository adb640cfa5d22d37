//! A cache of query results that persists across edits, keyed by the queries' inputs.

use std::any::{Any, TypeId};
use std::convert::Infallible;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use content_hash::{ContentHash, Digest, compute_digest};
use rustc_hash::FxHashMap;

/// How many generations an unused entry is kept. Entries with dependencies are large and cheap to
/// recompute, so they expire sooner than leaf entries.
const MAX_COMPOSITE_AGE: u64 = 2;
const MAX_LEAF_AGE: u64 = 32;

/// Names a cached computation. The implementing type has no values.
pub trait Query: 'static {
    /// Must cover every input of the computation, except the models, which are fixed for each cache.
    type Key<'a>: ContentHash;
    type Output: Send + Sync + 'static;
}

#[derive(Default)]
pub struct QueryCache {
    store: Arc<Mutex<CacheStore>>,
    /// Inside a computation, the entries that it has read so far.
    dependencies: Option<Mutex<Vec<Arc<CacheEntry>>>>,
}

#[derive(Default)]
struct CacheStore {
    /// Each entry with the generation in which it was last used.
    entries: FxHashMap<EntryKey, (Arc<CacheEntry>, u64)>,
    generation: u64,
}

/// The [`Query`] type, and the digest of its key.
type EntryKey = (TypeId, Digest);

struct CacheEntry {
    value: Arc<dyn Any + Send + Sync>,
    dependencies: Vec<Arc<CacheEntry>>,
}

impl QueryCache {
    /// Returns the result of `Q` for `key`, calling `compute` on a miss.
    ///
    /// Entries that `compute` reads through its cache argument are retained as long as its result is.
    /// Two threads may compute the same result at once: waiting instead could deadlock under rayon.
    pub fn get_or_compute<Q: Query>(
        &self,
        key: Q::Key<'_>,
        compute: impl FnOnce(&QueryCache) -> Q::Output,
    ) -> Arc<Q::Output> {
        let Ok(output) = self.get_or_try_compute::<Q, Infallible>(key, |cache| Ok(compute(cache)));
        output
    }

    /// Like [`Self::get_or_compute`]. An error is not cached, but the entries computed before it are.
    pub fn get_or_try_compute<Q: Query, E>(
        &self,
        key: Q::Key<'_>,
        compute: impl FnOnce(&QueryCache) -> Result<Q::Output, E>,
    ) -> Result<Arc<Q::Output>, E> {
        let key = (TypeId::of::<Q>(), compute_digest(&key));
        let cached_entry = lock_mutex(&self.store).touch_entry(key);
        let entry = match cached_entry {
            Some(entry) => entry,
            None => {
                let tracking_cache =
                    QueryCache { store: self.store.clone(), dependencies: Some(Mutex::default()) };
                let value = Arc::new(compute(&tracking_cache)?);
                let dependencies = tracking_cache.dependencies.unwrap_or_default();
                let dependencies =
                    dependencies.into_inner().unwrap_or_else(PoisonError::into_inner);
                let entry = Arc::new(CacheEntry { value, dependencies });
                lock_mutex(&self.store).insert_entry(key, entry.clone());
                entry
            }
        };
        let output = entry.value.clone().downcast().expect("the key determines the output type");
        if let Some(dependencies) = &self.dependencies {
            lock_mutex(dependencies).push(entry);
        }
        Ok(output)
    }

    pub(crate) fn share_store(&self) -> QueryCache {
        QueryCache { store: self.store.clone(), dependencies: None }
    }

    pub(crate) fn advance_generation(&self) {
        let mut store = lock_mutex(&self.store);
        store.generation += 1;
        let current_generation = store.generation;
        store.entries.retain(|_, (entry, last_used)| {
            if Arc::strong_count(entry) > 1 {
                *last_used = current_generation;
            }
            current_generation - *last_used
                <= if entry.dependencies.is_empty() { MAX_LEAF_AGE } else { MAX_COMPOSITE_AGE }
        });
    }
}

impl CacheStore {
    fn insert_entry(&mut self, key: EntryKey, entry: Arc<CacheEntry>) {
        self.entries.insert(key, (entry, self.generation));
    }

    fn touch_entry(&mut self, key: EntryKey) -> Option<Arc<CacheEntry>> {
        let (entry, last_used) = self.entries.get_mut(&key)?;
        *last_used = self.generation;
        Some(entry.clone())
    }
}

pub(crate) fn lock_mutex<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use super::*;

    enum SquareQuery {}

    impl Query for SquareQuery {
        type Key<'a> = u32;
        type Output = u32;
    }

    enum CubeQuery {}

    impl Query for CubeQuery {
        type Key<'a> = u32;
        type Output = u32;
    }

    enum SumQuery {}

    impl Query for SumQuery {
        type Key<'a> = &'a [u32];
        type Output = u32;
    }

    #[test]
    fn get_or_compute_identifies_entry_by_query_type_and_key() {
        let cache = QueryCache::default();
        assert_eq!(*cache.get_or_compute::<SquareQuery>(3, |_| 9), 9);
        assert_eq!(*cache.get_or_compute::<CubeQuery>(3, |_| 27), 27);
        assert_eq!(
            *cache.get_or_compute::<SquareQuery>(3, |_| unreachable!("the entry is cached")),
            9
        );
    }

    #[test]
    fn get_or_try_compute_does_not_cache_error() {
        let cache = QueryCache::default();
        assert_eq!(cache.get_or_try_compute::<SquareQuery, _>(3, |_| Err(())), Err(()));
        assert_eq!(*cache.get_or_compute::<SquareQuery>(3, |_| 9), 9);
    }

    #[test]
    fn advance_generation_keeps_dependencies_until_dependent_is_evicted() {
        let (cache, compute_count) = (QueryCache::default(), Cell::new(0));
        let sum_squares = |numbers: &[u32]| {
            *cache.get_or_compute::<SumQuery>(numbers, |cache| {
                let square = |&n: &u32| {
                    *cache.get_or_compute::<SquareQuery>(n, |_| {
                        compute_count.set(compute_count.get() + 1);
                        n * n
                    })
                };
                numbers.iter().map(square).sum::<u32>()
            })
        };
        for _ in 0..100 {
            assert_eq!(sum_squares(&[1, 2, 3]), 14);
            cache.advance_generation();
        }
        assert_eq!((sum_squares(&[1, 2, 4]), compute_count.get()), (21, 4));
        (0..100).for_each(|_| cache.advance_generation());
        assert!(lock_mutex(&cache.store).entries.is_empty());
    }
}
