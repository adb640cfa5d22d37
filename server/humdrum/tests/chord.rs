//! Chord names.

use humdrum::{Chord, Interval, KernNote, Pitch};

const NAMED_CHORDS: [(&str, &str); 22] = [
    ("C G e cc", "C major, root position"),
    ("E- c g", "C minor, first inversion (E♭ in the bass)"),
    ("F B d", "B diminished, second inversion (F in the bass)"),
    ("C E G#", "C augmented, root position"),
    ("C E A-", "A♭ augmented, first inversion (C in the bass)"),
    ("C c e", "C major with no fifth, root position"),
    ("BB G d f", "G dominant seventh, first inversion (B in the bass)"),
    ("F G B", "G dominant seventh with no fifth, third inversion (F in the bass)"),
    ("G d f", "G seventh with no third, root position"),
    ("F A c d", "D minor seventh, first inversion (F in the bass)"),
    ("B d f a", "B half-diminished seventh, root position"),
    ("B d f a-", "B diminished seventh, root position"),
    ("B d f g#", "G♯ diminished seventh, first inversion (B in the bass)"),
    ("BB G d f a", "G dominant ninth, first inversion (B in the bass)"),
    ("G B f a-", "G dominant minor ninth with no fifth, root position"),
    ("G c d", "G suspended fourth"),
    ("C G d", "C suspended second"),
    ("D A d", "D open fifth"),
    ("A- c f#", "Italian augmented sixth on A♭"),
    ("A- c d f#", "French augmented sixth on A♭"),
    ("F# A- c e-", "German augmented sixth on A♭, inverted (F♯ in the bass)"),
    ("A- c e- g-", "A♭ dominant seventh, root position"),
];

fn parse_pitches(token: &str) -> Vec<Pitch> {
    KernNote::parse_all(token).map(|note| note.pitch.unwrap()).collect()
}

#[test]
fn from_pitches_names_chord_by_spelling() {
    for (token, expected) in NAMED_CHORDS {
        assert_eq!(Chord::from_pitches(&parse_pitches(token)).unwrap().to_string(), expected);
    }
}

#[test]
fn from_pitches_rejects_intervals_and_clusters() {
    let tokens = [
        "", "c", "C c cc", "c e", "G c", "E c e", "c d e", "B c d e", "c d e g", "c e- e g",
        "c d# g",
    ];
    for token in tokens {
        assert_eq!(Chord::from_pitches(&parse_pitches(token)), None, "{token}");
    }
}

#[test]
fn from_pitches_is_invariant_under_order_and_transposition() {
    for (token, _) in NAMED_CHORDS {
        let pitches = parse_pitches(token);
        let chord = Chord::from_pitches(&pitches).unwrap();
        for name in ["P1", "m2", "-M3", "A4", "-P5", "M6", "-m14"] {
            let interval = Interval::parse_name(name).unwrap();
            let transpose = |pitch: Pitch| pitch.transpose_by(interval).unwrap();
            let transposed: Vec<_> = pitches.iter().rev().copied().map(transpose).collect();
            let expected =
                Chord { root: transpose(chord.root), bass: transpose(chord.bass), ..chord };
            assert_eq!(Chord::from_pitches(&transposed), Some(expected), "{token} {name}");
        }
    }
}
