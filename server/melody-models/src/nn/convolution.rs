//! A residual block with a 1D convolution of kernel size 3.

use super::{Dense, Dropout, Matrix, ParameterLayout, SeededRng, add_slice, get_row, get_row_mut};

/// For each row, the rows that the kernel reads before it, at it and after it. `None` is out of bounds.
pub struct Taps(Vec<[Option<usize>; 3]>);

pub struct ConvolutionBlock {
    kernel: Dense,
    output: Dense,
}

/// What the backward pass needs from the forward pass.
pub struct ConvolutionActivations {
    taps: Taps,
    patches: Matrix,
    hidden: Matrix,
    dropout: Dropout,
}

impl ConvolutionBlock {
    pub fn new(layout: &mut ParameterLayout, width: usize) -> ConvolutionBlock {
        let (kernel, output) =
            (layout.add_dense(3 * width, width, 1.0), layout.add_dense(width, width, 0.3));
        ConvolutionBlock { kernel, output }
    }

    /// Adds the block's output to `states`.
    pub fn run_forward_pass(
        &self,
        weights: &[f32],
        states: &mut Matrix,
        taps: Taps,
        dropout_rate: f32,
        rng: Option<&mut SeededRng>,
    ) -> ConvolutionActivations {
        let (row_count, width) = states.dim();
        let mut patches = Matrix::zeros((row_count, 3 * width));
        for (index, tap, source_index) in taps.iter_entries() {
            get_row_mut(&mut patches, index)[tap * width..][..width]
                .copy_from_slice(get_row(states, source_index));
        }
        let mut hidden = self
            .kernel
            .run_forward_pass(weights, &patches)
            .mapv_into(|activation| activation.max(0.0));
        let dropout = Dropout::run_forward_pass(&mut hidden, dropout_rate, rng);
        *states += &self.output.run_forward_pass(weights, &hidden);
        ConvolutionActivations { taps, patches, hidden, dropout }
    }

    /// Adds to `gradient`, and backpropagates `delta` in place from the block's output to its input.
    pub fn run_backward_pass(
        &self,
        weights: &[f32],
        gradient: &mut [f32],
        activations: &ConvolutionActivations,
        delta: &mut Matrix,
    ) {
        let width = delta.ncols();
        let mut hidden_delta =
            self.output.run_backward_pass(weights, gradient, &activations.hidden, delta);
        activations.dropout.run_backward_pass(&mut hidden_delta);
        hidden_delta.zip_mut_with(&activations.hidden, |delta, &activation| {
            *delta *= f32::from(activation > 0.0)
        });
        let patch_delta =
            self.kernel.run_backward_pass(weights, gradient, &activations.patches, &hidden_delta);
        for (index, tap, source_index) in activations.taps.iter_entries() {
            add_slice(
                get_row_mut(delta, source_index),
                &get_row(&patch_delta, index)[tap * width..][..width],
            );
        }
    }
}

impl Taps {
    /// `dilation` is the distance between taps, in rows.
    pub fn from_dilation(row_count: usize, dilation: usize) -> Taps {
        Taps::from_fn(row_count, |index| {
            [index.checked_sub(dilation), Some(index + dilation).filter(|&after| after < row_count)]
        })
    }

    /// `find_neighbours` returns the rows before and after a row.
    pub fn from_fn(
        row_count: usize,
        mut find_neighbours: impl FnMut(usize) -> [Option<usize>; 2],
    ) -> Taps {
        let create_taps = |index| {
            let [before, after] = find_neighbours(index);
            [before, Some(index), after]
        };
        Taps((0..row_count).map(create_taps).collect())
    }

    /// Yields `(row index, tap index, source row index)` for each tap that is in bounds.
    fn iter_entries(&self) -> impl Iterator<Item = (usize, usize, usize)> {
        (0..3).flat_map(|tap| {
            self.0
                .iter()
                .enumerate()
                .filter_map(move |(index, taps)| Some((index, tap, taps[tap]?)))
        })
    }
}
