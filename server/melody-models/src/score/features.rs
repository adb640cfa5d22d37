//! The categorical features of a note, and of each candidate pitch relative to the notes around it.
//!
//! Pitch features are intervals from the candidate, so that the network is equivariant under transposition.

use humdrum::{NoteFlags, Pitch, Ticks};

use super::context::{
    DISTANCE_CLASS_COUNT, NoteContext, Occurrence, SideContext, SoundingClass, Timing,
};
use super::linked_score::{Event, Neighbor};
use super::match_features::MatchFeatures;
use super::pitch_sets::{
    CHORD_CATEGORY_COUNT, FIFTHS_COUNT, Sonority, from_fifths_index, to_fifths_index,
};
use crate::nn::{BagRow, Category, RelativeFeatures, compute_log_bucket};
use crate::note_features::{
    METER_CLASS_COUNT, STRENGTH_COUNT, classify_meter, compute_metric_strength,
};

/// Differences on the line of fifths and in semitones are clamped to these.
const FIFTHS_LIMIT: usize = 11;
const MIDI_LIMIT: usize = 25;

/// Holds the values that the features of all candidates share.
pub struct NoteEncoder<'a> {
    context: &'a NoteContext<'a>,
    strength: usize,
    /// 0 without a key, 1 if its third is major, otherwise 2.
    mode: Category,
    /// Positions on the line of fifths. Without a key, the tonic is that of the signature's major scale.
    tonic: i32,
    signature: i32,
    centre: i32,
    /// The lowest, mean and highest MIDI pitch of the staff.
    register: Option<[i32; 3]>,
    /// 0 for a lone staff, then the lowest, an inner and the highest staff.
    role: Category,
    /// Relative to a candidate's position on the line of fifths, its MIDI pitch and its step.
    fifths_features: RelativeFeatures,
    midi_features: RelativeFeatures,
    step_features: RelativeFeatures,
    match_features: MatchFeatures,
}

impl<'a> NoteEncoder<'a> {
    pub fn new(context: &'a NoteContext) -> NoteEncoder<'a> {
        let note = &context.note;
        let signature = note.context.get_signature_fifths();
        let position = i64::from(note.position.0).rem_euclid(context.bar_duration);
        let mode = note.context.key.map_or(0, |key| 2 - usize::from(key.mode.has_major_third()));
        let role = match (note.staff, note.staff_count) {
            (_, ..=1) => 0,
            (0, _) => 1,
            (staff, count) => 2 + usize::from(staff + 1 == count),
        };
        let mut encoder = NoteEncoder {
            context,
            strength: compute_metric_strength(
                position,
                context.beat_duration,
                context.bar_duration,
            ),
            mode: Category::new(mode, 3),
            tonic: note.context.key.map_or(signature, |key| key.tonic.get_fifths()),
            signature,
            centre: estimate_centre(context),
            register: compute_register(&context.staff_counts[..128]),
            role: Category::new(role, 4),
            fifths_features: RelativeFeatures::default(),
            midi_features: RelativeFeatures::default(),
            step_features: RelativeFeatures::default(),
            match_features: MatchFeatures::from_context(context),
        };
        encoder.prepare_class_features();
        encoder.prepare_pitch_features();
        encoder
    }

    pub fn encode_note(&self, row: &mut BagRow) {
        let (context, note) = (self.context, &self.context.note);
        let (beat, bar) = (context.beat_duration, context.bar_duration);
        let strength = Category::new(self.strength, STRENGTH_COUNT);
        let has_flag = |flag| Category::from(note.flags.contains(flag));
        let position_bin = i64::from(note.position.0).rem_euclid(bar) * 24 / bar;
        let staves_above = note.staff_count.saturating_sub(note.staff + 1);
        let staff_count = Category::from_count(note.staff_count.into(), 9);
        let count_sounding = |timing| {
            let classes = context.sounding_classes.iter().filter(|class| class.timing == timing);
            Category::from_count(classes.map(|class| class.count).sum(), 6)
        };

        row.add(encode_ratio(note.duration, Ticks::QUARTER.0.into()) * strength);
        row.add(encode_ratio(note.duration, beat) * strength);
        row.add(
            Category::new(classify_meter(note.context.meter), METER_CLASS_COUNT)
                * Category::new(position_bin as usize, 24),
        );
        row.add(has_flag(NoteFlags::FERMATA) * has_flag(NoteFlags::TIE_START) * self.role);
        row.add(
            has_flag(NoteFlags::SLUR_START)
                * has_flag(NoteFlags::SLUR_END)
                * has_flag(NoteFlags::TIE_END),
        );
        row.add(
            Category::new(note.chord_index.into(), 5)
                * Category::new(note.chord_size.into(), 6)
                * Category::new(note.layer.into(), 3),
        );
        row.add(Category::new(note.staff.into(), 5) * staff_count);
        row.add(Category::new(staves_above.into(), 5) * staff_count);
        row.add(count_sounding(Timing::Struck) * count_sounding(Timing::Held));
        row.add(count_sounding(Timing::Entering) * Category::from_count(context.masked_count, 7));
        row.add(self.mode * Category::from_signed(Some(self.tonic - self.signature), 5));
        row.add(
            Category::from(note.context.signature.is_some())
                * Category::from_signed(Some(self.centre - self.signature - 2), 5),
        );
        row.add(Category::from_option(context.bars_since_start.map(|bars| bars as usize), 18));
        let beats_since_fermata =
            context.time_since_fermata.map(|time| (time / beat).max(0) as usize);
        row.add(Category::from_option(beats_since_fermata, 18));
        row.add(self.encode_degree(context.sonority.bass.map(|(_, fifths)| fifths.into())));
        for side in context.get_sides() {
            self.encode_note_side(side, row);
        }
    }

    fn encode_note_side(&self, side: &SideContext, row: &mut BagRow) {
        let (note, line) = (&self.context.note, &side.links.line);
        let beat = self.context.beat_duration;
        let has_fermata = |rank: usize| Category::from(line[rank].is_some_and(|n| n.has_fermata));
        let (duration, distance) = line[0].map_or_default(|n| (n.duration, n.distance));
        let total_count: usize = side.far_counts.iter().map(|&count| usize::from(count)).sum();
        let near_count: usize = side.near_counts.iter().map(|&count| usize::from(count)).sum();
        let scale = to_fifths_index(self.centre - 3)..=to_fifths_index(self.centre + 3);
        let diatonic_count: usize = side.far_counts[scale].iter().map(|&n| usize::from(n)).sum();
        let count_classes = |counts: &[u8]| counts.iter().filter(|&&count| count > 0).count();

        row.add(encode_ratio(duration, beat) * has_fermata(0) * has_fermata(1));
        row.add(
            encode_ratio(distance, beat) * Category::from(distance > duration.max(note.duration)),
        );
        row.add(encode_ratio(line[1].map_or_default(|n| n.distance), beat));
        row.add(
            Category::new(side.staff_pitches.count_pitches(), 6)
                * Category::new(note.chord_size.into(), 5),
        );
        row.add(
            Category::new(total_count / 48, 5)
                * Category::from_count(total_count - diatonic_count, 13),
        );
        row.add(Category::from_count(near_count, 15));
        row.add(Category::new(count_classes(&side.near_counts), 12));
        row.add(Category::new(count_classes(&side.far_counts), 22));
        row.add(self.encode_degree(side.get_neighbor_pitch(0).map(Pitch::get_fifths)));
        row.add(self.encode_degree(side.adjacent_sonority.bass.map(|(_, fifths)| fifths.into())));
        for rank in 0..2 {
            let pitches = [rank, rank + 1].map(|rank| side.get_neighbor_pitch(rank));
            row.add(Category::from_signed(count_steps(pitches[0], pitches[1]), 8));
        }
        for found in side.links.matches {
            row.add(Category::from_option(found.map(|found| usize::from(found.score) / 6), 24));
        }
    }

    fn prepare_class_features(&mut self) {
        let (context, mode, tonic) = (self.context, self.mode.value, self.tonic);
        let features = &mut self.fifths_features;
        let get_bass = |sonority: Sonority| sonority.bass.map(|(_, fifths)| i32::from(fifths));
        let classify_motion = |event: &Event, side: usize| {
            let steps = count_steps(Some(event.pitch), event.adjacent_pitches[side]);
            steps.map_or(2, |steps| steps.unsigned_abs().min(2) as usize)
        };

        features.add_differences(FIFTHS_LIMIT, [self.signature + 2]);
        features.add_differences(FIFTHS_LIMIT, [self.centre]);
        features.add_crossed(8, 9, [(mode * 3 + self.strength.clamp(1, 3) - 1, tonic + 1)]);
        features.add_crossed(8, 12, [(mode * 4 + self.role.value, tonic + 1)]);
        features.add_differences(FIFTHS_LIMIT, get_bass(context.sonority));
        let classes = context.sounding_classes.iter();
        let timings = classes.clone().map(|class| {
            (class.timing as usize * 3 + class.count.min(3) - 1, class.event.fifths.into())
        });
        features.add_crossed(FIFTHS_LIMIT, 9, timings);
        let motions = classes.take(5).map(|SoundingClass { event, .. }| {
            (classify_motion(event, 0) * 3 + classify_motion(event, 1), event.fifths.into())
        });
        features.add_crossed(FIFTHS_LIMIT, 9, motions);
        for side in context.get_sides() {
            features.add_differences(FIFTHS_LIMIT, get_bass(side.adjacent_sonority));
            features.add_differences(FIFTHS_LIMIT, get_bass(side.beat_sonority));
            for sonority in [side.adjacent_sonority, side.bands[0], side.bands[1], side.bands[2]] {
                features.add_differences(FIFTHS_LIMIT, sonority.iter_fifths());
            }
        }
    }

    fn prepare_pitch_features(&mut self) {
        const MAX_CHORD_SIZE: usize = 5;
        let (context, features) = (self.context, &mut self.midi_features);
        let get_midi = |neighbor: Neighbor| i32::from(neighbor.pitch.to_midi());
        features.add_crossed(40, 4, [(self.role.value, 64)]);
        for register in [0, 1, 2].map(|index| self.register.map(|register| register[index])) {
            features.add_differences(MIDI_LIMIT, register);
        }
        features
            .add_differences(MIDI_LIMIT, context.chord_pitches.iter_pitches().take(MAX_CHORD_SIZE));
        for (side_index, side) in context.get_sides().iter().enumerate() {
            for neighbor in side.links.line[1..].iter().chain([&side.links.bar_neighbor]) {
                features.add_differences(MIDI_LIMIT, neighbor.map(get_midi));
            }
            features.add_differences(
                MIDI_LIMIT,
                side.staff_pitches.iter_pitches().take(MAX_CHORD_SIZE),
            );
            features.add_differences(36, side.partners[0].map(|partner| partner.midi.into()));

            let adjacent = side.get_neighbor_pitch(0);
            let approach =
                Category::from_signed(count_steps(adjacent, side.get_neighbor_pitch(1)), 4);
            let entry = adjacent.map(|pitch| (approach.value, pitch.step.into()));
            self.step_features.add_crossed(5, approach.size, entry);

            // For each simultaneous voice: the interval that the two voices had, and whether it moves.
            let partners =
                context.get_sides().iter().flat_map(|side| side.partners.iter().flatten());
            let motions = partners.take(4).filter_map(|partner| {
                let partner_adjacent = partner.adjacent_pitches[side_index];
                let steps = count_steps(adjacent, partner_adjacent)?;
                let has_moved = usize::from(partner_adjacent != Some(partner.pitch));
                Some((partner, steps, has_moved))
            });
            let intervals = motions.clone().map(|(partner, steps, has_moved)| {
                (steps.rem_euclid(7) as usize * 2 + has_moved, partner.fifths.into())
            });
            self.fifths_features.add_crossed(7, 14, intervals);
            let parallels = motions.filter(|motion| motion.2 == 1).map(|(partner, steps, _)| {
                (steps.unsigned_abs() as usize % 7, i32::from(partner.pitch.step) + steps)
            });
            self.step_features.add_crossed(2, 7, parallels);
        }
    }

    /// `fifths` is the position of the pitch class on the line of fifths, or `None` for all other pitches.
    pub fn encode_class(&self, fifths: Option<i32>, row: &mut BagRow) {
        let Some(fifths) = fifths else { return row.add(Category::new(0, 1)) };
        row.add_values(None, 1);
        let (context, pitch) = (self.context, Pitch::from_fifths(fifths));
        let encode_chord = |sonority: Sonority| {
            Category::new(sonority.classify_chord(fifths), CHORD_CATEGORY_COUNT)
        };
        let indices = [0, -7, 7].map(|offset| to_fifths_index(fifths + offset));
        row.add_relative(&self.fifths_features, fifths);
        row.add(encode_chord(context.sonority));
        for (side_index, side) in context.get_sides().iter().enumerate() {
            row.add(encode_chord(side.adjacent_sonority));
            row.add(encode_chord(side.beat_sonority));
            for (counts, size) in [(&side.near_counts, 7), (&side.far_counts, 12)] {
                let [equal, flatter, sharper] = indices.map(|index| usize::from(counts[index]));
                row.add(
                    Category::from_count(equal, size)
                        * Category::from_count(flatter + sharper, size),
                );
            }
            row.add(encode_occurrence(context.find_letter_occurrence(side_index, pitch), pitch));
        }
    }

    pub fn encode_pitch(&self, pitch: Pitch, row: &mut BagRow) {
        let (context, midi, fifths) =
            (self.context, i32::from(pitch.to_midi()), pitch.get_fifths());
        let [below, above] = context
            .sounding_pitches
            .compute_gaps(midi)
            .map(|gap| Category::from_option(gap.map(|gap| gap as usize - 1), 25));
        let steps =
            [0, 1].map(|side| count_steps(Some(pitch), context.sides[side].get_neighbor_pitch(0)));
        let degree = self.encode_degree(Some(fifths));

        row.add_relative(&self.midi_features, midi);
        row.add_relative(&self.step_features, pitch.step.into());
        row.add(Category::from_count(context.staff_counts[midi as usize].into(), 12));
        row.add(below * Category::from(context.sounding_pitches.contains_pitch(midi)));
        row.add(above);
        if context.side_count > 1 {
            let is_weak = Category::new(self.strength / 3, 2);
            row.add(
                Category::from_signed(steps[0], 4) * Category::from_signed(steps[1], 4) * is_weak,
            );
        }
        for (side_index, side) in context.get_sides().iter().enumerate() {
            // For a given number of steps, each group of seven fifths is one interval quality.
            let quality =
                side.get_neighbor_pitch(0).map_or(0, |other| fifths - other.get_fifths() + 14);
            let steps = steps[side_index];
            row.add(
                Category::from_signed(steps, 15) * Category::new(quality.max(0) as usize / 7, 4),
            );
            row.add(Category::from_signed(steps, 3) * degree);
            row.add(encode_occurrence(context.find_step_occurrence(side_index, pitch), pitch));
        }
        self.match_features.encode_pitch(pitch, midi, row);
    }

    fn encode_degree(&self, fifths: Option<i32>) -> Category {
        self.mode * Category::from_signed(fifths.map(|fifths| fifths - self.tonic - 1), 7)
    }
}

/// The mean position of the nearby notes on the line of fifths, with the signature as a prior.
pub fn estimate_centre(context: &NoteContext) -> i32 {
    const PRIOR_WEIGHT: i32 = 8;
    const NEAR_WEIGHT: i32 = 6;
    let prior = context.note.context.get_signature_fifths() + 2;
    let (mut sum, mut total) = (PRIOR_WEIGHT * prior, PRIOR_WEIGHT);
    for side in context.get_sides() {
        for index in 0..FIFTHS_COUNT {
            let weight = NEAR_WEIGHT * i32::from(side.near_counts[index])
                + i32::from(side.far_counts[index]);
            (sum, total) = (sum + weight * from_fifths_index(index), total + weight);
        }
    }
    (2 * sum + total).div_euclid(2 * total)
}

fn compute_register(counts: &[u16]) -> Option<[i32; 3]> {
    let low = counts.iter().position(|&count| count > 0)?;
    let high = counts.iter().rposition(|&count| count > 0)?;
    let total: usize = counts.iter().map(|&count| usize::from(count)).sum();
    let sum: usize = (low..=high).map(|midi| midi * usize::from(counts[midi])).sum();
    Some([low, (sum + total / 2) / total, high].map(|midi| midi as i32))
}

/// Half-octave bins of `duration / unit`, with a first category for zero.
fn encode_ratio(duration: Ticks, unit: i64) -> Category {
    let sixteenths = (16 * i64::from(duration.0.max(0)) / unit) as usize;
    Category::new(compute_log_bucket(sixteenths) + usize::from(duration.0 > 0), 17)
}

fn encode_occurrence(occurrence: Option<Occurrence>, pitch: Pitch) -> Category {
    let alteration = occurrence.map(|found| i32::from(pitch.alteration - found.alteration));
    let distance_class = occurrence.map_or(0, |found| found.distance_class);
    Category::from_signed(alteration, 1) * Category::new(distance_class, DISTANCE_CLASS_COUNT)
}

fn count_steps(to: Option<Pitch>, from: Option<Pitch>) -> Option<i32> {
    Some(i32::from(to?.step) - i32::from(from?.step))
}
