//! Names a chord from its spelled pitches.

use std::fmt;

use super::pitch::Pitch;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Chord {
    /// The lowest occurrence of the root. For an augmented sixth, the lower note of that interval.
    pub root: Pitch,
    pub bass: Pitch,
    pub quality: ChordQuality,
    pub omitted_member: Option<OmittedMember>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ChordQuality {
    Major,
    Minor,
    Diminished,
    Augmented,
    OpenFifth,
    SuspendedFourth,
    SuspendedSecond,
    DominantSeventh,
    MajorSeventh,
    MinorSeventh,
    HalfDiminishedSeventh,
    DiminishedSeventh,
    MinorMajorSeventh,
    AugmentedMajorSeventh,
    AugmentedSeventh,
    SeventhSuspendedFourth,
    /// A perfect fifth and a minor seventh, with no third to make it dominant or minor.
    Seventh,
    DominantNinth,
    DominantMinorNinth,
    MajorNinth,
    MinorNinth,
    MajorAddedNinth,
    MinorAddedNinth,
    ItalianSixth,
    FrenchSixth,
    GermanSixth,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OmittedMember {
    Third,
    Fifth,
}

// Intervals above the root, as distances on the line of fifths.
const MAJOR_2: i32 = 2;
const MINOR_3: i32 = -3;
const MAJOR_3: i32 = 4;
const PERFECT_4: i32 = -1;
const AUGMENTED_4: i32 = 6;
const DOUBLY_AUGMENTED_4: i32 = 13;
const DIMINISHED_5: i32 = -6;
const PERFECT_5: i32 = 1;
const AUGMENTED_5: i32 = 8;
const AUGMENTED_6: i32 = 10;
const DIMINISHED_7: i32 = -9;
const MINOR_7: i32 = -2;
const MAJOR_7: i32 = 5;
const MINOR_9: i32 = -5;
const MAJOR_9: i32 = 2;

/// The condition under which a set of intervals is heard as its chord.
#[derive(Clone, Copy)]
enum Voicing {
    Any,
    RootInBass,
    /// The root is in the bass and doubled. Otherwise two pitch classes are only an interval.
    DoubledRootInBass,
    /// The ninth is more than an octave above the root. Otherwise the notes are a cluster.
    CompoundNinth,
    CompoundNinthOverBass,
}

/// No voicing matches two templates.
#[rustfmt::skip]
const TEMPLATES: &[(&[i32], ChordQuality, Option<OmittedMember>, Voicing)] = {
    use ChordQuality::*;
    use OmittedMember::*;
    use Voicing::*;
    &[
        (&[MAJOR_3, PERFECT_5], Major, None, Any),
        (&[MINOR_3, PERFECT_5], Minor, None, Any),
        (&[MINOR_3, DIMINISHED_5], Diminished, None, Any),
        (&[MAJOR_3, AUGMENTED_5], Augmented, None, Any),
        (&[MAJOR_3], Major, Some(Fifth), DoubledRootInBass),
        (&[MINOR_3], Minor, Some(Fifth), DoubledRootInBass),
        (&[PERFECT_5], OpenFifth, None, RootInBass),
        (&[PERFECT_4, PERFECT_5], SuspendedFourth, None, RootInBass),
        (&[MAJOR_2, PERFECT_5], SuspendedSecond, None, RootInBass),
        (&[MAJOR_3, PERFECT_5, MINOR_7], DominantSeventh, None, Any),
        (&[MAJOR_3, PERFECT_5, MAJOR_7], MajorSeventh, None, Any),
        (&[MINOR_3, PERFECT_5, MINOR_7], MinorSeventh, None, Any),
        (&[MINOR_3, DIMINISHED_5, MINOR_7], HalfDiminishedSeventh, None, Any),
        (&[MINOR_3, DIMINISHED_5, DIMINISHED_7], DiminishedSeventh, None, Any),
        (&[MINOR_3, PERFECT_5, MAJOR_7], MinorMajorSeventh, None, Any),
        (&[MAJOR_3, AUGMENTED_5, MAJOR_7], AugmentedMajorSeventh, None, Any),
        (&[MAJOR_3, AUGMENTED_5, MINOR_7], AugmentedSeventh, None, Any),
        (&[PERFECT_4, PERFECT_5, MINOR_7], SeventhSuspendedFourth, None, RootInBass),
        (&[MAJOR_3, MINOR_7], DominantSeventh, Some(Fifth), Any),
        (&[MAJOR_3, MAJOR_7], MajorSeventh, Some(Fifth), Any),
        (&[MINOR_3, MINOR_7], MinorSeventh, Some(Fifth), Any),
        (&[MINOR_3, DIMINISHED_7], DiminishedSeventh, Some(Fifth), Any),
        (&[PERFECT_4, MINOR_7], SeventhSuspendedFourth, Some(Fifth), RootInBass),
        // In inversion, these are usually a suspension over another root.
        (&[PERFECT_5, MINOR_7], Seventh, Some(Third), RootInBass),
        (&[DIMINISHED_5, MINOR_7], HalfDiminishedSeventh, Some(Third), RootInBass),
        (&[DIMINISHED_5, DIMINISHED_7], DiminishedSeventh, Some(Third), RootInBass),
        (&[MAJOR_3, PERFECT_5, MINOR_7, MAJOR_9], DominantNinth, None, CompoundNinth),
        (&[MAJOR_3, PERFECT_5, MINOR_7, MINOR_9], DominantMinorNinth, None, CompoundNinth),
        (&[MAJOR_3, PERFECT_5, MAJOR_7, MAJOR_9], MajorNinth, None, CompoundNinth),
        (&[MINOR_3, PERFECT_5, MINOR_7, MAJOR_9], MinorNinth, None, CompoundNinth),
        (&[MAJOR_3, MINOR_7, MAJOR_9], DominantNinth, Some(Fifth), CompoundNinthOverBass),
        (&[MAJOR_3, MINOR_7, MINOR_9], DominantMinorNinth, Some(Fifth), CompoundNinthOverBass),
        (&[MAJOR_3, MAJOR_7, MAJOR_9], MajorNinth, Some(Fifth), CompoundNinthOverBass),
        (&[MINOR_3, MINOR_7, MAJOR_9], MinorNinth, Some(Fifth), CompoundNinthOverBass),
        (&[MAJOR_3, PERFECT_5, MAJOR_9], MajorAddedNinth, None, CompoundNinthOverBass),
        (&[MINOR_3, PERFECT_5, MAJOR_9], MinorAddedNinth, None, CompoundNinthOverBass),
        (&[MAJOR_3, AUGMENTED_6], ItalianSixth, None, Any),
        (&[MAJOR_3, AUGMENTED_4, AUGMENTED_6], FrenchSixth, None, Any),
        (&[MAJOR_3, PERFECT_5, AUGMENTED_6], GermanSixth, None, Any),
        (&[MAJOR_3, DOUBLY_AUGMENTED_4, AUGMENTED_6], GermanSixth, None, Any),
    ]
};

impl Chord {
    /// `pitches` may be in any order. `None` if they have no conventional name, as for a unison,
    /// a cluster, or any two notes but a perfect fifth.
    pub fn from_pitches(pitches: &[Pitch]) -> Option<Chord> {
        let mut members = pitches.to_vec();
        members.sort_by_key(|pitch| (pitch.get_fifths(), pitch.step));
        members.dedup_by_key(|pitch| pitch.get_fifths());
        let bass = *members.iter().min_by_key(|pitch| (pitch.get_semitones(), pitch.step))?;
        let find_member = |fifths| members.iter().find(|pitch| pitch.get_fifths() == fifths);
        let mut candidates = TEMPLATES
            .iter()
            .filter(|(intervals, ..)| intervals.len() + 1 == members.len())
            .flat_map(|template| members.iter().map(move |&root| (template, root)));
        candidates.find_map(|(&(intervals, quality, omitted_member, voicing), root)| {
            // After the loop, this is the member of the last interval.
            let mut last_member = root;
            for interval in intervals {
                last_member = *find_member(root.get_fifths() + interval)?;
            }
            let has_compound_ninth = root.compute_interval_to(last_member).steps > 7;
            let roots = pitches.iter().filter(|pitch| pitch.get_fifths() == root.get_fifths());
            let is_match = match voicing {
                Voicing::Any => true,
                Voicing::RootInBass => root == bass,
                Voicing::DoubledRootInBass => root == bass && roots.count() > 1,
                Voicing::CompoundNinth => has_compound_ninth,
                Voicing::CompoundNinthOverBass => root == bass && has_compound_ninth,
            };
            is_match.then_some(Chord { root, bass, quality, omitted_member })
        })
    }

    /// 0 for root position, up to 3 for the seventh in the bass. `None` unless the chord is built of thirds.
    pub fn get_inversion(self) -> Option<usize> {
        use ChordQuality::*;
        let is_tertian = !self.quality.is_augmented_sixth()
            && !matches!(
                self.quality,
                OpenFifth | SuspendedFourth | SuspendedSecond | SeventhSuspendedFourth
            );
        is_tertian.then(|| self.root.compute_interval_to(self.bass).to_simple().steps as usize / 2)
    }

    /// The name without the inversion: `G dominant seventh`.
    pub fn format_name(self) -> String {
        let (root, quality) = (self.root.format_class_name(), self.quality.get_name());
        match self.omitted_member {
            Some(OmittedMember::Third) => format!("{root} {quality} with no third"),
            Some(OmittedMember::Fifth) => format!("{root} {quality} with no fifth"),
            None if self.quality.is_augmented_sixth() => format!("{quality} on {root}"),
            None => format!("{root} {quality}"),
        }
    }

    /// The text that follows the name: `, first inversion (B in the bass)`. It may be empty.
    pub fn format_inversion_suffix(self) -> String {
        let inversion = match self.get_inversion() {
            Some(0) => return ", root position".to_owned(),
            None if self.bass == self.root => return String::new(),
            Some(1) => "first inversion",
            Some(2) => "second inversion",
            Some(_) => "third inversion",
            None => "inverted",
        };
        format!(", {inversion} ({} in the bass)", self.bass.format_class_name())
    }
}

/// `G dominant seventh, first inversion (B in the bass)`
impl fmt::Display for Chord {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.format_name(), self.format_inversion_suffix())
    }
}

impl ChordQuality {
    fn is_augmented_sixth(self) -> bool {
        matches!(self, Self::ItalianSixth | Self::FrenchSixth | Self::GermanSixth)
    }

    fn get_name(self) -> &'static str {
        match self {
            Self::Major => "major",
            Self::Minor => "minor",
            Self::Diminished => "diminished",
            Self::Augmented => "augmented",
            Self::OpenFifth => "open fifth",
            Self::SuspendedFourth => "suspended fourth",
            Self::SuspendedSecond => "suspended second",
            Self::DominantSeventh => "dominant seventh",
            Self::MajorSeventh => "major seventh",
            Self::MinorSeventh => "minor seventh",
            Self::HalfDiminishedSeventh => "half-diminished seventh",
            Self::DiminishedSeventh => "diminished seventh",
            Self::MinorMajorSeventh => "minor-major seventh",
            Self::AugmentedMajorSeventh => "augmented major seventh",
            Self::AugmentedSeventh => "augmented seventh",
            Self::SeventhSuspendedFourth => "seventh suspended fourth",
            Self::Seventh => "seventh",
            Self::DominantNinth => "dominant ninth",
            Self::DominantMinorNinth => "dominant minor ninth",
            Self::MajorNinth => "major ninth",
            Self::MinorNinth => "minor ninth",
            Self::MajorAddedNinth => "major with added ninth",
            Self::MinorAddedNinth => "minor with added ninth",
            Self::ItalianSixth => "Italian augmented sixth",
            Self::FrenchSixth => "French augmented sixth",
            Self::GermanSixth => "German augmented sixth",
        }
    }
}
