//! Computes velocities from the marks of `**dynam` spines, in written time.

use rustc_hash::FxHashMap;

use super::order::Mark;
use super::ticks::{TICKS_PER_QUARTER, Tick, round_to_tick};

/// The velocities of `p` to `pppp`.
const PIANO_LEVELS: [i64; 4] = [48, 36, 26, 18];
/// The velocities of `f` to `ffff`.
const FORTE_LEVELS: [i64; 4] = [96, 112, 122, 127];
const MEZZO_PIANO_LEVEL: i64 = 64;
const MEZZO_FORTE_LEVEL: i64 = 80;
/// What a sforzando adds to the current level.
const ACCENT_INCREMENT: i64 = 20;
/// What a hairpin adds or subtracts if no level follows it.
const HAIRPIN_INCREMENT: i64 = 16;
/// Limits the sum of such hairpins, so that a series of `>` does not fade to silence.
const MAX_HAIRPIN_DRIFT: i64 = 24;
/// The duration of a hairpin that has no end, unless a mark comes earlier.
const MAX_OPEN_DURATION: Tick = 16 * TICKS_PER_QUARTER;
/// The longest gap between the end of a hairpin and the level that it leads to.
const MAX_TARGET_GAP: Tick = 4 * TICKS_PER_QUARTER;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Dynamic {
    Level(i64),
    /// Raises the notes at its onset to at least this velocity.
    Accent(i64),
    /// `direction` is 1 for a crescendo and -1 for a diminuendo.
    HairpinStart {
        direction: i64,
    },
    HairpinEnd,
    /// Returns to the level just before this tick, where the performance skipped to this mark.
    Resume(Tick),
}

pub struct VelocityCurve {
    /// A piecewise linear function, sorted by tick. Two points at one tick form a step.
    points: Vec<(Tick, i64)>,
    accents: FxHashMap<Tick, i64>,
}

/// The marks of a `**dynam` token in written order, such as `p <` or `]sf`. Other text is ignored.
pub fn parse_dynamics(token: &str) -> impl Iterator<Item = Dynamic> {
    let chunks = token.split_inclusive(|character: char| !character.is_alphabetic());
    chunks.flat_map(|chunk| {
        let word = chunk.trim_end_matches(|character: char| !character.is_alphabetic());
        let hairpin = match &chunk[word.len()..] {
            "<" => Some(Dynamic::HairpinStart { direction: 1 }),
            ">" => Some(Dynamic::HairpinStart { direction: -1 }),
            "[" | "]" => Some(Dynamic::HairpinEnd),
            _ => None,
        };
        let [first, second] = parse_word(word.trim_matches(['X', 'x', 'Y', 'y']));
        [first, second, hairpin].into_iter().flatten()
    })
}

fn parse_word(word: &str) -> [Option<Dynamic>; 2] {
    let find_level = |levels: [i64; 4], count: usize| Some(levels[count.checked_sub(1)?.min(3)]);
    let prefix = word.trim_end_matches('p');
    let piano = find_level(PIANO_LEVELS, word.len() - prefix.len()).map(Dynamic::Level);
    let forte_level = find_level(FORTE_LEVELS, prefix.matches('f').count());
    let dynamic = match word {
        "mp" => Some(Dynamic::Level(MEZZO_PIANO_LEVEL)),
        "mf" => Some(Dynamic::Level(MEZZO_FORTE_LEVEL)),
        "z" => Some(Dynamic::Accent(FORTE_LEVELS[0])),
        _ if word.starts_with("cres") => Some(Dynamic::HairpinStart { direction: 1 }),
        _ if word.starts_with("dim") || word.starts_with("decr") => {
            Some(Dynamic::HairpinStart { direction: -1 })
        }
        _ if word.bytes().all(|byte| byte == b'f') => forte_level.map(Dynamic::Level),
        // `sf`, `rfz`, `fp` and the like, or a plain `p`.
        _ if prefix.bytes().all(|byte| b"fmrsz".contains(&byte)) => {
            return [forte_level.map(Dynamic::Accent), piano];
        }
        _ => None,
    };
    [dynamic, None]
}

impl VelocityCurve {
    pub fn from_marks(marks: &[Mark<Dynamic>]) -> VelocityCurve {
        let mut curve =
            VelocityCurve { points: vec![(0, MEZZO_FORTE_LEVEL)], accents: FxHashMap::default() };
        let mut changes: Vec<(Tick, Dynamic)> = Vec::new();
        for mark in marks {
            let tick = round_to_tick(mark.onset);
            match mark.value {
                Dynamic::Accent(level) => _ = curve.accents.insert(tick, level),
                dynamic => changes.push((tick, dynamic)),
            }
        }
        changes.sort_by_key(|change| change.0);
        // `[[` is one end, so the mark after an end is always another kind.
        changes.dedup_by(|a, b| a.1 == Dynamic::HairpinEnd && b.1 == Dynamic::HairpinEnd);

        let (mut level, mut written_level) = (MEZZO_FORTE_LEVEL, MEZZO_FORTE_LEVEL);
        for (index, &(start, dynamic)) in changes.iter().enumerate() {
            let (end, target) = match dynamic {
                Dynamic::Level(target) => (start, target),
                Dynamic::Resume(tick) => (start, curve.compute_level(tick - 1)),
                Dynamic::HairpinStart { direction } => {
                    let (end, next_level) = find_hairpin_end(start, &changes[index + 1..]);
                    let default_target = (level + direction * HAIRPIN_INCREMENT)
                        .clamp(written_level - MAX_HAIRPIN_DRIFT, written_level + MAX_HAIRPIN_DRIFT)
                        .clamp(PIANO_LEVELS[3], FORTE_LEVELS[3]);
                    let target = next_level.filter(|target| (target - level) * direction > 0);
                    // In `sf >`, it is the accent that fades, back to the current level.
                    let fades_accent = direction < 0 && curve.accents.contains_key(&start);
                    let default_target = if fades_accent { level } else { default_target };
                    // A hairpin on a single note changes no later note.
                    (end, if end == start { level } else { target.unwrap_or(default_target) })
                }
                Dynamic::HairpinEnd | Dynamic::Accent(_) => continue,
            };
            if !matches!(dynamic, Dynamic::HairpinStart { .. }) {
                written_level = target;
            }
            curve.points.extend([(start, level), (end, target)]);
            level = target;
        }
        curve
    }

    /// The velocity at `tick`, without accents.
    pub fn compute_level(&self, tick: Tick) -> i64 {
        let index = self.points.partition_point(|point| point.0 <= tick).saturating_sub(1);
        let (start, level) = self.points[index];
        match self.points.get(index + 1) {
            Some(&(end, target)) if tick > start => {
                level + (target - level) * (tick - start) / (end - start)
            }
            _ => level,
        }
    }

    /// The velocity of a note that begins at `tick`. `has_sforzando` is for its own signifier `z`.
    pub fn compute_velocity(&self, tick: Tick, has_sforzando: bool) -> i64 {
        let level = self.compute_level(tick);
        let accent = self.accents.get(&tick).copied().or(has_sforzando.then_some(FORTE_LEVELS[0]));
        accent.map_or(level, |accent| accent.max(level + ACCENT_INCREMENT).min(FORTE_LEVELS[3]))
    }
}

/// The end of the hairpin that begins at `start`, and the level that is written there.
fn find_hairpin_end(start: Tick, later_changes: &[(Tick, Dynamic)]) -> (Tick, Option<i64>) {
    let (end, changes_after_end) = match later_changes {
        [(end, Dynamic::HairpinEnd), remainder @ ..] => (*end, remainder),
        [(tick, _), ..] => ((*tick).min(start + MAX_OPEN_DURATION), later_changes),
        [] => (start + MAX_OPEN_DURATION, later_changes),
    };
    match changes_after_end.first() {
        Some(&(tick, Dynamic::Level(level))) if tick - end <= MAX_TARGET_GAP => (end, Some(level)),
        _ => (end, None),
    }
}
