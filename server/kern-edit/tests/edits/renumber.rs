//! Renumbering bars.

use humdrum::Score;
use kern_edit::apply_edits;
use kern_edit::renumber::renumber_bars;
use test_fixtures::{build_piece, join_lines};

fn renumber_tokens(tokens: &str) -> String {
    let score = Score::parse_text(&build_piece(tokens));
    join_lines(&apply_edits(&score, &renumber_bars(score.iter_pieces().next().unwrap()).unwrap()))
}

#[test]
fn renumber_bars_preserves_split_bars_endings_and_styles() {
    assert_eq!(
        renumber_tokens("*M2/4 4c =1 2c =7 4d =:|! 4e =7|| 2f =3a 2g =3b:|! 2a = 2b =="),
        "**kern *M2/4 4c =1 2c =2 4d =:|! 4e =3|| 2f =4a 2g =4b:|! 2a =5 2b == *-"
    );
    assert_eq!(
        renumber_tokens("=1 2c =:|! 2d =2 2e = 2f =3 2g =9 2a"),
        "**kern =1 2c =:|! 2d =2 2e = 2f =3 2g =4 2a *-"
    );
    assert_eq!(
        renumber_tokens("= 2c = 2d =3 2e = 2f =5 2g = 2a =="),
        "**kern =1 2c =2 2d =3 2e =4 2f =5 2g =6 2a == *-"
    );
    assert_eq!(renumber_tokens("=8 2c =8 2d =1|| 2e =2 2f"), "**kern =8 2c =9 2d =1|| 2e =2 2f *-");
    assert_eq!(renumber_tokens("=20- 2c =20 2d =="), "**kern =20- 2c =21 2d == *-");
}
