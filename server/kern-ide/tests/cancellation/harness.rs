//! Cancels a query at chosen polls of its [`CancellationCheck`].

use std::fmt::Debug;
use std::sync::Mutex;

use humdrum::Score;
use kern_analysis::Analysis;
use kern_analysis::models::Models;
use melody_models::{CancellationCheck, Cancelled, ignore_cancellation};
use rayon::ThreadPoolBuilder;

use crate::allocations::get_allocation_count;

/// Returning from a cancelled query may allocate, but analysing even one window allocates more.
const MAX_ALLOCATIONS_AFTER_FAILURE: usize = 16;

/// One run of a query.
struct Trace<T> {
    result: Result<T, Cancelled>,
    /// The allocation counts of the intervals before, between and after the polls.
    interval_work: Vec<usize>,
}

/// Asserts that `query`, on an analysis of `text`:
///
/// - does at most `max_interval_percent` of its work without polling,
/// - returns `Cancelled` at the first poll that fails, with almost no further work,
/// - afterwards returns the same result as on a new analysis.
pub fn assert_cancellable<T: PartialEq + Debug>(
    text: &str,
    max_interval_percent: usize,
    query: impl Fn(&Analysis, CancellationCheck) -> Result<T, Cancelled> + Sync,
) {
    // With one thread, the polls have a fixed order and one counter sees all allocations.
    ThreadPoolBuilder::new().num_threads(1).build().unwrap().install(|| {
        let models = Models::default();
        let create_analysis = || {
            let analysis = Analysis::new(Score::parse_text(text), models.clone());
            // Parsing and extracting the voices cannot be cancelled.
            analysis.get_voices();
            analysis
        };
        // This run also loads the models, so that the traces exclude that work.
        let expected = query(&create_analysis(), &ignore_cancellation).unwrap();

        let Trace { result, interval_work } = trace_query(&create_analysis(), usize::MAX, &query);
        assert_eq!(result.as_ref(), Ok(&expected));
        let (total_work, poll_count) =
            (interval_work.iter().sum::<usize>(), interval_work.len() - 1);
        assert!(
            interval_work.iter().all(|work| work * 100 <= total_work * max_interval_percent),
            "an interval exceeds {max_interval_percent}% of the work: {interval_work:?}"
        );

        for failing_index in [0, poll_count / 2, poll_count * 3 / 4, poll_count - 1] {
            let case = format!("poll {failing_index} of {poll_count} fails");
            let analysis = create_analysis();
            let Trace { result, interval_work } = trace_query(&analysis, failing_index, &query);
            assert_eq!(result.err(), Some(Cancelled), "{case}");
            let [final_work] = interval_work[failing_index + 1..] else {
                panic!("{case}, and the query polls again: {interval_work:?}")
            };
            assert!(
                final_work <= MAX_ALLOCATIONS_AFTER_FAILURE,
                "{case}: {final_work} allocations"
            );
            assert_eq!(query(&analysis, &ignore_cancellation).as_ref(), Ok(&expected), "{case}");
        }
    });
}

/// Runs `query` with a check that fails from the poll at `failing_index` on.
fn trace_query<T>(
    analysis: &Analysis,
    failing_index: usize,
    query: impl Fn(&Analysis, CancellationCheck) -> Result<T, Cancelled>,
) -> Trace<T> {
    let allocation_counts = Mutex::new(vec![get_allocation_count()]);
    let result = query(analysis, &|| {
        let mut allocation_counts = allocation_counts.lock().unwrap();
        let poll_index = allocation_counts.len() - 1;
        allocation_counts.push(get_allocation_count());
        if poll_index < failing_index { Ok(()) } else { Err(Cancelled) }
    });
    let mut allocation_counts = allocation_counts.into_inner().unwrap();
    allocation_counts.push(get_allocation_count());
    let interval_work = allocation_counts.array_windows().map(|[start, end]| end - start).collect();
    Trace { result, interval_work }
}
