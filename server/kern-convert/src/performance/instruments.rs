//! Maps Humdrum's instrument codes and printed part names to General MIDI.

use humdrum::Pitch;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Instrument {
    /// A 0-based program.
    Melodic(u8),
    /// A key of the percussion channel.
    Percussion(u8),
    /// Each staff position is another drum.
    DrumKit,
}

use Instrument::{DrumKit, Melodic, Percussion};

pub const PIANO: Instrument = Melodic(0);
pub const CELLO: Instrument = Melodic(42);
pub const VOICE: Instrument = Melodic(52);

/// An instrument, its `*I` codes, and keywords of its names. A keyword matches the beginning of a
/// word, and `_` in it matches a word boundary. The first row that matches a name wins, so that
/// `Alto Viola` is a viola.
#[rustfmt::skip]
const INSTRUMENTS: &[(Instrument, &str, &str)] = &[
    (Percussion(36), "bdrum", "bass_drum gran_cassa grancassa grosse_caisse große_trommel"),
    (Percussion(38), "sdrum drum drumP", "snare side_drum tamburo_ caisse_claire kleine_trommel"),
    (Percussion(45), "tom", "tom_tom"),
    (Percussion(49), "crshc piatt", "cymbal_ cymbals cymbales piatti becken"),
    (Percussion(51), "ridec", ""),
    (Percussion(52), "gong", "gong tam_tam tamtam"),
    (Percussion(54), "tambn", "tambourin tamburin"),
    (Percussion(55), "spshc", ""),
    (Percussion(63), "tabla", "tabla_"),
    (Percussion(70), "marac", "maraca"),
    (Percussion(75), "casts", "castanet castagnet claves"),
    (Percussion(81), "trngl fingc", "triang"),
    (Melodic(47), "timpa", "timp tymp pauke kettledrum kettle_drum timbales"),
    (Melodic(114), "steel", "steel_drum steel_pan steelpan"),
    (DrumKit, "kit", "drum_ drums drumset percussi batteria schlagzeug"),
    (Melodic(69), "cangl", "english_horn cor_anglais corno_inglese englischhorn"),
    (Melodic(71), "baset calam clara clarb clarp clars", "clarinet klarinet basset corno_di_bassetto"),
    (Melodic(70), "fagot fag_c sarus", "fagot bassoon basson contrabassoon contrafagot kontrafagot"),
    (Melodic(68), "oboe oboeD hichi", "obo obö hautbois hoboe"),
    (Melodic(74), "fltda fltdb fltdn fltds fltdt", "recorder blockfl flauto_dolce"),
    (Melodic(57), "tromb tromt troma", "trombon posaun puzon sackbut"),
    (Melodic(56), "tromp cornt corno clrno flugh", "trump tromp tromba trombe clarino clarini cornet"),
    (Melodic(60), "cor sxhA sxhS sxhT", "horn hörner corn cor_ cors_ waldhorn"),
    (Melodic(58), "tuba ophic serp sxhB sxhC sxhR", "tuba serpent ophicl euphonium"),
    (Melodic(64), "saxS saxN", "soprano_sax"),
    (Melodic(66), "saxT", "tenor_sax"),
    (Melodic(67), "saxR saxB saxC", "baritone_sax bass_sax"),
    (Melodic(65), "saxA", "sax"),
    (CELLO, "cello violb violt", "violonc cello celli vcell vc_ vlc_ viola_da_gamba gamba"),
    (Melodic(43), "cbass viole", "violone contrabas kontrabas contrebas double_bass string_bass"),
    (Melodic(40), "violn violp viols rebec kokyu", "violin violon skrzyp fiddle geige vln_"),
    (Melodic(41), "viola viold", "viola viole bratsch vla_"),
    (Melodic(72), "picco fife", "piccolo ottavino"),
    (Melodic(73), "flt flt_a flt_b", "flut flût flaut flöt flet"),
    (Melodic(6), "cemba", "cembal clavicembal harpsichord clavecin"),
    (Melodic(19), "organ porta", "organ orgel orgue"),
    (PIANO, "piano forte klav", "pian fortepian klavier clavier pf_ pno_"),
    (Melodic(4), "rhode synth", ""),
    (Melodic(7), "clavi", "clavichord"),
    (Melodic(8), "clest", "celest"),
    (Melodic(9), "glock", "glockenspiel"),
    (Melodic(11), "vibra", "vibra"),
    (Melodic(12), "marim", "marimba"),
    (Melodic(13), "xylo", "xylo"),
    (Melodic(14), "campn caril chime", "chimes campan carillon"),
    (Melodic(15), "dulc psalt zithr", "dulcimer zither"),
    (Melodic(16), "hammd", ""),
    (Melodic(20), "reedo physh sheng sho", "harmonium"),
    (Melodic(21), "accor ctina", "accord akkordeon"),
    (Melodic(22), "armon", "harmonica"),
    (Melodic(33), "bguit", "bass_guitar electric_bass"),
    (Melodic(27), "eguit", "electric_guitar"),
    (Melodic(24), "guitr archl liuto tiorb quitr ud ukule", "guitar gitar chitarr lute liuto laute theorb tiorb"),
    (Melodic(25), "mando cetra", "mandol"),
    (Melodic(46), "arpa", "harp arpa harf"),
    (Melodic(48), "", "strings streicher archi_"),
    (Melodic(75), "panpi", "panpipe"),
    (Melodic(77), "shaku nokan", "shakuhachi"),
    (Melodic(79), "ocari", "ocarina"),
    (Melodic(104), "sitar sarod vina tambu tanbr", "sitar"),
    (Melodic(105), "banjo", "banjo"),
    (Melodic(106), "shami biwa pipa", "shamisen"),
    (Melodic(107), "koto komun qin", "koto_"),
    (Melodic(109), "bagpI bagpS cornm hurdy", "bagpipe"),
    (Melodic(111), "zurna chlma chlms chlmt kruma krumb krums krumt rackt", "shawm crumhorn"),
    (Melodic(6), "", "continuo generalbas"),
    (
        VOICE,
        "vox soprn mezzo alto calto ctenor tenor barit bass canto male feme female nfant recit false \
         coro quinto sesto castr colsp lyrsp drmsp lyrtn heltn bscan bspro",
        "sopr mezzo alt contralt contra_ contraten tenor barit bas cant discant superius quint qvint \
         vagans voice voce voix vocal vox choir chor coro singstimme głos śpiew",
    ),
];

impl Instrument {
    /// `code` is the text after `*I`. Of a list such as `clars|Ioboe`, the first counts.
    pub fn from_code(code: &str) -> Option<Instrument> {
        let code = code.split(|c: char| !c.is_alphanumeric() && c != '_').next()?;
        let row =
            INSTRUMENTS.iter().find(|row| row.1.split_whitespace().any(|entry| entry == code));
        row.map(|row| row.0)
    }

    pub fn from_name(name: &str) -> Option<Instrument> {
        let name = name.to_lowercase().replace('ſ', "s");
        let words = name.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty());
        let normalized_name = format!("_{}_", Vec::from_iter(words).join("_"));
        let matches_keyword = |keyword: &str| {
            let mut occurrences = normalized_name.match_indices(keyword);
            occurrences.any(|(offset, _)| normalized_name[..offset].ends_with('_'))
        };
        let row = INSTRUMENTS.iter().find(|row| row.2.split_whitespace().any(matches_keyword));
        row.map(|row| row.0)
    }

    /// Whether it is a keyboard or a harp, which are written on two staves.
    pub fn has_grand_staff(self) -> bool {
        matches!(self, Melodic(0..=8 | 16..=21 | 46))
    }

    /// The General MIDI percussion key of a note at `staff_position`.
    pub fn select_percussion_key(self, staff_position: Option<Pitch>) -> u8 {
        const SNARE_DRUM: u8 = 38;
        const LOWEST_STEP: i8 = 29;
        /// The drum set's staff in the treble clef, from `d` to `aa`: pedal hi-hat, bass drums,
        /// low toms, snare drum, high toms, ride cymbal, hi-hat, crash cymbal.
        const KEYS: [u8; 12] = [44, 35, 36, 41, 43, 45, SNARE_DRUM, 47, 48, 51, 42, 49];
        match (self, staff_position) {
            (Percussion(key), _) => key,
            (_, Some(pitch)) => KEYS[pitch.step.saturating_sub(LOWEST_STEP).clamp(0, 11) as usize],
            (_, None) => SNARE_DRUM,
        }
    }
}
