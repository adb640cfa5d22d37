//! Groups staves by player, and finds each player's instrument, dynamics and lyrics.

use humdrum::{SpineType, Track};

use super::dynamics::Dynamic;
use super::instruments::{CELLO, Instrument, PIANO, VOICE};
use super::markings::{TrackMarkings, is_dynamics_track};
use super::order::{Mark, PlayedOrder};
use super::text::decode_name;
use super::ticks::round_to_tick;
use crate::limits::{EventCounter, PerformanceError};

/// The staves of one instrument or voice.
pub struct Player {
    /// The `**kern` tracks, from left to right.
    pub staves: Vec<usize>,
    /// The `**dynam` tracks that apply to all of `staves`.
    dynamics_tracks: Vec<usize>,
    /// The first verse.
    pub lyrics_track: Option<usize>,
    part_number: Option<u32>,
    name: Option<String>,
    instrument: Option<Instrument>,
}

/// The players from the top staff down, which is from right to left.
pub fn find_players(tracks: &[Track], markings: &[TrackMarkings]) -> Vec<Player> {
    let mut numbered_parts: Vec<Player> = Vec::new();
    for index in (0..tracks.len()).filter(|&index| tracks[index].spine_type == SpineType::Kern) {
        let staff = Player::from_track(index, &tracks[index], &markings[index]);
        let is_same_part = |player: &&mut Player| {
            staff.part_number.is_some() && player.part_number == staff.part_number
        };
        match numbered_parts.iter_mut().find(is_same_part) {
            Some(player) => player.merge_player(staff),
            None => numbered_parts.push(staff),
        }
    }
    let mut players: Vec<Player> = Vec::new();
    for player in numbered_parts {
        match players.last_mut() {
            Some(lower) if lower.forms_grand_staff(&player) => lower.merge_player(player),
            _ => players.push(player),
        }
    }
    assign_lyrics(&mut players, markings);
    assign_instrumental_basses(&mut players, tracks, markings);
    assign_dynamics(&mut players, tracks, markings);
    players.reverse();
    players
}

impl Player {
    pub fn get_instrument(&self) -> Instrument {
        self.instrument.unwrap_or(if self.lyrics_track.is_some() { VOICE } else { PIANO })
    }

    pub fn format_name(&self, tracks: &[Track]) -> String {
        let index = self.staves.iter().copied().find(|&index| tracks[index].instrument.is_some());
        let index = index.unwrap_or(self.staves[0]);
        self.name.clone().unwrap_or_else(|| decode_name(&tracks[index].format_label(index)))
    }

    /// The marks that apply to `staff`. Where several spines have marks on one line, that to the
    /// right of `staff` takes precedence.
    pub fn collect_dynamics(
        &self,
        staff: usize,
        markings: &[TrackMarkings],
        order: &PlayedOrder,
        counter: &mut EventCounter,
    ) -> Result<Vec<Mark<Dynamic>>, PerformanceError> {
        let is_adjacent = |track: usize| markings[track].left_kern_track == Some(staff);
        let adjacent_track = self.dynamics_tracks.iter().find(|&&track| is_adjacent(track));
        let adjacent_marks = adjacent_track.map_or(&[][..], |&track| &markings[track].dynamics);
        let mut marks = Vec::new();
        if !self.dynamics_tracks.is_empty() {
            marks.extend(order.iter_skips().map(|[source, target]| Mark {
                line: target.lines.start,
                onset: target.times.start,
                value: Dynamic::Resume(round_to_tick(source.times.end)),
            }));
            counter.add_events(marks.len())?;
        }
        for &track in &self.dynamics_tracks {
            counter.add_events(markings[track].dynamics.len())?;
            marks.extend(markings[track].dynamics.iter().filter(|mark| {
                is_adjacent(track)
                    || adjacent_marks.binary_search_by_key(&mark.line, |other| other.line).is_err()
            }));
        }
        marks.sort_by_key(|mark| mark.line);
        Ok(marks)
    }

    fn from_track(index: usize, track: &Track, markings: &TrackMarkings) -> Player {
        let [name, group_name] =
            [&track.name, &track.group_name].map(|name| name.as_deref().map(decode_name));
        let instrument = (track.instrument.as_deref().and_then(Instrument::from_code))
            .or(markings.is_vocal.then_some(VOICE))
            .or_else(|| Instrument::from_name(name.as_ref()?))
            .or_else(|| Instrument::from_name(group_name.as_ref()?))
            .or_else(|| Instrument::from_name(track.instrument.as_ref()?));
        Player {
            staves: vec![index],
            dynamics_tracks: Vec::new(),
            lyrics_track: None,
            part_number: markings.part_number,
            name: name.or(group_name),
            instrument,
        }
    }

    fn merge_player(&mut self, other: Player) {
        self.staves.extend(other.staves);
        self.name = self.name.take().or(other.name);
        self.instrument = self.instrument.or(other.instrument);
    }

    /// Many files give the two staves of a keyboard no `*part`, or two different ones.
    fn forms_grand_staff(&self, upper: &Player) -> bool {
        let has_same_name = self.name.is_none() || upper.name.is_none() || self.name == upper.name;
        let is_same_instrument = self.instrument == upper.instrument && has_same_name;
        self.staves.len() + upper.staves.len() == 2
            && self.instrument.or(upper.instrument).is_some_and(Instrument::has_grand_staff)
            && (is_same_instrument || self.is_anonymous() || upper.is_anonymous())
    }

    fn is_anonymous(&self) -> bool {
        self.part_number.is_none() && self.name.is_none() && self.instrument.is_none()
    }
}

fn assign_lyrics(players: &mut [Player], markings: &[TrackMarkings]) {
    for (index, track) in
        markings.iter().enumerate().filter(|(_, track)| !track.syllables.is_empty())
    {
        if let Some(player) = find_left_player(players, track) {
            players[player].lyrics_track.get_or_insert(index);
        }
    }
}

/// A part that is only named `Basso` is a cello, in an ensemble without lyrics or other voices.
fn assign_instrumental_basses(
    players: &mut [Player],
    tracks: &[Track],
    markings: &[TrackMarkings],
) {
    let is_named_bass = |player: &Player| {
        let is_coded = |&staff: &usize| {
            markings[staff].is_vocal
                || tracks[staff].instrument.as_deref().and_then(Instrument::from_code).is_some()
        };
        player.instrument == Some(VOICE)
            && player.lyrics_track.is_none()
            && player.name.as_ref().is_some_and(|name| name.to_uppercase().contains("BAS"))
            && !player.staves.iter().any(is_coded)
    };
    let other_instruments =
        players.iter().filter(|player| !is_named_bass(player)).map(Player::get_instrument);
    if other_instruments.clone().all(|instrument| instrument != VOICE)
        && other_instruments.clone().any(|instrument| !instrument.has_grand_staff())
    {
        for player in players.iter_mut().filter(|player| is_named_bass(player)) {
            player.instrument = Some(CELLO);
        }
    }
}

/// A spine applies to the players of its `*staff`, or else of its `*part`, or else to its left.
fn assign_dynamics(players: &mut [Player], tracks: &[Track], markings: &[TrackMarkings]) {
    let mut unlabelled_tracks = Vec::new();
    for index in (0..tracks.len()).filter(|&index| is_dynamics_track(&tracks[index])) {
        let track = &markings[index];
        let select_players = |predicate: &dyn Fn(&TrackMarkings) -> bool| {
            let has_staff =
                |player: &Player| player.staves.iter().any(|&staff| predicate(&markings[staff]));
            Vec::from_iter((0..players.len()).filter(|&player| has_staff(&players[player])))
        };
        let mut targets = select_players(&|staff| {
            staff.staff_numbers.iter().any(|number| track.staff_numbers.contains(number))
        });
        if targets.is_empty() && track.part_number.is_some() {
            targets = select_players(&|staff| staff.part_number == track.part_number);
        }
        if targets.is_empty() && !players.is_empty() {
            targets.push(find_left_player(players, track).unwrap_or(0));
            unlabelled_tracks.push(index);
        }
        targets.into_iter().for_each(|player| players[player].dynamics_tracks.push(index));
    }
    // A bare `**kern **kern **dynam` is a keyboard, so both staves follow the one spine.
    for player in players.iter_mut().filter(|player| player.is_anonymous()) {
        if player.dynamics_tracks.is_empty() {
            let right_track = unlabelled_tracks.iter().find(|&&track| track > player.staves[0]);
            player.dynamics_tracks.extend(right_track.or(unlabelled_tracks.last()));
        }
    }
}

fn find_left_player(players: &[Player], track: &TrackMarkings) -> Option<usize> {
    let staff = track.left_kern_track?;
    players.iter().position(|player| player.staves.contains(&staff))
}
