//! Progress reporting and cancellation.

/// Receives the completed fraction, in 0..=1. Returning `Err(Cancelled)` stops the operation.
pub type ProgressCallback<'a> = &'a (dyn Fn(f32) -> Result<(), Cancelled> + Sync);

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("cancelled")]
pub struct Cancelled;

/// A [`ProgressCallback`] that ignores progress and never cancels.
pub fn ignore_progress(_fraction: f32) -> Result<(), Cancelled> {
    Ok(())
}

/// Polled between bounded units of work. Returning `Err(Cancelled)` stops the operation.
pub type CancellationCheck<'a> = &'a (dyn Fn() -> Result<(), Cancelled> + Sync);

/// A [`CancellationCheck`] that never cancels.
pub fn ignore_cancellation() -> Result<(), Cancelled> {
    Ok(())
}
