use humdrum::{Chunk, Edition, Interpretation, InterpretationKind, Meter, Token};

use super::iter_kern_interpretations;
use crate::checks::check::{Check, CheckScope, Fix, Level, Violation};

pub const CHECK: Check = Check {
    name: "malformed-meter",
    level: Level::Warning,
    explanation: "\
        A meter is written `*M3/4`, `*M3+2/8` or `*M2/4.`, with `yy` after it to hide it. `*MX` means that there is \
        none and `*M?` that it is unknown. Under a meter that cannot be read, bars are not \
        measured.",
    example: Some("**kern\n*M3:4\n2.c\n*-\n"),
    scope: CheckScope::Chunk(check_chunk),
};

fn check_chunk(chunk: &Chunk) -> Vec<Violation> {
    iter_kern_interpretations(chunk)
        .filter_map(|(token, interpretation)| check_interpretation(token, interpretation))
        .collect()
}

fn check_interpretation(token: Token, interpretation: Interpretation) -> Option<Violation> {
    let Interpretation { kind, edition, value, .. } = interpretation;
    if (kind, edition) != (InterpretationKind::Meter, Edition::Main)
        || interpretation.is_well_formed()
    {
        return None;
    }
    let numbers = value.split(|c: char| !c.is_ascii_digit()).filter(|part| !part.is_empty());
    let suggested_value = numbers.collect::<Vec<_>>().join("/");
    let message = format!(
        "This meter cannot be read. Write two numbers up to {}, as in *M3/4, or *MX for no meter.",
        Meter::MAX_NUMBER
    );
    let fix = Meter::parse_value(&suggested_value)
        .map(|_| Fix::suggest_replacement(token.get_span(), &format!("*M{suggested_value}")));
    Some(Violation::new(token.get_span(), message).with_fix(fix))
}
