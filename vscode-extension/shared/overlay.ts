/** Operations on the response of `kern/overlay`. */

import { type LineMap, mapLocations } from "./lineMap.ts";
import type { Overlay, OverlayNote } from "./protocol.ts";

/** Returns the notes of all melodies, followed by the other notes. */
export function listOverlayNotes({ voices, otherNotes }: Overlay): OverlayNote[] {
  return [...voices.flatMap(({ notes }) => notes), ...otherNotes];
}

/** A note on an edited line keeps its line number, so that a phrase that begins there keeps its label. */
export function mapOverlay(overlay: Overlay, mapLine: LineMap): Overlay {
  const mapNotes = (notes: OverlayNote[]) =>
    notes.map((note) => ({ ...note, places: mapLocations(note.places, (line) => mapLine(line) ?? line) }));
  const voices = overlay.voices.map((voice) => ({ ...voice, notes: mapNotes(voice.notes) }));
  return { ...overlay, voices, otherNotes: mapNotes(overlay.otherNotes) };
}
