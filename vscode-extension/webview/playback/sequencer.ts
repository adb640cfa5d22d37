/** Converts performance times to audio clock times, at one tempo and with an optional loop. It uses no Web Audio. */

import type { Playback } from "../../shared/protocol.ts";
import type { Passage } from "./passage.ts";

type Note = Playback["notes"][number];
type Highlight = Playback["highlights"][number];

/** Absorbs rounding errors, so that a note that ends where a passage starts is not played. */
const EPSILON_SECONDS = 0.001;

export interface SequencerOptions {
  passage: Passage;
  /** The performance time to start at, within `passage`. */
  position: number;
  /** The audio clock time of `position`. */
  clockTime: number;
  /** 1 is the written tempo. */
  speed: number;
  isLooping: boolean;
}

export class Sequencer {
  private readonly playback: Playback;
  private readonly options: SequencerOptions;
  private readonly passageNotes: Note[];
  /** The pass through the loop, and the index in `passageNotes`, of the next note to schedule. */
  private passIndex = 0;
  private noteIndex = 0;

  constructor(playback: Playback, options: SequencerOptions) {
    this.playback = playback;
    this.options = options;
    const { start, end } = options.passage;
    this.passageNotes = playback.notes.filter(
      (note) => note.start < end - EPSILON_SECONDS && note.start + note.duration > start + EPSILON_SECONDS,
    );
  }

  /** Returns the notes that start before `clockTime` and were not yet returned, clipped to the passage, in clock time. */
  takeNotesBefore(clockTime: number): Note[] {
    const { passage, position, speed, isLooping } = this.options;
    const notes: Note[] = [];
    for (let note; (note = this.passageNotes[this.noteIndex]);) {
      const start = Math.max(note.start, this.passIndex === 0 ? position : passage.start);
      const duration = Math.min(note.start + note.duration, passage.end) - start;
      const elapsedTime = start - position + this.passIndex * (passage.end - passage.start);
      const clockStart = this.options.clockTime + elapsedTime / speed;
      if (clockStart >= clockTime) break;
      if (duration > EPSILON_SECONDS) notes.push({ ...note, start: clockStart, duration: duration / speed });
      if (++this.noteIndex === this.passageNotes.length && isLooping)
        [this.noteIndex, this.passIndex] = [0, this.passIndex + 1];
    }
    return notes;
  }

  /** Returns the performance time at `clockTime`. Without a loop, it can exceed the end of the passage. */
  getPosition(clockTime: number): number {
    const { passage, position, speed, isLooping } = this.options;
    const time = position + Math.max(0, clockTime - this.options.clockTime) * speed;
    return isLooping ? passage.start + ((time - passage.start) % (passage.end - passage.start)) : time;
  }

  /** Returns the written notes and rests that are played at `clockTime`, in onset order. */
  getHighlights(clockTime: number): Highlight[] {
    const time = this.getPosition(clockTime) + EPSILON_SECONDS;
    if (time >= this.options.passage.end) return [];
    return this.playback.highlights.filter(({ start, duration }) => start <= time && time < start + duration);
  }
}
