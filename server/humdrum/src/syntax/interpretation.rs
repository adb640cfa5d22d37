//! Classifies interpretations.

use super::clef::Clef;
use super::key_signature::WrittenSignature;
use crate::theory::{Key, KeySignature, Meter};

/// A token that begins with `*`. `kind` is inferred from its prefix: for a malformed value, the
/// method that parses the typed value returns `None`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Interpretation<'a> {
    pub kind: InterpretationKind,
    pub edition: Edition,
    /// Whether an `X` prefix switches it off, as in `*Xped`.
    pub is_cancelled: bool,
    /// The end of the token, after the text that names the kind: `G2` in `*clefG2`.
    pub value: &'a str,
}

/// Which version of the score an interpretation describes. Only `Main` is in force.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Edition {
    Main,
    /// `*oclefC1`
    Original,
    /// `*mclefG2`
    Modern,
    /// `*vk[b-]`: printed in place of the main one.
    Visual,
    /// `*yyk[b-]`
    Hidden,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum InterpretationKind {
    Null,
    /// `**kern`
    Exclusive,

    Split,
    Join,
    Exchange,
    Add,
    Terminate,

    // From `Part` to `Articulations`, each applies until the next of its kind. They are in the
    // conventional order of a header.
    Part,
    Staff,
    Group,
    GroupName,
    GroupAbbreviation,
    InstrumentName,
    InstrumentAbbreviation,
    InstrumentTransposition,
    InstrumentClass,
    InstrumentGroup,
    InstrumentCode,
    StaffLines,
    Clef,
    SignatureCancellation,
    KeySignature,
    Key,
    Tempo,
    Meter,
    MeterSymbol,
    Ottava,
    RhythmScale,
    NoteHead,
    Stems,
    TupletNumbers,
    TupletBrackets,
    Tremolo,
    Cue,
    Articulations,

    SectionLabel,
    /// `*>[A,A,B]` or `*>norep[A,B]`
    ExpansionList,
    /// `*thru`: the repeats are written out.
    Expanded,
    /// `*strophe`, and its end `*Xstrophe` or `*S-`
    Strophe,
    /// `*S/ossia`
    StropheVariant,
    /// `*S/fin`
    StropheVariantEnd,
    Transposition,
    TimeBase,
    Custos,
    Pedal,
    Ligature,
    Coloration,
    MusicRepetition,
    TextRepetition,
    Above,
    Below,
    Color,
    SourceRegion,
    Verse,
    Unknown,
}

use InterpretationKind as Kind;

/// Names that are the whole token, and that `X` may precede.
const SWITCHES: &[(&str, Kind)] = &[
    ("tremolo", Kind::Tremolo),
    ("tuplet", Kind::TupletNumbers),
    ("brackettup", Kind::TupletBrackets),
    ("ped", Kind::Pedal),
    ("8va", Kind::Ottava),
    ("8ba", Kind::Ottava),
    ("15ma", Kind::Ottava),
    ("15ba", Kind::Ottava),
    ("coll8va", Kind::Ottava),
    ("coll8ba", Kind::Ottava),
    ("cue", Kind::Cue),
    ("lig", Kind::Ligature),
    ("col", Kind::Coloration),
    ("rep", Kind::MusicRepetition),
    ("ij", Kind::TextRepetition),
    ("kcancel", Kind::SignatureCancellation),
    ("stem", Kind::Stems),
    ("head", Kind::NoteHead),
    ("artic", Kind::Articulations),
    ("artic:simile", Kind::Articulations),
    ("strophe", Kind::Strophe),
    ("above", Kind::Above),
    ("below", Kind::Below),
];

/// Prefixes of a value. Each comes before any shorter one that it begins with.
const PREFIXES: &[(&str, Kind)] = &[
    ("*", Kind::Exclusive),
    ("MM", Kind::Tempo),
    ("M", Kind::Meter),
    ("clef", Kind::Clef),
    ("met", Kind::MeterSymbol),
    ("I\"\"", Kind::GroupName),
    ("I''", Kind::GroupAbbreviation),
    ("I\"", Kind::InstrumentName),
    ("I'", Kind::InstrumentAbbreviation),
    ("ITr", Kind::InstrumentTransposition),
    ("IC", Kind::InstrumentClass),
    ("IG", Kind::InstrumentGroup),
    ("I", Kind::InstrumentCode),
    ("staff", Kind::Staff),
    ("part", Kind::Part),
    ("group", Kind::Group),
    ("stria", Kind::StaffLines),
    ("S/", Kind::StropheVariant),
    ("Tr", Kind::Transposition),
    ("tb", Kind::TimeBase),
    ("rscale:", Kind::RhythmScale),
    ("head:", Kind::NoteHead),
    ("custos:", Kind::Custos),
    ("custos", Kind::Custos),
    ("color:", Kind::Color),
    ("above:", Kind::Above),
    ("below:", Kind::Below),
    ("xywh", Kind::SourceRegion),
    ("v:", Kind::Verse),
];

const EDITIONS: [(&str, Edition); 5] = [
    ("o", Edition::Original),
    ("m", Edition::Modern),
    ("v", Edition::Visual),
    ("yy", Edition::Hidden),
    ("y", Edition::Hidden),
];

impl InterpretationKind {
    /// Whether it splits, joins, exchanges, adds or ends a spine.
    pub fn is_spine_path(self) -> bool {
        (Kind::Split..=Kind::Terminate).contains(&self)
    }

    /// Whether it labels a section or lists the order of sections.
    pub fn is_section_marker(self) -> bool {
        matches!(self, Kind::SectionLabel | Kind::ExpansionList)
    }

    /// Whether it applies until the next interpretation of the same kind.
    pub fn is_persistent(self) -> bool {
        (Kind::Part..=Kind::Articulations).contains(&self)
    }
}

impl<'a> Interpretation<'a> {
    /// `None` unless `token` begins with `*`.
    #[inline]
    pub fn parse_token(token: &'a str) -> Option<Interpretation<'a>> {
        let text = token.strip_prefix('*')?;
        let kind = match text {
            "" => Kind::Null,
            "^" => Kind::Split,
            "v" => Kind::Join,
            "x" => Kind::Exchange,
            "+" => Kind::Add,
            "-" => Kind::Terminate,
            _ => return Some(Interpretation::parse_with_edition(text)),
        };
        Some(Interpretation::new(kind, ""))
    }

    pub fn parse_key(self) -> Option<Key> {
        Key::parse_value(self.get_value(Kind::Key)?)
    }

    pub fn parse_written_signature(self) -> Option<WrittenSignature<'a>> {
        WrittenSignature::parse_value(self.get_value(Kind::KeySignature)?)
    }

    pub fn parse_signature(self) -> Option<KeySignature> {
        self.parse_written_signature().map(|written| written.to_signature())
    }

    pub fn parse_meter(self) -> Option<Meter> {
        Meter::parse_value(self.get_value(Kind::Meter)?)
    }

    pub fn parse_clef(self) -> Option<Clef> {
        Clef::parse_value(self.get_value(Kind::Clef)?)
    }

    /// Quarter notes per minute; the lower bound of a range such as `*MM60-72`.
    pub fn parse_tempo(self) -> Option<f32> {
        let parse_rate = |text: &str| text.parse().ok().filter(|rate: &f32| rate.is_normal());
        let value = self.get_value(Kind::Tempo)?;
        let (lower, upper) = value.split_once('-').unwrap_or((value, value));
        parse_rate(upper).and(parse_rate(lower))
    }

    /// The `A` of `*>A`.
    pub fn get_section_label(self) -> Option<&'a str> {
        self.get_value(Kind::SectionLabel)
    }

    /// The name, which is empty for the default list, and the labels of `*>norep[A,B]`.
    pub fn parse_expansion_list(self) -> Option<(&'a str, impl Iterator<Item = &'a str>)> {
        let value = self.get_value(Kind::ExpansionList)?;
        let (name, list) = value.strip_suffix(']')?.split_once('[')?;
        Some((name.trim(), list.split(',').map(str::trim).filter(|label| !label.is_empty())))
    }

    /// Whether it says that there is no key or meter, or that it is unknown: `*MX`, `*?:`.
    pub fn is_unspecified(self) -> bool {
        matches!(self.value, "X" | "?" | "X:" | "?:")
    }

    /// Whether its value is valid for its kind.
    pub fn is_well_formed(self) -> bool {
        match self.kind {
            Kind::Key | Kind::Meter | Kind::Tempo if self.is_unspecified() => true,
            Kind::Key => self.parse_key().is_some(),
            Kind::KeySignature => self.parse_written_signature().is_some(),
            Kind::Meter => self.parse_meter().is_some(),
            Kind::Clef => self.parse_clef().is_some(),
            Kind::Tempo => {
                self.parse_tempo().is_some()
                    || self.value.starts_with('[') && self.value.ends_with(']')
            }
            Kind::ExpansionList => self.parse_expansion_list().is_some(),
            _ => true,
        }
    }

    fn new(kind: Kind, value: &'a str) -> Interpretation<'a> {
        Interpretation { kind, edition: Edition::Main, is_cancelled: false, value }
    }

    fn get_value(self, kind: Kind) -> Option<&'a str> {
        (self.kind == kind).then_some(self.value)
    }

    fn parse_with_edition(text: &'a str) -> Interpretation<'a> {
        let parse_other_edition = |&(prefix, edition): &(&str, Edition)| {
            let unprefixed = Interpretation::parse_name(text.strip_prefix(prefix)?)?;
            unprefixed.kind.is_persistent().then_some(Interpretation { edition, ..unprefixed })
        };
        Interpretation::parse_name(text)
            .or_else(|| EDITIONS.iter().find_map(parse_other_edition))
            .unwrap_or(Interpretation::new(Kind::Unknown, text))
    }

    fn parse_name(text: &'a str) -> Option<Interpretation<'a>> {
        let (kind, value) = match text.as_bytes() {
            b"thru" => (Kind::Expanded, ""),
            b"S/fin" => (Kind::StropheVariantEnd, ""),
            b"S-" => return Interpretation::parse_name("Xstrophe"),
            b"X:" | b"?:" => (Kind::Key, text),
            [b'a'..=b'g' | b'A'..=b'G', ..] if has_key_prefix(text) => (Kind::Key, text),
            [b'k', b'[' | b'(' | b'{', ..] => (Kind::KeySignature, &text[1..]),
            [b'k', ..] if text.contains(['#', '-']) => (Kind::KeySignature, &text[1..]),
            [b'>', _, ..] if text.contains('[') => (Kind::ExpansionList, &text[1..]),
            [b'>', _, ..] => (Kind::SectionLabel, &text[1..]),
            _ => {
                let name = text.strip_prefix('X').unwrap_or(text);
                if let Some(&(_, kind)) =
                    SWITCHES.iter().find(|(switch_name, _)| *switch_name == name)
                {
                    let is_cancelled = name.len() < text.len();
                    return Some(Interpretation {
                        is_cancelled,
                        ..Interpretation::new(kind, name)
                    });
                }
                let strip = |&(prefix, kind)| Some((kind, text.strip_prefix::<&str>(prefix)?));
                PREFIXES.iter().find_map(strip)?
            }
        };
        Some(Interpretation::new(kind, value))
    }
}

/// Whether a letter is followed only by accidentals, of any notation, up to a colon.
fn has_key_prefix(text: &str) -> bool {
    text[1..].trim_start_matches(['#', '-', 'b', '♯', '♭']).starts_with(':')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn parse_token_classifies_by_longest_name() {
        for (token, kind, edition, value) in [
            ("**kern", Kind::Exclusive, Edition::Main, "kern"),
            ("*MM120", Kind::Tempo, Edition::Main, "120"),
            ("*met(c)", Kind::MeterSymbol, Edition::Main, "(c)"),
            ("*mmet(c)", Kind::MeterSymbol, Edition::Modern, "(c)"),
            ("*I\"\"Piano", Kind::GroupName, Edition::Main, "Piano"),
            ("*vk[b-]", Kind::KeySignature, Edition::Visual, "[b-]"),
            ("*yyB-:", Kind::Key, Edition::Hidden, "B-:"),
            ("*D:frey", Kind::Key, Edition::Main, "D:frey"),
            ("*X15ma", Kind::Ottava, Edition::Main, "15ma"),
            ("*color:red", Kind::Color, Edition::Main, "red"),
            ("*>norep[A,B]", Kind::ExpansionList, Edition::Main, "norep[A,B]"),
            ("*mine", Kind::Unknown, Edition::Main, "mine"),
        ] {
            let parsed = Interpretation::parse_token(token).unwrap();
            assert_eq!((parsed.kind, parsed.edition, parsed.value), (kind, edition, value));
            assert!(parsed.is_well_formed(), "{token}");
        }
    }
}
