//! The section of the hover that describes the token.

use expect_test::expect;
use humdrum::Position;

use crate::fixture::Fixture;
use crate::hover::compute_hover;
use crate::tests::scores::{SONG, get_token_position};

/// The first section of the hover has two paragraphs: the token, and its musical position.
fn describe_syntax(fixture: &Fixture, position: Position) -> String {
    let hover = compute_hover(&fixture.analysis, &fixture.settings, position).unwrap();
    Vec::from_iter(hover.contents.as_plain_text().split("\n\n").take(2)).join("\n\n")
}

#[test]
fn hover_describes_each_token_kind() {
    let song = Fixture::new(SONG);
    let locations = [
        (1, 1),
        (2, 3),
        (4, 2),
        (5, 1),
        (5, 2),
        (6, 1),
        (7, 1),
        (9, 1),
        (11, 2),
        (11, 3),
        (12, 1),
        (13, 2),
        (16, 1),
        (17, 1),
    ];
    let hovers = locations.map(|(line, field)| {
        let hover = describe_syntax(&song, get_token_position(&song, line, field));
        hover.replace("\n\n", " // ").replace('\n', " / ") + "\n"
    });
    expect![[r#"
        Title, in the original language (DE) / *Lied*
        A spine of lyrics // soprn (text)
        Treble clef, an octave lower // soprn
        Key signature: 1 flat, as in F major and D minor // Bass
        Key: D dorian // soprn
        Meter: 6/8, with 2 dotted quarter beats in a bar // Bass
        Sections are played in the order A, A // Bass
        Rest, eighth / Lasts 1/2 of a quarter note // Bass, bar 0, beat 2 2/3
        F♯4, dotted quarter, MIDI 66 / A4, dotted quarter, MIDI 69 / Lasts 1 1/2 quarter notes / - ( slur begins / - i editorial / - ' staccato / - ; fermata // soprn, bar 1, beat 1
        Lyrics: weh // soprn (text), bar 1, beat 1
        A null token: 2.D on line 11 goes on // Bass, bar 1, beat 2
        G4, triplet quarter, MIDI 67 / Lasts 2/3 of a quarter note / - [ tie begins / - ) slur ends // soprn, bar 1, beat 2 2/9
        A repeat ends; bar 2a begins // Bass, bar 2a
        Rest, dotted half, printed at C3 / Lasts 3 quarter notes // Bass, bar 2a, beat 1
    "#]].assert_eq(&hovers.concat());
}

#[test]
fn hover_describes_verovio_extensions() {
    let hover_token = |token: &str| {
        let fixture = Fixture::from_tokens(&format!("§{token} 4c"));
        let text = describe_syntax(&fixture, fixture.cursor);
        format!("{}\n", text.split("\n\n").next().unwrap().lines().last().unwrap())
    };
    let tokens = "*15ma *stria1 *strophe *thru *M2+2+2+3/8 *M2/4. *clefF *I\"\"Piano *mk[b-] *D:frey \
        4csSs 4c$sS 1b\"\" 2a@16@ N[4c 4c#X 4eR";
    expect![[r#"
        From here, printed two octaves lower under 15ma
        The staff has 1 line
        A passage with alternative readings begins
        The repeats are written out, in the order of performance
        Meter: 2+2+2+3/8, with 4 beats in a bar, of 2, 2, 2, 3 eighth notes
        Meter: 2/4., with 2 dotted quarter beats in a bar
        Bass clef
        Name of the group of staves: Piano
        In a modern edition: Key signature: 1 flat, as in F major and D minor
        Key: D in the mode frey, analysed as D major
        - sSs turn on the note, a semitone above
        - $sS inverted turn after the note, a semitone above, a tone below
        - "" snap pizzicato
        - @16@ tremolo, in 16th notes
        - N[ linked tie begins
        - X the sign before is shown, or added by the editor
        - R unpitched
    "#]]
    .assert_eq(&tokens.split(' ').map(hover_token).collect::<String>());
}
