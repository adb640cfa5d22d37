//! The network of both score models. It gives each candidate pitch a logit.
//!
//! Feature embeddings are summed per note, then per pitch class, then per candidate, so that shared
//! features are added once. Candle differentiates it.

use std::array;
use std::sync::Arc;

use candle_core::{Device, Result, Tensor, Var};
use half::f16;
use half::slice::HalfFloatSliceExt;
use humdrum::{Pitch, ScoreNote};
use serde::{Deserialize, Serialize};

use super::batch::Batch;
use super::context::{Mask, NoteContext};
use super::lines::Side;
use super::linked_score::LinkedScore;
use crate::model_file::Parameters;
use crate::nn::{EmbeddingTable, ParameterLayout, SeededRng, add_slice};

const NOTE_WIDTH: usize = 64;
const HIDDEN_WIDTH: usize = 32;
const TABLE_COUNT: usize = 3;
const MATRIX_COUNT: usize = 4;

/// The row count, column count and initial standard deviation of each table, and then of each matrix.
#[derive(Clone, Copy)]
pub struct Architecture([(usize, usize, f32); TABLE_COUNT + MATRIX_COUNT]);

#[derive(Clone)]
pub struct Network {
    tables: [Arc<EmbeddingTable>; TABLE_COUNT],
    matrices: [Tensor; MATRIX_COUNT],
}

/// Sums the gradients of several batches at the same weights.
pub struct GradientAccumulator<'a> {
    network: Network,
    /// One slice for each table, and then for each matrix.
    sums: [&'a mut [f32]; TABLE_COUNT + MATRIX_COUNT],
}

/// The weights in a model file, as little-endian half-precision numbers.
#[derive(Clone, Serialize, Deserialize)]
pub struct StoredWeights(#[serde(with = "serde_bytes")] Vec<u8>);

impl Architecture {
    /// For a model that reads `sides`. `width` is that of a candidate's embedding, a multiple of 64.
    pub fn new(sides: &'static [Side], width: usize) -> Architecture {
        let score = LinkedScore::new(&[ScoreNote::default()], sides);
        let mut batch = Batch::default();
        let context = NoteContext::new(score.get_window(0..1), 0, Mask::Note);
        batch.add_note(&context, [Some(Pitch::from_fifths(0))].into_iter());
        let scale_deviation = |gain: f32, input_count: usize| gain / (input_count as f32).sqrt();
        Architecture([
            (batch.notes.vocabulary_size, NOTE_WIDTH, 0.1),
            (batch.classes.vocabulary_size, width, 0.04),
            (batch.candidates.vocabulary_size, width, 0.04),
            (1, NOTE_WIDTH, 0.0),
            (NOTE_WIDTH, width, scale_deviation(0.5, NOTE_WIDTH)),
            (width, HIDDEN_WIDTH, scale_deviation(1.0, width)),
            (HIDDEN_WIDTH, 1, scale_deviation(1.0, HIDDEN_WIDTH)),
        ])
    }

    pub fn initialize_weights(self, rng: &mut SeededRng) -> Vec<f32> {
        self.create_layout().initialize_weights(rng)
    }

    /// Returns `None` if `stored` does not fit this architecture.
    pub fn load_network(self, stored: &StoredWeights) -> Option<Network> {
        let weights = stored.to_weights();
        self.create_layout().is_valid_weights(&weights).then(|| self.create_network(&weights, Ok))
    }

    /// `gradient` has the layout of `weights`.
    pub fn create_accumulator<'a>(
        self,
        weights: &[f32],
        mut gradient: &'a mut [f32],
    ) -> GradientAccumulator<'a> {
        GradientAccumulator {
            network: self
                .create_network(weights, |matrix| Ok(Var::from_tensor(&matrix)?.into_inner())),
            sums: self.0.map(|(row_count, column_count, _)| {
                gradient.split_off_mut(..row_count * column_count).expect("gradient has the layout")
            }),
        }
    }

    fn create_layout(self) -> ParameterLayout {
        let mut layout = ParameterLayout::default();
        for (row_count, column_count, standard_deviation) in self.0 {
            layout.reserve_weights(row_count * column_count, standard_deviation);
        }
        layout
    }

    fn create_network(
        self,
        mut weights: &[f32],
        wrap_matrix: fn(Tensor) -> Result<Tensor>,
    ) -> Network {
        // Callers run windows and batches in parallel, and some must not wait for a thread pool.
        gemm::set_threading_threshold(usize::MAX);
        let parts = self.0.map(|(row_count, column_count, _)| {
            let values =
                weights.split_off(..row_count * column_count).expect("weights have the layout");
            (values, (row_count, column_count))
        });
        Network {
            tables: array::from_fn(|index| EmbeddingTable::new(parts[index].0, parts[index].1.1)),
            matrices: array::from_fn(|index| {
                let (values, shape) = parts[TABLE_COUNT + index];
                let matrix = Tensor::from_slice(values, shape, &Device::Cpu).and_then(wrap_matrix);
                matrix.expect("values match the shape")
            }),
        }
    }
}

impl Network {
    /// Returns one logit for each candidate of `batch`.
    pub fn compute_logits(&self, batch: Batch) -> Vec<f32> {
        if batch.count_candidates() == 0 {
            return Vec::new();
        }
        to_values(&self.run_forward_pass(batch).expect("the shapes of the network agree"))
    }

    pub fn collect_weights(&self) -> Vec<f32> {
        let table_weights = self.tables.iter().flat_map(|table| table.iter_weights());
        table_weights.chain(self.matrices.iter().flat_map(to_values)).collect()
    }

    fn run_forward_pass(&self, batch: Batch) -> Result<Tensor> {
        let [note_table, class_table, candidate_table] = &self.tables;
        let [bias, projection, hidden, output] = &self.matrices;
        let notes = note_table.sum_rows(batch.notes, bias, true)?.matmul(projection)?;
        let classes = class_table.sum_rows(batch.classes, &notes, false)?;
        let candidates = candidate_table.sum_rows(batch.candidates, &classes, true)?;
        candidates.matmul(hidden)?.relu()?.matmul(output)?.flatten_all()
    }
}

impl GradientAccumulator<'_> {
    /// `compute_loss` takes the logits of `batch`.
    pub fn add_batch(&mut self, batch: Batch, compute_loss: impl FnOnce(Tensor) -> Result<Tensor>) {
        let loss = self.network.run_forward_pass(batch).and_then(compute_loss);
        let gradients =
            loss.and_then(|loss| loss.backward()).expect("the shapes of the loss agree");
        for (matrix, sums) in self.network.matrices.iter().zip(&mut self.sums[TABLE_COUNT..]) {
            add_slice(
                sums,
                &to_values(gradients.get(matrix).expect("the loss reads every matrix")),
            );
        }
    }

    /// Completes the gradient with that of the tables.
    pub fn finish_gradient(self) {
        self.network
            .tables
            .iter()
            .zip(self.sums)
            .for_each(|(table, sums)| table.add_gradient_to(sums));
    }
}

fn to_values(tensor: &Tensor) -> Vec<f32> {
    tensor.flatten_all().and_then(|tensor| tensor.to_vec1()).expect("the tensors hold f32")
}

impl StoredWeights {
    pub fn from_weights(weights: &[f32]) -> StoredWeights {
        StoredWeights(
            weights.iter().flat_map(|&weight| f16::from_f32(weight).to_le_bytes()).collect(),
        )
    }

    fn to_weights(&self) -> Vec<f32> {
        let pairs = self.0.as_chunks().0.iter();
        Vec::from_iter(pairs.map(|&bytes| f16::from_le_bytes(bytes))).to_f32_vec()
    }
}

impl Parameters for StoredWeights {
    /// [`Architecture::load_network`] validates the weights.
    fn is_valid(&self) -> bool {
        self.0.len().is_multiple_of(2)
    }
}

#[cfg(test)]
mod tests {
    use humdrum::Score;

    use super::*;
    use crate::nn::gradient_check::{assert_gradient_matches, create_random_weights};

    /// Checks the backward pass of [`EmbeddingTable`], which candle does not derive.
    #[test]
    fn gradient_matches_finite_differences() {
        let text = "**kern\t**kern\n4C\t4e 4g\n4D\t4f\n*-\t*-\n";
        let notes = Score::parse_text(text).iter_pieces().next().unwrap().extract_score_notes();
        let score = LinkedScore::new(notes.get_notes(), &[Side::Before]);
        let create_batch = || {
            let mut batch = Batch::default();
            let context = NoteContext::new(score.get_window(4..5), 0, Mask::Note);
            batch.add_note(
                &context,
                [53, 65, 67].map(|midi| Some(Pitch::from_midi(midi, 0))).into_iter(),
            );
            batch
        };
        let architecture = Architecture::new(&[Side::Before], 64);
        let weights = create_random_weights(&architecture.create_layout());
        let mut gradient = vec![0.0; weights.len()];
        let mut accumulator = architecture.create_accumulator(&weights, &mut gradient);
        accumulator.add_batch(create_batch(), |logits| logits.sum_all());
        accumulator.finish_gradient();
        assert_gradient_matches(&architecture.create_layout(), &weights, &gradient, |weights| {
            let logits = architecture.create_network(weights, Ok).compute_logits(create_batch());
            logits.into_iter().map(f64::from).sum()
        });
    }
}
