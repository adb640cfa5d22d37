//! Slices, and the voices that carry a melody.

use humdrum::{Score, Slice, SliceFlags, find_melodic_voices};
use test_fixtures::expand_compact;

fn list_melodic_voices(compact: &str) -> Vec<usize> {
    let voices = Score::parse_text(&expand_compact(compact)).extract_voices();
    find_melodic_voices(&voices, &voices[0].get_piece().extract_texture())
}

#[test]
fn extract_texture_cuts_at_each_change_and_barline() {
    let text = expand_compact(
        "**kern | **kern | **dynam / *M2/4 | *M2/4 | * / =1 | =1 | =1 / 2C | 8e 8g | p / . | 8r | . / . | [4a | . \
         / =2:|! | =2:|! | =2:|! / 4r | 4a] | . / . | 8qb | . / 4D | 4f | sf / *- | *- | *-",
    );
    let texture = Score::parse_text(&text).iter_pieces().next().unwrap().extract_texture();
    let format_slice = |slice: &Slice| {
        let (lowest, highest) = slice.range.unwrap();
        let [position, duration] =
            [slice.position, slice.duration].map(|ticks| ticks.to_quarters());
        format!(
            "{position}+{duration} {lowest}..{highest} {}/{}",
            slice.attacked_count, slice.sounding_count
        )
    };
    assert_eq!(
        Vec::from_iter(texture.slices.iter().map(format_slice)),
        ["0+0.5 C..g 3/3", "0.5+0.5 C..C 0/1", "1+1 C..a 1/2", "0+1 a..a 0/1", "1+1 D..f 2/2"]
    );
    assert_eq!(
        Vec::from_iter(texture.locations.iter().map(|location| location.line)),
        [3, 4, 5, 7, 9]
    );
    for (index, flags) in [
        (0, SliceFlags::PIANO),
        (3, SliceFlags::DOUBLE_BARLINE),
        (4, SliceFlags::GRACE | SliceFlags::SFORZANDO),
    ] {
        assert!(texture.slices[index].flags.contains(flags), "slice {index}");
    }
}

#[test]
fn find_melodic_voices_omits_accompaniment() {
    assert_eq!(list_melodic_voices("**kern | **kern | **kern / 1C | 1e | 1g / *- | *- | *-"), [2]);
}

#[test]
fn find_melodic_voices_includes_voices_that_alternate_on_top() {
    let duet = "**kern | **kern | **kern / 1C | 2a | 2e / . | 2e | 2a / *- | *- | *-";
    assert_eq!(list_melodic_voices(duet), [2, 1]);
}

#[test]
fn find_melodic_voices_prefers_singer_below_accompaniment() {
    assert_eq!(list_melodic_voices("**kern | **text | **kern / 1C | la | 1gg / *- | *- | *-"), [0]);
}
