//! Estimates the cost of assigning a field to a spine. A cost of 1 is slightly unusual, and 6 a likely error.

use super::Parser;
use super::lines::Line;
use crate::syntax::{
    Barline, Interpretation, InterpretationKind, KernNote, NoteFlags, RecordKind, SignifierKind,
    Signifiers, SpineType, TokenSummary,
};

/// The cost of a field that belongs on another kind of record.
pub(super) const IMPOSSIBLE_COST: f32 = 10_000.0;
/// The cost of a malformed note. No split or join may produce one.
pub(super) const MALFORMED_COST: f32 = 20.0;

/// The expected properties of one spine's field on one line.
pub(super) struct FieldModel {
    record_kind: RecordKind,
    spine_type: SpineType,
    /// Whether its previous note has ended, if that is known.
    expects_event: Option<bool>,
    /// The mean MIDI pitch of a neighbouring event in the bar.
    mean_pitch: Option<f32>,
}

impl Parser<'_> {
    pub(super) fn build_field_models(
        &self,
        kind: RecordKind,
        lookahead: &[Line],
    ) -> Vec<FieldModel> {
        let current_time = self.get_earliest_end();
        // After the first line, a spine that has had only null tokens is an unused staff.
        let is_first_line = self.state.spines.iter().all(|spine| !spine.has_started);
        let mut models: Vec<FieldModel> = (self.state.spines.iter())
            .map(|spine| {
                let previous_token =
                    spine.latest_event.map(|index| self.event_links[index as usize].token_index);
                FieldModel {
                    record_kind: kind,
                    spine_type: spine.spine_type,
                    expects_event: (self.has_reliable_timing()
                        && (spine.has_started || is_first_line))
                        .then_some(spine.end <= current_time),
                    mean_pitch: previous_token.and_then(|token_index| {
                        compute_mean_pitch(self.get_token_text(token_index as usize))
                    }),
                }
            })
            .collect();
        let spine_count = models.len();
        let aligned_lines =
            lookahead.iter().take_while(|line| line.iter_fields(self.text).count() == spine_count);
        for line in aligned_lines.filter(|line| !matches!(line.first_byte, Some(b'!' | b'*'))) {
            for (model, field) in models.iter_mut().zip(line.iter_fields(self.text)) {
                if model.spine_type == SpineType::Kern && model.mean_pitch.is_none() {
                    model.mean_pitch = compute_mean_pitch(field);
                }
            }
        }
        models
    }
}

impl FieldModel {
    pub fn compute_cost(&self, field: &str) -> f32 {
        let field_kind = RecordKind::from_first_byte(field.as_bytes()[0]);
        let is_kern = self.spine_type == SpineType::Kern;
        match self.record_kind {
            RecordKind::Data if !is_kern && field_kind == RecordKind::Barline => 4.0,
            kind if kind != field_kind => IMPOSSIBLE_COST,
            RecordKind::LocalComment => compute_comment_cost(field),
            RecordKind::Interpretation => compute_interpretation_cost(field, is_kern),
            RecordKind::Barline => {
                let barline = Barline::parse_token(field);
                6.0 * f32::from(barline.and_then(Barline::find_invalid_character).is_some())
                    + 2.0 * f32::from(field.starts_with("==="))
            }
            _ if field == "." => 6.0 * f32::from(is_kern && self.expects_event == Some(true)),
            _ if is_kern => self.compute_event_cost(field),
            _ => compute_text_cost(field, self.spine_type),
        }
    }

    fn compute_event_cost(&self, field: &str) -> f32 {
        let notes: Vec<KernNote> = KernNote::parse_all(field).collect();
        let summary = TokenSummary::from_notes(notes.iter().cloned());
        let is_grace = summary.flags.contains(NoteFlags::GRACE);
        let pitches = Vec::from_iter(notes.iter().filter_map(|note| Some(note.pitch?.to_midi())));
        let is_ordered = pitches.is_sorted() || pitches.iter().rev().is_sorted();
        let distance = self.mean_pitch.zip(compute_mean_pitch(field)).map(|(a, b)| (a - b).abs());
        let is_mixed = |note: &KernNote| {
            note.duration.is_some() && note.duration != summary.written_duration
                || note.flags.contains(NoteFlags::GRACE) != is_grace
        };
        let penalties = [
            (MALFORMED_COST, summary.has_error),
            (6.0, self.expects_event == Some(false) && !is_grace),
            (MALFORMED_COST, summary.flags.contains(NoteFlags::BARE_DURATION)),
            (4.0, notes.first().is_some_and(|note| note.duration.is_none()) && !is_grace),
            (3.0, notes.len() > 1 && summary.flags.contains(NoteFlags::REST)),
            (2.0, notes.iter().any(is_mixed)),
            (1.0, !is_ordered),
        ];
        penalties.iter().map(|&(cost, applies)| cost * f32::from(applies)).sum::<f32>()
            + distance.map_or(0.0, |semitones| (semitones / 8.0).min(3.0))
            + compute_signifier_cost(field)
    }
}

/// Penalises rare signifiers, and common ones in unconventional positions.
fn compute_signifier_cost(field: &str) -> f32 {
    use SignifierKind::*;
    let (mut cost, mut has_pitch_or_rest, mut previous_kind) = (0.0, false, Separator);
    let mut stem = None;
    for signifier in Signifiers::new(field) {
        let core = signifier.get_core_text(field);
        cost += match signifier.kind {
            Unknown => 8.0,
            Dot => 8.0,
            Duration if has_pitch_or_rest => 4.0,
            Accidental if previous_kind != Pitch => 4.0,
            Stem if stem.replace(core).is_some_and(|other| other != core) => 3.0,
            TieStart | SlurStart | PhraseStart => 2.0 * f32::from(has_pitch_or_rest),
            Articulation if core.starts_with(char::is_alphabetic) => 1.5,
            UserDefined | Appoggiatura | Ornament | GlissandoStart | GlissandoEnd => 1.5,
            Duration | Pitch | Rest | Grace | Unpitched | Separator => 0.0,
            _ => 2.0 * f32::from(!has_pitch_or_rest),
        };
        has_pitch_or_rest = signifier.kind != Separator
            && (has_pitch_or_rest || matches!(signifier.kind, Pitch | Rest));
        previous_kind = signifier.kind;
    }
    cost
}

/// For lyrics, dynamics, figures and every other type of spine.
fn compute_text_cost(field: &str, spine_type: SpineType) -> f32 {
    if spine_type == SpineType::InactiveKern {
        return MALFORMED_COST * f32::from(TokenSummary::from_text(field).has_error);
    }
    let is_lyric = spine_type == SpineType::Lyrics;
    let penalties = [
        (12.0, KernNote::is_in_text(field)),
        (4.0, field.starts_with('.') || field.contains(" .")),
        (if is_lyric { 0.5 } else { 3.0 }, field.ends_with('.')),
        (4.0, field.contains(['/', '\\'])),
        (4.0, field.starts_with(['\'', ';', '`', '^', 'J', 'L']) && !is_lyric),
        (4.0, field.starts_with(['#', ')', ']', '}', ';', ',', '>', '<']) && is_lyric),
        (3.0, is_lyric && has_inner_boundary(field)),
        (2.0, is_lyric && field.contains(|c: char| c.is_ascii_digit())),
        (2.0, is_lyric && !field.contains(char::is_alphabetic)),
        (0.5, field.contains(' ')),
    ];
    penalties.iter().map(|&(cost, applies)| cost * f32::from(applies)).sum()
}

/// Whether `lyric` looks like two concatenated syllables: `-ne-go`, `ein,dir`, `HerrLeid`.
fn has_inner_boundary(lyric: &str) -> bool {
    let inner = lyric.strip_prefix('-').unwrap_or(lyric);
    let inner = inner.strip_suffix('-').unwrap_or(inner);
    inner.contains('-')
        || inner.chars().zip(inner.chars().skip(1)).any(|(left, right)| {
            ",.;:!?".contains(left) && !"-.)]\"' ".contains(right)
                || left.is_lowercase() && right.is_uppercase()
        })
}

fn compute_comment_cost(field: &str) -> f32 {
    let comment_text = &field[1..];
    let has_inner_comment = comment_text.starts_with('!')
        || comment_text.contains(" !")
        || comment_text.contains("!LO:");
    6.0 * f32::from(has_inner_comment) + 3.0 * f32::from(comment_text.ends_with('!'))
}

fn compute_interpretation_cost(field: &str, is_kern: bool) -> f32 {
    use InterpretationKind::*;
    let Some(interpretation) = Interpretation::parse_token(field) else { return IMPOSSIBLE_COST };
    let penalties = [
        (
            6.0,
            field[1..].contains('*')
                && SpineType::from_name(interpretation.value) == SpineType::Other,
        ),
        (3.0, !interpretation.is_well_formed()),
        (1.0, interpretation.kind == Unknown),
        (1.0, !is_kern && matches!(interpretation.kind, Clef | KeySignature | Meter | Key)),
    ];
    penalties.iter().map(|&(cost, applies)| cost * f32::from(applies)).sum()
}

fn compute_mean_pitch(field: &str) -> Option<f32> {
    let pitches = KernNote::parse_all(field).filter_map(|note| note.get_sounding_pitch());
    let (sum, count) = pitches
        .fold((0.0, 0.0), |(sum, count), pitch| (sum + f32::from(pitch.to_midi()), count + 1.0));
    (count > 0.0).then(|| sum / count)
}
