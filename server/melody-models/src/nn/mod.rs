//! Small neural networks and their training, independent of music.
//!
//! A network's weights are one flat `[f32]`, and its layers hold index ranges into it. A gradient has
//! the same shape, so serialization, validation and optimization are the same for every network.

mod adamw;
mod categorical_features;
mod classifier;
mod convolution;
mod embedding_bags;
mod embedding_table;
mod gated_recurrent;
#[cfg(test)]
pub mod gradient_check;
mod layers;
mod semi_markov;
mod sparse_features;
mod threads;

pub use adamw::{TrainingConfig, train_adamw};
pub use categorical_features::{CategoricalFeatures, compute_log_bucket};
pub use classifier::MlpClassifier;
pub use convolution::{ConvolutionActivations, ConvolutionBlock, Taps};
pub use embedding_bags::{BagRow, Category, EmbeddingBags, RelativeFeatures};
pub use embedding_table::EmbeddingTable;
pub use gated_recurrent::{GatedRecurrentBlock, RecurrentActivations};
pub use layers::{
    Dense, Dropout, Embedding, Matrix, ParameterLayout, add_slice, apply_softmax, approximate_exp,
    compute_sigmoid, dot_product, get_row, get_row_mut,
};
pub use semi_markov::{compute_segment_marginals, find_segment_ends};
pub use sparse_features::SparseFeatures;
pub use threads::set_thread_count_variable;

pub type SeededRng = rand::rngs::ChaCha8Rng;
