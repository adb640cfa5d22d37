//! A residual block with a gated linear recurrence over rows, as in minGRU.
//!
//! The gates depend only on the input, so a whole sequence takes two matrix products instead of one per row.

use super::{
    Dense, Dropout, Matrix, ParameterLayout, SeededRng, approximate_exp, get_row, get_row_mut,
};

const STATE_SIZE: usize = 48;
const RELU_UNIT_COUNT: usize = 128;

pub struct GatedRecurrentBlock {
    /// Outputs the update gates, the candidate states and the ReLU pre-activations.
    input_projection: Dense,
    output_projection: Dense,
}

/// What the backward pass needs from the forward pass.
pub struct RecurrentActivations {
    input: Matrix,
    /// The gate values, each candidate minus the previous state, and the ReLU pre-activations.
    projected: Matrix,
    hidden: Matrix,
    dropout: Dropout,
}

impl GatedRecurrentBlock {
    pub fn new(layout: &mut ParameterLayout, width: usize) -> GatedRecurrentBlock {
        GatedRecurrentBlock {
            input_projection: layout.add_dense(width, 2 * STATE_SIZE + RELU_UNIT_COUNT, 1.0),
            output_projection: layout.add_dense(STATE_SIZE + RELU_UNIT_COUNT, width, 0.5),
        }
    }

    pub fn run_forward_pass(
        &self,
        weights: &[f32],
        input: Matrix,
        dropout_rate: f32,
        rng: Option<&mut SeededRng>,
    ) -> (Matrix, RecurrentActivations) {
        let mut projected = self.input_projection.run_forward_pass(weights, &input);
        let mut hidden = Matrix::zeros((input.nrows(), STATE_SIZE + RELU_UNIT_COUNT));
        let mut state = [0.0; STATE_SIZE];
        for index in 0..input.nrows() {
            let (gates, remainder) = get_row_mut(&mut projected, index).split_at_mut(STATE_SIZE);
            let (candidates, units) = remainder.split_at_mut(STATE_SIZE);
            for cell in 0..STATE_SIZE {
                // The biases give the cells initial time constants from one row to a few dozen.
                let gate_bias = cell as f32 * (4.0 / STATE_SIZE as f32) - 0.5;
                gates[cell] = 1.0 / (1.0 + approximate_exp(gate_bias - gates[cell]));
                candidates[cell] -= state[cell];
                state[cell] += gates[cell] * candidates[cell];
            }
            let (state_output, relu_output) =
                get_row_mut(&mut hidden, index).split_at_mut(STATE_SIZE);
            state_output.copy_from_slice(&state);
            relu_output
                .iter_mut()
                .zip(units)
                .for_each(|(output_value, unit)| *output_value = unit.max(0.0));
        }
        let dropout = Dropout::run_forward_pass(&mut hidden, dropout_rate, rng);
        let output = self.output_projection.run_forward_pass(weights, &hidden) + &input;
        (output, RecurrentActivations { input, projected, hidden, dropout })
    }

    /// Adds to `gradient`, and returns the gradient with respect to the input. `delta` is that of the output.
    pub fn run_backward_pass(
        &self,
        weights: &[f32],
        gradient: &mut [f32],
        activations: RecurrentActivations,
        delta: &Matrix,
    ) -> Matrix {
        let RecurrentActivations { input, mut projected, hidden, dropout } = activations;
        let mut hidden_delta =
            self.output_projection.run_backward_pass(weights, gradient, &hidden, delta);
        dropout.run_backward_pass(&mut hidden_delta);
        let mut carried_delta = [0.0; STATE_SIZE];
        for index in (0..input.nrows()).rev() {
            let (state_delta, unit_delta) = get_row(&hidden_delta, index).split_at(STATE_SIZE);
            let (gates, remainder) = get_row_mut(&mut projected, index).split_at_mut(STATE_SIZE);
            let (candidates, units) = remainder.split_at_mut(STATE_SIZE);
            for cell in 0..STATE_SIZE {
                let (gate, delta) = (gates[cell], carried_delta[cell] + state_delta[cell]);
                gates[cell] = delta * candidates[cell] * gate * (1.0 - gate);
                candidates[cell] = delta * gate;
                carried_delta[cell] = delta * (1.0 - gate);
            }
            for (unit, &delta) in units.iter_mut().zip(unit_delta) {
                *unit = if *unit > 0.0 { delta } else { 0.0 };
            }
        }
        self.input_projection.run_backward_pass(weights, gradient, &input, &projected) + delta
    }
}
