//! The checks of bars, delimiters, notes and interpretations.

use crate::fixture::Fixture;

fn check_tokens(tokens: &str) -> String {
    Fixture::from_tokens(tokens).format_diagnostics()
}

#[test]
fn bar_checks_accept_valid_bars() {
    for tokens in [
        "*M3/4 4c =1 2.d =2 2e ==",
        "*M3/4 =1 2.c =2 2d =:|! 4e =3 2.f ==",
        "*M3/4 =1 2.c =2 2d =3 4e =4 2.f ==",
        "*M3/4 4c =1 2.c =2 2d =3|| 4e =4 2.f =5 2g ==",
        "*M3/4 =1 2.c *M2/4 =2 2d =3 2e ==",
        "*M3/4 =1 2.c =2 *MX 1d =3 4e =4 2f ==",
        "*M2/1 =1 0c =2 00d ==",
        "*M3/4 4c 4d 4e 4f",
        "*M2/4 =7 2c =8a 2d =8b:|! 2e =9 2f = 2g =11 2a =1|| 2b ==",
    ] {
        assert_eq!(check_tokens(tokens), "", "{tokens}");
    }
    let two_meters =
        "**kern\t**kern\n*M2/4\t*M3/4\n=1\t=1\n2.C\t2.e\n=2\t=2\n2.C\t2.e\n==\t==\n*-\t*-\n";
    assert_eq!(Fixture::new(two_meters).format_diagnostics(), "");
}

#[test]
fn bar_checks_report_wrong_length_or_number_once() {
    assert_eq!(check_tokens("*M2/4 =1 2c =2 4d =3 2e =4 2f =="), "5:bar-length");
    assert_eq!(check_tokens("=1 2c =2 2d =9 2e =4 2f =="), "6:bar-number");
    assert_eq!(check_tokens("=1 2c =2 2d =2 2e =3 2f =="), "6:bar-number");
}

#[test]
fn delimiter_checks_accept_paired_delimiters() {
    for tokens in [
        "[4c = 4c_ = 4c]",
        "[4c# 4d-]",
        "[[8c 8e 4c]]",
        "[4c 8qd 4c]",
        "(4c &(4d 4e) 4f&)",
        "{4c} {4d {4e 4f} 4r}",
        "(4c (4d) 4e)",
        "16cLL 16dJ 8eJ",
        "*>A [2c *>A1 = 2c] =:|! *>A2 2c] ==",
    ] {
        assert_eq!(check_tokens(tokens), "", "{tokens}");
    }
    assert_eq!(
        Fixture::new("**kern\t**kern\n(8CL\t8r\n8r\t8eJ)\n*-\t*-\n").format_diagnostics(),
        ""
    );
}

#[test]
fn delimiter_checks_report_unpaired_delimiter() {
    assert_eq!(check_tokens("(4c = (4d 4e) = 4f"), "2:hanging-slur");
    assert_eq!(check_tokens("[4f# 4f]"), "2:hanging-tie 3:hanging-tie");
    assert_eq!(check_tokens("[4c 4c_ 4d"), "3:hanging-tie");
    assert_eq!(check_tokens("16cLL 16d = 8eL 8fJ"), "2:hanging-beam");
    assert_eq!(check_tokens("&(4c 4d)"), "2:hanging-slur 3:hanging-slur");
    assert_eq!(
        Fixture::new("**kern\n{4c\n*-\n**kern\n4d}\n*-\n").format_diagnostics(),
        "2:hanging-phrase 5:hanging-phrase"
    );
}

#[test]
fn checks_report_invalid_meters_and_notes() {
    for meter in ["*M0/4", "*M4/000000", "*M99999999999999999999/4", "*M3", "*M"] {
        assert_eq!(check_tokens(&format!("{meter} 4c")), "2:malformed-meter", "{meter}");
    }
    for note in ["0000c", "4%0c", "99999999999999999999c", "4c#-", "4", "4/", "*M2/4 c 4d"] {
        assert_eq!(check_tokens(note).split_once(':').unwrap().1, "malformed-note", "{note}");
    }
}

#[test]
fn checks_accept_common_interpretations() {
    let interpretations = "*clefGv2 *clefG^2 *clefX *clefG2yy *MM96.3 *MM60-72 *MM[Largo] *M3+2/8 *M? *k[] *k[bnf#] *kcancel *d:dor *G:mix-plag *k[b-B-] *k[fnf#] *clefG *M2/4.yy *[Organ] *?: *above *mine";
    assert_eq!(check_tokens(&format!("{interpretations} 4cTR")), "");
}

#[test]
fn malformed_note_requires_durations_only_in_measured_spines() {
    for tokens in [
        "*M4/4 =1 c =2 d ==",
        "D F G 2A = G 2F = D",
        "*MX G G A c =|| *M2/4 2c = 2d",
        "*M4/4 =1 1a a a a 1g ==",
    ] {
        assert_eq!(check_tokens(tokens), "", "{tokens}");
    }
    assert_eq!(check_tokens("4c d 4e 4f"), "3:malformed-note");
    assert_eq!(check_tokens("*M2/4 c = 2d"), "3:malformed-note");
    assert_eq!(check_tokens("*M2/4 8c d e"), "4:malformed-note 5:malformed-note");
    let two_parts = "**kern\t**kern\nC\te\n.\tf\nD\tg\n*-\t*-\n";
    let fixture = Fixture::new(two_parts);
    let onsets = Vec::from_iter(
        fixture.get_score().iter_records().map(|record| record.get_onset().to_string()),
    );
    assert_eq!((fixture.run_syntax_checks(), &onsets[1..4].join(" ")[..]), (vec![], "0 1 2"));
}

#[test]
fn misspelled_header_reports_comma_separators() {
    assert_eq!(Fixture::new("**kern,**kern\n*-\n").format_diagnostics(), "1:misspelled-header");
}

#[test]
fn checks_report_incomplete_last_bar_only_as_unterminated() {
    let text = "**kern\t**kern\n*M4/4\t*M4/4\n=1\t=1\n2C\t4e\n";
    assert_eq!(Fixture::new(text).format_diagnostics(), "4:unterminated");
}
