//! The tunes in `examples/`, and a few more.

use crate::notation::{build_piece, build_score, build_tune};

pub const ASH_GROVE: &str = include_str!("../../../examples/the-ash-grove.krn");
pub const AU_CLAIR: &str = include_str!("../../../examples/au-clair-de-la-lune.krn");
pub const FRERE_JACQUES: &str = include_str!("../../../examples/frere-jacques.krn");
pub const GREENSLEEVES: &str = include_str!("../../../examples/greensleeves.krn");
pub const ODE_TO_JOY: &str = include_str!("../../../examples/ode-to-joy.krn");

/// The opening of "Twinkle, twinkle" in D, with `ninth_note` as its ninth note, which is `4g` in the song.
pub fn build_twinkle(ninth_note: &str) -> String {
    build_piece(&format!(
        "*M4/4 *k[f#c#] *D: =1 4d 4d 4a 4a =2 4b 4b 2a =3 4g {ninth_note} 4f# 4f# =4 4e 4e 2d \
         =5 4a 4a 4g 4g =6 4f# 4f# 2e =="
    ))
}

/// The verse and the refrain of "Jingle Bells". The halves of each begin alike.
pub fn build_jingle_bells() -> String {
    let opening = "4b 4b 2b | 4b 4b 2b | 4b 4dd 4.g 8a | 1b | 4cc 4cc 4.cc 8cc | 4cc 4b 4b 8b 8b";
    let verse = "4d 4b 4a 4g | 2.d 8d 8d | 4d 4b 4a 4g | 1e | 4e 4cc 4b 4a | 1f# | 4dd 4dd 4cc 4a | 1b | \
                 4d 4b 4a 4g | 1d | 4d 4b 4a 4g | 2.e 4e | 4e 4cc 4b 4a | 4dd 4dd 4dd 4dd | 4ee 4dd 4cc 4a | 2g 2dd";
    build_tune(&[verse, opening, "4b 4a 4a 4b | 2a 2dd", opening, "4dd 4dd 4cc 4a | 1g"])
        .replace("*M4/4", "*k[f#]\n*G:\n*M4/4")
}

/// A piece for two voices. Bars 9 to 12 repeat bars 1 to 4, except for one note of the bass in bar 10.
pub fn build_ternary_duet() -> String {
    let (theme, bass) = (
        "4e 4g 4cc 4b | 4a 4f 4d 4g | 4e 4cc 4dd 4b | 2cc . 2r .",
        "4C 4E 4A 4G | 4F 4D 4G 4BB | 4C 4A 4F 4G | 2C . 2r .",
    );
    let (middle, middle_bass) = (
        "2dd . 4ee 4dd | 2b . 2g . | 4a 4b 4cc 4f# | 2g . 2r .",
        "2G . 2F# . | 4G 4D 2E . | 2C . 2D . | 2GG . 2r .",
    );
    let changed_bass = bass.replace("4BB", "4B");
    build_score(&[
        &[bass, middle_bass, &changed_bass].join(" | "),
        &[theme, middle, theme].join(" | "),
    ])
    .replace(".\t.\n", "")
    .replace("*M4/4\t*M4/4", "*I\"Bass\t*I\"Tune\n*M4/4\t*M4/4")
}
