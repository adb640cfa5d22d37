//! Tracks: a spine of the header together with all of its subspines.

use std::sync::Arc;

use crate::syntax::{Edition, Interpretation, InterpretationKind, SpineType, StaffContext};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Track {
    /// The exclusive interpretation, such as `**kern`.
    pub header: Arc<str>,
    pub spine_type: SpineType,
    /// The first printed name, from `*I"Soprano`.
    pub name: Option<Arc<str>>,
    /// The first instrument code, `soprn` from `*Isoprn`.
    pub instrument: Option<Arc<str>>,
    /// The first printed name of its group of staves, from `*I""Piano`.
    pub group_name: Option<Arc<str>>,
    pub(crate) context: StaffContext,
}

impl Track {
    pub(crate) fn new(header: &str) -> Track {
        Track {
            header: header.into(),
            spine_type: header.strip_prefix("**").map_or(SpineType::Other, SpineType::from_name),
            name: None,
            instrument: None,
            group_name: None,
            context: StaffContext::default(),
        }
    }

    /// The part's name, its instrument code, its group's name, or `Spine 2` for index 1.
    pub fn format_label(&self, index: usize) -> String {
        let name = self.name.as_ref().or(self.instrument.as_ref()).or(self.group_name.as_ref());
        name.map_or_else(|| format!("Spine {}", index + 1), |name| name.to_string())
    }

    /// The index of the nearest `**kern` track at or left of `index`, which is the staff of its lyrics or dynamics.
    pub fn find_staff_index(tracks: &[Track], index: usize) -> Option<usize> {
        tracks[..=index].iter().rposition(|track| track.spine_type == SpineType::Kern)
    }

    /// Whether its header is probably a misspelling of `**kern`.
    pub fn is_misspelled_kern(&self) -> bool {
        const MISSPELLINGS: [&str; 9] =
            ["kern", "krn", "ker", "ken", "kren", "kenr", "kerm", "kernn", "kenrn"];
        let name = self.header.trim_start_matches('*');
        self.spine_type == SpineType::Other
            && (MISSPELLINGS.iter().any(|misspelling| name.eq_ignore_ascii_case(misspelling))
                || ["kern,", "kern;"].iter().any(|prefix| name.starts_with(prefix))
                || name.contains("**"))
    }

    pub(crate) fn apply_interpretation(&mut self, interpretation: Interpretation) {
        let value = interpretation.value.trim();
        let name = match interpretation.kind {
            InterpretationKind::InstrumentName => &mut self.name,
            InterpretationKind::GroupName => &mut self.group_name,
            InterpretationKind::InstrumentCode if value.starts_with(char::is_lowercase) => {
                &mut self.instrument
            }
            _ => {
                self.context.apply_interpretation(interpretation);
                return;
            }
        };
        if interpretation.edition == Edition::Main && !value.is_empty() {
            name.get_or_insert_with(|| value.into());
        }
    }
}
