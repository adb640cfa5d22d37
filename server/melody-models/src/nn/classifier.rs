//! A multilayer perceptron (MLP) classifier over categorical features, with two ReLU layers.

use super::{
    CategoricalFeatures, Dense, Dropout, Embedding, Matrix, ParameterLayout, SeededRng,
    apply_softmax, get_row_mut,
};

const DROPOUT_RATE: f32 = 0.1;

pub struct MlpClassifier {
    pub layout: ParameterLayout,
    input: Embedding,
    hidden: Dense,
    output: Dense,
}

/// The result of a forward pass.
pub struct ClassifierPass {
    first_hidden: Matrix,
    dropout: Dropout,
    second_hidden: Matrix,
    pub probabilities: Matrix,
}

impl MlpClassifier {
    pub fn new(vocabulary_size: usize, width: usize, class_count: usize) -> MlpClassifier {
        let mut layout = ParameterLayout::default();
        MlpClassifier {
            input: layout.add_embedding(vocabulary_size, width, 0.05),
            hidden: layout.add_dense(width, width, 1.4),
            output: layout.add_dense(width, class_count, 0.5),
            layout,
        }
    }

    /// The probability of each class, one row per example.
    pub fn predict_probabilities(&self, weights: &[f32], features: &CategoricalFeatures) -> Matrix {
        self.run_forward(weights, features, None).probabilities
    }

    /// Adds the gradient of the cross-entropy loss against the target `classes` to `gradient`.
    pub fn accumulate_gradient(
        &self,
        weights: &[f32],
        gradient: &mut [f32],
        features: &CategoricalFeatures,
        classes: &[usize],
        rng: &mut SeededRng,
    ) {
        let ClassifierPass { first_hidden, dropout, second_hidden, probabilities: mut delta } =
            self.run_forward(weights, features, Some(rng));
        for (example, &class) in classes.iter().enumerate() {
            delta[(example, class)] -= 1.0;
        }
        let delta = backpropagate_relu(
            self.output.run_backward_pass(weights, gradient, &second_hidden, &delta),
            &second_hidden,
        );
        let mut delta = backpropagate_relu(
            self.hidden.run_backward_pass(weights, gradient, &first_hidden, &delta),
            &first_hidden,
        );
        dropout.run_backward_pass(&mut delta);
        self.input.run_backward_pass(gradient, features, &delta);
    }

    /// Applies dropout, for training, if `rng` is given.
    pub fn run_forward(
        &self,
        weights: &[f32],
        features: &CategoricalFeatures,
        rng: Option<&mut SeededRng>,
    ) -> ClassifierPass {
        let mut first_hidden = apply_relu(self.input.run_forward_pass(weights, features));
        let dropout = Dropout::run_forward_pass(&mut first_hidden, DROPOUT_RATE, rng);
        let second_hidden = apply_relu(self.hidden.run_forward_pass(weights, &first_hidden));
        let mut scores = self.output.run_forward_pass(weights, &second_hidden);
        (0..scores.nrows()).for_each(|index| apply_softmax(get_row_mut(&mut scores, index)));
        ClassifierPass { first_hidden, dropout, second_hidden, probabilities: scores }
    }
}

fn apply_relu(values: Matrix) -> Matrix {
    values.mapv_into(|value| value.max(0.0))
}

fn backpropagate_relu(mut delta: Matrix, activations: &Matrix) -> Matrix {
    delta.zip_mut_with(activations, |delta, &activation| {
        *delta = if activation > 0.0 { *delta } else { 0.0 }
    });
    delta
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;

    use super::*;
    use crate::nn::{TrainingConfig, train_adamw};

    #[test]
    fn classifier_learns_xor() {
        let (pairs, classes) = ([[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0]);
        let mut features = CategoricalFeatures::default();
        for pair in pairs {
            features.begin_example();
            pair.into_iter().for_each(|value| features.add_category(value, 2));
        }
        let classifier = MlpClassifier::new(features.get_vocabulary_size(), 16, 2);
        let mut weights = classifier.layout.initialize_weights(&mut SeededRng::seed_from_u64(1));
        let config =
            TrainingConfig { epochs: 300, batch_size: 1, learning_rate: 0.02, weight_decay: 0.0 };
        let accumulate_gradient =
            |_: &(), weights: &[f32], gradient: &mut [f32], rng: &mut SeededRng| {
                classifier.accumulate_gradient(weights, gradient, &features, &classes, rng);
            };
        train_adamw(
            &mut weights,
            &[()],
            config,
            &crate::progress::ignore_progress,
            accumulate_gradient,
        )
        .unwrap();
        let probabilities = classifier.predict_probabilities(&weights, &features);
        assert!((0..4).all(|example| probabilities[(example, classes[example])] > 0.9));
    }
}
