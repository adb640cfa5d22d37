//! Beam search for the expansions of transform symbols that fit the duration of the original notes.

use std::ops::Range;

use bayes_transform::Symbol;
use humdrum::Pitch;
use kern_edit::rewrite::{NoteReplacement, NoteValue};

use super::constraints::TimePosition;
use super::cost::CostModel;
use super::source_transform::{NoteTransform, decode_symbol};

/// The number of hypotheses kept for each time position.
const BEAM_WIDTH: usize = 6;
/// Maximum number of hypothesis extensions in one search.
const MAX_STEPS: usize = 60_000;

/// A left-to-right beam search over one range of notes.
pub(super) struct BeamSearch<'a> {
    cost_model: &'a CostModel<'a>,
    transform: &'a NoteTransform,
    notes: Range<usize>,
    /// The cost of each changed note. A negative value rewards changes.
    change_cost: f32,
    /// Each note appended to a hypothesis, with the index of its predecessor.
    backpointers: Vec<(NoteValue, Option<usize>)>,
    remaining_steps: usize,
}

/// A partial expansion.
#[derive(Clone, Copy)]
pub(super) struct Hypothesis {
    position: TimePosition,
    last_pitch: Option<Pitch>,
    cost: f32,
    last_index: Option<usize>,
}

impl<'a> BeamSearch<'a> {
    pub fn new(
        cost_model: &'a CostModel<'a>,
        transform: &'a NoteTransform,
        notes: Range<usize>,
        change_cost: f32,
    ) -> BeamSearch<'a> {
        BeamSearch {
            cost_model,
            transform,
            notes,
            change_cost,
            backpointers: Vec::new(),
            remaining_steps: MAX_STEPS,
        }
    }

    pub fn create_initial_beam(&self) -> Vec<Hypothesis> {
        let position = self.cost_model.constraints.get_note_start(self.notes.start);
        vec![Hypothesis {
            position,
            last_pitch: self.cost_model.get_previous_pitch(position.note_index),
            cost: 0.0,
            last_index: None,
        }]
    }

    /// Extends each hypothesis of `beam` by each expansion of `options`, and prunes to `BEAM_WIDTH`.
    pub fn extend_beam(&mut self, beam: &[Hypothesis], options: &[Symbol]) -> Vec<Hypothesis> {
        let mut extended = Vec::new();
        for &option in options {
            let Some(remaining_steps) =
                self.remaining_steps.checked_sub(beam.len()).filter(|_| !beam.is_empty())
            else {
                break;
            };
            self.remaining_steps = remaining_steps;
            let transform = self.transform;
            match option.as_construct() {
                Some(id) => {
                    let positions = transform.get_construct(id).choices.iter();
                    extended.extend(positions.fold(beam.to_vec(), |current_beam, next_options| {
                        self.extend_beam(&current_beam, next_options)
                    }));
                }
                None => {
                    let note_value = transform.get_original(option).and_then(decode_symbol);
                    extended.extend(
                        beam.iter().filter_map(|&hypothesis| {
                            self.extend_hypothesis(hypothesis, note_value?)
                        }),
                    );
                }
            }
        }
        extended
            .sort_by(|a, b| a.position.time.cmp(&b.position.time).then(a.cost.total_cmp(&b.cost)));
        let groups = extended.chunk_by(|a, b| a.position == b.position);
        groups.flat_map(|hypotheses| hypotheses.iter().take(BEAM_WIDTH)).copied().collect()
    }

    /// Returns the expansions that fill `self.notes` exactly, by ascending cost, as minimal replacements.
    pub fn collect_completed(&self, beam: &[Hypothesis]) -> Vec<Vec<NoteReplacement>> {
        let compute_total_cost = |hypothesis: &Hypothesis| {
            hypothesis.cost
                + self.cost_model.compute_exit_cost(hypothesis.last_pitch, self.notes.end)
        };
        let mut completed: Vec<&Hypothesis> = beam
            .iter()
            .filter(|hypothesis| hypothesis.position.note_index == self.notes.end)
            .collect();
        completed.sort_by(|a, b| compute_total_cost(a).total_cmp(&compute_total_cost(b)));
        let to_replacements = |hypothesis: &Hypothesis| {
            let path =
                std::iter::successors(hypothesis.last_index, |&index| self.backpointers[index].1);
            let mut note_values: Vec<NoteValue> =
                path.map(|index| self.backpointers[index].0).collect();
            note_values.reverse();
            NoteReplacement { notes: self.notes.clone(), note_values }
                .split_minimal(self.cost_model.constraints.notes)
                .ok()
        };
        completed.into_iter().filter_map(to_replacements).collect()
    }

    fn extend_hypothesis(
        &mut self,
        hypothesis: Hypothesis,
        note_value: NoteValue,
    ) -> Option<Hypothesis> {
        let (position, cost) = self.cost_model.compute_step_cost(
            hypothesis.position,
            hypothesis.last_pitch,
            note_value,
            self.notes.end,
        )?;
        let constraints = &self.cost_model.constraints;
        let is_unchanged = constraints.has_original_rhythm(hypothesis.position, note_value)
            && note_value.pitch == constraints.notes[hypothesis.position.note_index].pitch;
        let cost = hypothesis.cost + cost + if is_unchanged { 0.0 } else { self.change_cost };
        self.backpointers.push((note_value, hypothesis.last_index));
        Some(Hypothesis {
            position,
            last_pitch: Some(note_value.pitch),
            cost,
            last_index: Some(self.backpointers.len() - 1),
        })
    }
}
