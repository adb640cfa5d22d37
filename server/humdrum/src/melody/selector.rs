//! Selects voices by position or name, as the `--voice` option does.

use std::num::NonZeroUsize;
use std::str::FromStr;

use super::Voice;

/// Selects voices from each piece.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum VoiceSelector {
    #[default]
    All,
    /// The voice with the highest mean pitch.
    Top,
    /// A 1-based position from the left.
    Number(NonZeroUsize),
    /// A part name or instrument code, matched case-insensitively.
    Named(String),
}

impl VoiceSelector {
    /// Returns the matching elements of `voices`, which are all the voices of a score.
    pub fn select_voices<'a>(&self, voices: &'a [Voice]) -> Vec<&'a Voice> {
        let pieces = voices.chunk_by(Voice::is_in_same_piece);
        match self {
            VoiceSelector::All => voices.iter().collect(),
            VoiceSelector::Top => pieces.filter_map(find_highest_voice).collect(),
            VoiceSelector::Number(number) => {
                pieces.filter_map(|piece| piece.get(number.get() - 1)).collect()
            }
            VoiceSelector::Named(name) => {
                voices.iter().filter(|voice| is_named(voice, name)).collect()
            }
        }
    }
}

impl FromStr for VoiceSelector {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<VoiceSelector, Self::Err> {
        Ok(match (text, text.parse::<usize>()) {
            ("all", _) => VoiceSelector::All,
            ("top", _) => VoiceSelector::Top,
            (_, Ok(number)) => {
                VoiceSelector::Number(number.try_into().or(Err("voices count from 1"))?)
            }
            (name, _) => VoiceSelector::Named(name.to_owned()),
        })
    }
}

fn find_highest_voice(voices: &[Voice]) -> Option<&Voice> {
    let mean_pitch = |voice: &Voice| {
        let pitches = voice.get_notes().iter().map(|note| f64::from(note.pitch.to_midi()));
        pitches.sum::<f64>() / voice.get_notes().len() as f64
    };
    voices.iter().max_by(|a, b| mean_pitch(a).total_cmp(&mean_pitch(b)))
}

fn is_named(voice: &Voice, requested_name: &str) -> bool {
    let track = &voice.get_piece().get_tracks()[voice.get_track()];
    let mut names = track.name.iter().chain(&track.instrument);
    names.any(|name| name.to_lowercase() == requested_name.to_lowercase())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::score::Score;

    #[test]
    fn select_voices_selects_per_piece() {
        let duet = "**kern\t**kern\n*I\"Descant\t*Ibass\n4cc\t4C\n*-\t*-\n";
        let voices = Score::parse_text(&format!("{duet}**kern\n4g\n*-\n")).extract_voices();
        let select_first_pitches = |selector: &str| {
            let selected = selector.parse::<VoiceSelector>().unwrap().select_voices(&voices);
            selected.iter().map(|voice| voice.get_notes()[0].pitch.to_string()).collect::<Vec<_>>()
        };
        assert_eq!(select_first_pitches("all"), ["cc", "C", "g"]);
        assert_eq!(select_first_pitches("top"), ["cc", "g"]);
        assert_eq!(select_first_pitches("2"), ["C"]);
        assert_eq!(
            [select_first_pitches("descant"), select_first_pitches("bass")],
            [["cc"], ["C"]]
        );
        assert!("0".parse::<VoiceSelector>().is_err());
    }
}
