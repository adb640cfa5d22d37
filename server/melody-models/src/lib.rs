//! Models of pitch and of phrase and section boundaries, their fitting and their files.

pub mod boundary;
pub mod comparison;
pub mod corpus;
mod default_model;
mod dirichlet;
pub mod grammar;
mod markov;
pub mod model_file;
mod neural;
mod nn;
mod note_features;
pub mod pitch_error;
mod pitch_range;
pub mod ppm;
mod prediction;
mod progress;
pub mod registry;
pub mod score;
pub mod section;
#[cfg(test)]
mod testing;
mod training_data;
mod window;

pub use nn::set_thread_count_variable;
pub use prediction::{Bits, Distribution, PitchModel, Prediction, predict_voice, predict_window};
pub use progress::{
    CancellationCheck, Cancelled, ProgressCallback, ignore_cancellation, ignore_progress,
};
pub use window::{Window, WindowConfig, split_into_windows, split_pitches_into_windows};
