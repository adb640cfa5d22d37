//! Respells the accidentals of figured bass and ornaments, which specify pitches relative to a note.

use humdrum::{
    AccidentalSign, AlteredFigure, Interval, KeySignature, LayoutComment, Pitch, SignifierKind,
    Time, Timeline, TimelineNote, Token,
};

use super::error::TokenError;
use crate::text_edit::TextEdit;

/// Maximum number of timeline notes scanned for the bass note that follows a rest.
const MAX_NOTES_IN_REST: usize = 4096;

/// The transposition interval of one staff, and its key signature before and after.
#[derive(Clone, Copy)]
pub(super) struct StaffChange {
    pub interval: Interval,
    pub old_signature: KeySignature,
    pub new_signature: KeySignature,
}

/// The lowest note of `track` that sounds at `onset`. Figures over a rest refer to the next note.
pub(super) fn find_bass_note(
    timeline: &Timeline,
    track: usize,
    onset: Time,
) -> Option<&TimelineNote> {
    let notes = timeline.get_notes();
    let is_candidate = |note: &&TimelineNote| {
        note.track == track && note.pitch.is_some() && !note.duration.is_zero()
    };
    let find_lowest = |time| {
        let sounding = timeline.find_sounding_at(time).into_iter().map(|index| &notes[index]);
        sounding.filter(is_candidate).min_by_key(|note| note.pitch.map(Pitch::to_midi))
    };
    find_lowest(onset).or_else(|| {
        let later_notes = &notes[notes.partition_point(|note| note.onset < onset)..];
        find_lowest(later_notes.iter().take(MAX_NOTES_IN_REST).find(is_candidate)?.onset)
    })
}

pub(super) fn transpose_figures(
    token: Token,
    bass: Pitch,
    change: StaffChange,
    edits: &mut Vec<TextEdit>,
) -> Result<(), TokenError> {
    for AlteredFigure { number, sign } in AlteredFigure::find_all(token.get_text()) {
        if let Some(new_text) = respell_sign(&sign, bass.step + number as i8 - 1, change)? {
            edits.push(TextEdit::replace_span(token.get_subspan(sign.range), new_text));
        }
    }
    Ok(())
}

/// The new text of a layout comment above `token`, or `None` if it prints no accidental.
///
/// An ornament's accidental is respelled. A note's is removed, since it records how the source
/// spelled the old pitch.
pub(super) fn transpose_layout_comment(
    comment: &str,
    token: Token,
    change: StaffChange,
) -> Result<Option<String>, TokenError> {
    let Some(layout) = LayoutComment::parse_token(comment) else { return Ok(None) };
    let ornament = token.iter_notes().find_map(|note| {
        let ornament = note
            .iter_signifiers(token.get_text())
            .find(|signifier| signifier.kind == SignifierKind::Ornament)?;
        Some((note.pitch?, ornament.get_core_text(token.get_text()).starts_with(['W', 'w'])))
    });
    let (mut parameters, mut has_accidental) = (String::new(), false);
    for (name, value) in layout.iter_parameters() {
        let mut value = value.map(str::to_owned);
        if matches!(name, "acc" | "uacc" | "lacc")
            && let Some(accidental_text) =
                value.as_mut().filter(|text| !matches!(text.as_str(), "none" | "false"))
        {
            has_accidental = true;
            let sign = AccidentalSign::find_all(accidental_text)
                .find(|sign| sign.range.len() == accidental_text.len());
            let ornament = ornament.filter(|_| matches!(layout.category, "TR" | "MOR" | "TURN"));
            let Some((sign, (pitch, is_lower_mordent))) = sign.zip(ornament) else { continue };
            let is_below = name == "lacc" || name == "acc" && is_lower_mordent;
            let step = pitch.step + if is_below { -1 } else { 1 };
            if let Some(new_text) = respell_sign(&sign, step, change)? {
                *accidental_text = new_text;
            }
        }
        parameters += &value.map_or(format!(":{name}"), |value| format!(":{name}={value}"));
    }
    Ok(has_accidental.then(|| match parameters.is_empty() {
        true => "!".to_owned(),
        false => format!("!LO:{}{parameters}", layout.category),
    }))
}

/// The new accidental text, or `None` if `sign` is still correct after `step` is transposed.
fn respell_sign(
    sign: &AccidentalSign,
    step: i8,
    change: StaffChange,
) -> Result<Option<String>, TokenError> {
    // Early sources cancel a flat in the key signature with a sharp, and a sharp with a flat.
    let resolve_pitch = |step: i8, signature: KeySignature| {
        let is_cancellation = sign.alteration * signature.get_pitch_on(step).alteration == -1;
        Pitch { step, alteration: if is_cancellation { 0 } else { sign.alteration } }
    };
    let old_pitch = resolve_pitch(step, change.old_signature);
    let new_pitch = old_pitch.transpose_by(change.interval).ok_or(TokenError::OutOfRange)?;
    let is_unchanged = new_pitch.alteration == old_pitch.alteration
        && resolve_pitch(new_pitch.step, change.new_signature) == new_pitch;
    Ok((!is_unchanged).then(|| new_pitch.format_kern_accidental()))
}
