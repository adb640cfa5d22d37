//! The preview's structure view: the transform and the grammar's parse of one voice, as trees.

use std::ops::Range;

use bayes_transform::ConstructId;
use humdrum::{Position, Voice};
use kern_analysis::Analysis;
use kern_analysis::grammar::{Ornament, compute_ornaments};
use kern_analysis::repetition::VoiceConstructs;
use kern_edit::NoteLocation;
use melody_models::Prediction;
use melody_models::grammar::Elaboration;
use melody_search::intersect_ranges;
use serde::Serialize;

use crate::settings::Settings;

/// The maximum number of notes in a structure view.
const MAX_STRUCTURE_NOTE_COUNT: usize = 192;

#[derive(Debug, Default, PartialEq, Serialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
pub struct StructureView {
    pub voice: String,
    pub notes: Vec<StructureNote>,
    pub transform: Vec<TreeNode>,
    pub grammar: Vec<TreeNode>,
}

#[derive(Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
pub struct StructureNote {
    #[serde(rename = "place")]
    pub location: NoteLocation,
    pub text: String,
    pub surprisal: f32,
}

/// A node over the structure's notes `first..=last`, at a level above every node inside it.
#[derive(Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
pub struct TreeNode {
    pub label: String,
    pub detail: String,
    pub first: usize,
    pub last: usize,
    pub level: usize,
}

/// The structure of the voice at `position`. For a long voice, a window of notes around `position`.
pub fn compute_structure(
    analysis: &Analysis,
    settings: &Settings,
    position: Position,
) -> Option<StructureView> {
    let voice = analysis.find_voice_at(position)?;
    let (note_count, cursor_index) =
        (voice.get_notes().len(), voice.find_notes_in(0..position.line).end);
    // The window moves in steps, so that the view does not shift on every cursor movement.
    let step = MAX_STRUCTURE_NOTE_COUNT / 3;
    let start = ((cursor_index / step).saturating_sub(1) * step)
        .min(note_count.saturating_sub(MAX_STRUCTURE_NOTE_COUNT));
    let notes = start..note_count.min(start + MAX_STRUCTURE_NOTE_COUNT);
    let build_note = |(note_index, prediction): (usize, Prediction)| {
        let (token, member) = voice.iter_tokens(note_index).next()?;
        Some(StructureNote {
            location: NoteLocation::from_token(token, member),
            text: token.get_text()[token.iter_notes().nth(member)?.range].to_owned(),
            surprisal: prediction.surprisal.0,
        })
    };
    let predictions = notes.clone().zip(analysis.predict_notes(voice, notes.clone()));
    let constructs =
        VoiceConstructs::new(analysis, voice, settings.repetition.to_construct_options());
    Some(StructureView {
        voice: voice.get_name(),
        notes: predictions.map(build_note).collect::<Option<_>>()?,
        transform: build_transform_tree(&constructs, notes.clone()),
        grammar: build_grammar_tree(analysis, voice, notes),
    })
}

/// Returns every use at every level, clipped to `notes` and indexed from `notes.start`.
fn build_transform_tree(constructs: &VoiceConstructs, notes: Range<usize>) -> Vec<TreeNode> {
    let mut tree = Vec::new();
    for segment in constructs.iter_segments(notes.clone()) {
        for (index, construct) in segment.transform.get_constructs().iter().enumerate() {
            let id = ConstructId(index);
            let uses = segment
                .transform
                .iter_uses(id)
                .map(|node| intersect_ranges(&segment.get_note_range(node), &notes));
            tree.extend(uses.filter(|visible_notes| !visible_notes.is_empty()).map(
                |visible_notes| TreeNode {
                    label: id.to_string(),
                    detail: segment.transform.format_construct(id),
                    first: visible_notes.start - notes.start,
                    last: visible_notes.end - 1 - notes.start,
                    level: construct.level,
                },
            ));
        }
    }
    tree.sort_by_key(|node| (node.level, node.first));
    tree
}

/// Builds a node for each ornament whose parents lie within `notes`, spanning both parents.
fn build_grammar_tree(analysis: &Analysis, voice: &Voice, notes: Range<usize>) -> Vec<TreeNode> {
    let melody_notes = &voice.get_notes()[notes.clone()];
    let ornaments = compute_ornaments(analysis, voice, notes).into_iter().enumerate();
    let candidates = ornaments.filter_map(|(note_index, ornament)| {
        let Ornament { elaboration, left_distance, right_distance, .. } = ornament?;
        let (first, last) =
            (note_index.checked_sub(left_distance)?, note_index + right_distance.unwrap_or(0));
        let [left_pitch, pitch, right_pitch] =
            [first, note_index, last].map(|index| melody_notes.get(index).map(|note| note.pitch));
        let detail = match elaboration {
            Elaboration::Repeated => format!("{} again", pitch?),
            _ => format!("{} between {} and {}", pitch?, left_pitch?, right_pitch?),
        };
        right_pitch.map(|_| TreeNode {
            label: elaboration.to_string(),
            detail,
            first,
            last,
            level: 1,
        })
    });
    let mut candidates: Vec<TreeNode> = candidates.collect();
    candidates.sort_by_key(|node| node.last - node.first);
    let mut nodes: Vec<TreeNode> = Vec::new();
    for mut node in candidates {
        let overlapping =
            nodes.iter().filter(|other| other.first < node.last && node.first < other.last);
        // In a long voice, the parses of adjacent windows may conflict, so keep only nodes that nest.
        if overlapping.clone().all(|other| node.first <= other.first && other.last <= node.last) {
            node.level += overlapping.map(|other| other.level).max().unwrap_or(0);
            nodes.push(node);
        }
    }
    nodes.sort_by_key(|node| (node.first, node.level));
    nodes
}
