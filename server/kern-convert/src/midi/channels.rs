//! Assigns parts to MIDI's 16 channels.

use crate::performance::Part;

/// Channel 10, counted from 0.
const PERCUSSION_CHANNEL: u8 = 9;
const MELODIC_CHANNELS: [u8; 15] = [0, 1, 2, 3, 4, 5, 6, 7, 8, 10, 11, 12, 13, 14, 15];

#[derive(Clone, Copy)]
pub struct Route {
    pub port: u8,
    pub channel: u8,
}

/// Each part gets its own channel if there are enough. Otherwise only parts with one program share
/// a channel, and programs after the 15th use further ports.
pub fn assign_channels(parts: &[Part]) -> Vec<Route> {
    let mut part_counts = [0; 128];
    for part in parts.iter().filter(|part| !part.is_percussion) {
        part_counts[usize::from(part.program)] += 1;
    }
    let mut channel_counts = part_counts.map(|part_count: usize| part_count.min(1));
    for _ in channel_counts.iter().sum()..MELODIC_CHANNELS.len() {
        let sharing_programs =
            (0..128).filter(|&program| channel_counts[program] < part_counts[program]);
        let count_parts_per_channel =
            |&program: &usize| part_counts[program].div_ceil(channel_counts[program]);
        let Some(program) = sharing_programs.max_by_key(count_parts_per_channel) else { break };
        channel_counts[program] += 1;
    }

    // The routes of each program's parts so far. They cycle through the program's channels.
    let mut routes_by_program: Vec<Vec<Route>> = vec![Vec::new(); 128];
    let mut used_count = 0;
    let assign_route = |part: &Part| {
        if part.is_percussion {
            return Route { port: 0, channel: PERCUSSION_CHANNEL };
        }
        let program = usize::from(part.program);
        let routes = &mut routes_by_program[program];
        let route = match routes.len().checked_sub(channel_counts[program]) {
            Some(index) => routes[index],
            None => {
                let (port, index) =
                    (used_count / MELODIC_CHANNELS.len(), used_count % MELODIC_CHANNELS.len());
                used_count += 1;
                Route { port: port as u8, channel: MELODIC_CHANNELS[index] }
            }
        };
        routes.push(route);
        route
    };
    parts.iter().map(assign_route).collect()
}
