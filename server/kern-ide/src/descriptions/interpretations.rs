//! Descriptions of interpretations.

use humdrum::{Clef, Edition, Interpretation, InterpretationKind, KeySignature, Meter, Pitch};

use super::duration_names::format_note_value;

pub const SPINE_TYPES: &[(&str, &str)] = &[
    ("**kern", "A spine of notes"),
    ("**text", "A spine of lyrics"),
    ("**dynam", "A spine of dynamics"),
    ("**harm", "A spine of Roman-numeral harmony"),
    ("**mxhm", "A spine of chord symbols"),
    ("**fb", "A spine of figured bass"),
    ("**fing", "A spine of fingerings"),
    ("**recip", "A spine of durations"),
    ("**silbe", "A spine of lyrics, by syllable"),
    ("**mens", "A spine of mensural notation"),
];

/// The interpretations that take no value.
pub const VALUELESS_INTERPRETATIONS: &[(&str, &str)] = &[
    ("*^", "Splits this spine in two"),
    ("*v", "Joins this spine with its neighbours that have *v"),
    ("*-", "Ends this spine"),
    ("*x", "Exchanges this spine with the other that has *x"),
    ("*+", "Adds a spine to the right, whose type goes on the next line"),
    ("*met(c)", "The meter is printed as common time"),
    ("*met(c|)", "The meter is printed as cut time"),
    ("*MX", "No meter"),
    ("*M?", "Unknown meter"),
    ("*X:", "No key"),
    ("*?:", "Unknown key"),
    ("*ped", "Pedal down"),
    ("*Xped", "Pedal up"),
    ("*8va", "From here, printed an octave lower under 8va"),
    ("*X8va", "The 8va ends"),
    ("*8ba", "From here, printed an octave higher over 8ba"),
    ("*X8ba", "The 8ba ends"),
    ("*15ma", "From here, printed two octaves lower under 15ma"),
    ("*X15ma", "The 15ma ends"),
    ("*15ba", "From here, printed two octaves higher over 15ba"),
    ("*X15ba", "The 15ba ends"),
    ("*coll8va", "From here, doubled an octave higher"),
    ("*Xcoll8va", "The doubling an octave higher ends"),
    ("*coll8ba", "From here, doubled an octave lower"),
    ("*Xcoll8ba", "The doubling an octave lower ends"),
    ("*tuplet", "Tuplet numbers are shown"),
    ("*Xtuplet", "Tuplet numbers are hidden"),
    ("*brackettup", "Tuplet brackets are shown"),
    ("*Xbrackettup", "Tuplet brackets are hidden"),
    ("*tremolo", "Repeated notes are printed as tremolos"),
    ("*Xtremolo", "Tremolos end"),
    ("*cue", "Cue-sized notes begin"),
    ("*Xcue", "Cue-sized notes end"),
    ("*lig", "A ligature begins"),
    ("*Xlig", "The ligature ends"),
    ("*col", "Coloration begins"),
    ("*Xcol", "Coloration ends"),
    ("*rep", "Music that the source gives as a repeat sign begins"),
    ("*Xrep", "Music that the source gives as a repeat sign ends"),
    ("*ij", "Words that the source gives as a repeat sign begin"),
    ("*Xij", "Words that the source gives as a repeat sign end"),
    ("*above", "Placed above the staff"),
    ("*below", "Placed below the staff"),
    ("*kcancel", "A new key signature cancels the old with naturals"),
    ("*Xkcancel", "A new key signature does not cancel the old"),
    ("*stem", "Stems are shown"),
    ("*Xstem", "Stems are hidden"),
    ("*artic", "Articulations are shown"),
    ("*Xartic", "Articulations are hidden"),
    ("*Xhead", "Noteheads return to their normal shape"),
    ("*strophe", "A passage with alternative readings begins"),
    ("*S/sic", "This spine holds the main reading"),
    ("*S/ossia", "This spine holds an ossia, which is left out of the melody"),
    ("*S/fin", "This reading ends"),
    ("*S-", "The passage with alternative readings ends"),
    ("*Xstrophe", "The passage with alternative readings ends"),
    ("*thru", "The repeats are written out, in the order of performance"),
];

pub const INSTRUMENTS: &[(&str, &str)] = &[
    ("vox", "voice"),
    ("soprn", "soprano"),
    ("alto", "alto"),
    ("tenor", "tenor"),
    ("bass", "bass"),
    ("piano", "piano"),
    ("organ", "organ"),
    ("cemba", "harpsichord"),
    ("guitr", "guitar"),
    ("violn", "violin"),
    ("viola", "viola"),
    ("cello", "cello"),
    ("cbass", "double bass"),
    ("flt", "flute"),
    ("oboe", "oboe"),
    ("clars", "clarinet"),
    ("fagot", "bassoon"),
    ("cor", "horn"),
    ("tromp", "trumpet"),
    ("tromt", "trombone"),
    ("timpa", "timpani"),
];

/// The description of the interpretation `token`, or `None` if it is unknown.
pub fn describe_interpretation(token: &str) -> Option<String> {
    let interpretation = Interpretation::parse_token(token)?;
    let (prefix, edition) = match interpretation.edition {
        Edition::Main => {
            let description = find_description(VALUELESS_INTERPRETATIONS, token)
                .or_else(|| find_description(SPINE_TYPES, token));
            return description.map(str::to_owned).or_else(|| describe_value(interpretation));
        }
        Edition::Original => ('o', "In the original"),
        Edition::Modern => ('m', "In a modern edition"),
        Edition::Visual => ('v', "As printed"),
        Edition::Hidden => ('y', "Not printed"),
    };
    let unprefixed_text = token[1..].strip_prefix(prefix)?.trim_start_matches('y');
    Some(format!("{edition}: {}", describe_interpretation(&format!("*{unprefixed_text}"))?))
}

fn find_description(table: &[(&str, &'static str)], key: &str) -> Option<&'static str> {
    table.iter().find(|(entry_key, _)| *entry_key == key).map(|&(_, description)| description)
}

fn describe_value(interpretation: Interpretation) -> Option<String> {
    use InterpretationKind::*;
    let value = interpretation.value;
    let label = match interpretation.kind {
        Key => return Some(describe_key(interpretation.parse_key()?, value)),
        KeySignature => return interpretation.parse_signature().map(describe_signature),
        Meter => return interpretation.parse_meter().map(describe_meter),
        Clef => return interpretation.parse_clef().map(describe_clef),
        SectionLabel => return Some(format!("Section {value} begins")),
        ExpansionList => {
            let (name, labels) = interpretation.parse_expansion_list()?;
            let subject = match name {
                "" => "Sections".to_owned(),
                _ => format!("In the version {name}, sections"),
            };
            return Some(format!(
                "{subject} are played in the order {}",
                Vec::from_iter(labels).join(", ")
            ));
        }
        Tempo if interpretation.parse_tempo().is_some() => {
            return Some(format!("Tempo: {value} quarter notes per minute"));
        }
        InstrumentCode => {
            return Some(format!(
                "Instrument: {}",
                find_description(INSTRUMENTS, value).unwrap_or(value)
            ));
        }
        StaffLines => {
            return Some(format!(
                "The staff has {value} line{}",
                if value == "1" { "" } else { "s" }
            ));
        }
        Articulations => return Some("Articulations are hidden, under the word simile".to_owned()),
        _ if interpretation.is_cancelled => return None,
        Tempo => "Tempo:",
        Exclusive => "A spine of type",
        MeterSymbol => "The meter is printed with the sign",
        GroupName => "Name of the group of staves:",
        GroupAbbreviation => "Short name of the group of staves:",
        InstrumentName => "Name of the part:",
        InstrumentAbbreviation => "Short name of the part:",
        InstrumentClass => "Class of instrument:",
        InstrumentGroup => "Group of instruments:",
        InstrumentTransposition => {
            "A transposing instrument. Notes are at sounding pitch, and printed moved by"
        }
        Transposition => "The music has been transposed by",
        Staff => "Staff",
        Part => "Part",
        Group => "Group",
        TimeBase => "Each line lasts the duration",
        RhythmScale => "Durations are printed multiplied by",
        NoteHead => "Noteheads have the shape",
        StropheVariant => "This spine holds the reading",
        Custos if value.is_empty() => return Some("A custos on the next note's pitch".to_owned()),
        Custos => "A custos on",
        Color => "Drawn in the colour",
        Above => "Placed above the staff of the part:",
        Below => "Placed below the staff of the part:",
        SourceRegion => "Region of the scanned source:",
        Verse => "Label of the verse:",
        _ => return None,
    };
    Some(format!("{label} {value}"))
}

fn describe_key(key: humdrum::Key, value: &str) -> String {
    let mode = value.split_once(':').map_or("", |(_, mode)| mode);
    match humdrum::Mode::is_standard_name(mode) {
        true => format!("Key: {key}"),
        false => {
            format!("Key: {} in the mode {mode}, analysed as {key}", key.tonic.format_class_name())
        }
    }
}

fn describe_clef(clef: Clef) -> String {
    let name = match (clef.sign, clef.line) {
        ('G', 2) => "Treble clef".to_owned(),
        ('F', 4) => "Bass clef".to_owned(),
        ('C', 1) => "Soprano clef".to_owned(),
        ('C', 3) => "Alto clef".to_owned(),
        ('C', 4) => "Tenor clef".to_owned(),
        ('X', _) => "Percussion clef".to_owned(),
        ('-', _) => "No clef".to_owned(),
        (sign, line) => format!("{sign} clef on line {line}"),
    };
    let direction = if clef.octave_shift > 0 { "higher" } else { "lower" };
    match clef.octave_shift.abs() {
        0 => name,
        1 => format!("{name}, an octave {direction}"),
        count => format!("{name}, {count} octaves {direction}"),
    }
}

/// Formats a position on the line of fifths as, for example, `2 sharps` or `1 flat`.
pub fn format_accidental_count(fifths: i32) -> String {
    match fifths {
        0 => "no sharps or flats".to_owned(),
        1 => "1 sharp".to_owned(),
        -1 => "1 flat".to_owned(),
        2.. => format!("{fifths} sharps"),
        _ => format!("{} flats", -fifths),
    }
}

fn describe_signature(signature: KeySignature) -> String {
    let fifths = signature.get_fifths();
    if signature != KeySignature::from_fifths(fifths) {
        let names: Vec<String> =
            signature.collect_altered_pitches().into_iter().map(Pitch::format_class_name).collect();
        return format!("Key signature: {}", names.join(", "));
    }
    let [major, minor] =
        [fifths, fifths + 3].map(|tonic| Pitch::from_fifths(tonic).format_class_name());
    format!(
        "Key signature: {}, as in {major} major and {minor} minor",
        format_accidental_count(fifths)
    )
}

fn describe_meter(meter: Meter) -> String {
    if !meter.is_compound() && meter.iter_groups().next().is_some() {
        let sizes = Vec::from_iter(meter.iter_groups().map(|size| size.to_string()));
        let unit = format_note_value(&meter.get_unit().to_time().to_recip())
            .unwrap_or_else(|| "short".into());
        return format!(
            "Meter: {meter}, with {} beats in a bar, of {} {unit} notes",
            sizes.len(),
            sizes.join(", ")
        );
    }
    let beat_count = meter.get_bar_duration().0 / meter.get_beat_duration().0.max(1);
    match format_note_value(&meter.get_beat_duration().to_time().to_recip()) {
        Some(beat_name) => format!(
            "Meter: {meter}, with {beat_count} {beat_name} beat{} in a bar",
            if beat_count == 1 { "" } else { "s" }
        ),
        None => format!("Meter: {meter}"),
    }
}
