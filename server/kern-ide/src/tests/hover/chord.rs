//! The section of the hover that names the chord.

use crate::fixture::Fixture;
use crate::hover::compute_hover;

fn find_chord_name(compact: &str) -> Option<String> {
    let Fixture { analysis, settings, cursor, .. } = Fixture::from_compact(compact);
    let hover = compute_hover(&analysis, &settings, cursor).unwrap();
    let mut lines = hover.contents.as_plain_text().lines();
    lines.find_map(|line| line.strip_prefix("Chord: ")).map(str::to_owned)
}

#[test]
fn hover_names_chord_with_held_notes() {
    let expected = "G dominant seventh, first inversion (B in the bass)";
    for compact in [
        "**kern / 4B §4d 4f 4g / *-",
        "**kern | **kern / 2BB | 4d 4g / . | §4d 4f 4g / *- | *-",
        "**kern | **kern / 2BB | 4d 4g / §. | 4d 4f 4g / *- | *-",
        "**kern | **kern / 2BB | 4d 4g / =2 | =2 / . | §4d 4f 4g / *- | *-",
        "**kern | **kern / [4BB | 4r / =2 | =2 / §4BB] | 4d 4f 4g / *- | *-",
        "**kern | **kern / 2BB | 4r / * | *^ / . | 4g | §4d 4f / *- | *- | *-",
        "**kern | **kern / . | §8aq / 4BB | 4d 4f 4g / *- | *-",
        "**kern / 4d 2BB / §4d 4f 4g / *-",
        "**kern / 1C 1E / *- / **kern / §4B 4d 4f 4g / *-",
    ] {
        assert_eq!(find_chord_name(compact).as_deref(), Some(expected), "{compact}");
    }
}

#[test]
fn hover_omits_chord_for_melody_interval_and_rest() {
    for compact in [
        "**kern / 4c / 4e / §4g / *-",
        "**kern | **kern / 4C | §4e / *- | *-",
        "**kern | **kern / §4r | 4c 4e 4g / *- | *-",
        "**kern | **kern / 4CR | §4e 4g / *- | *-",
        "**kern | **dynam / 4c 4e 4g | §. / *- | *-",
    ] {
        assert_eq!(find_chord_name(compact), None, "{compact}");
    }
}
