/** Selects the part of a performance to play. Times are in seconds from the start of the performance. */

import type { LineRange } from "../../shared/previewApi.ts";
import type { Playback } from "../../shared/protocol.ts";

type Highlight = Playback["highlights"][number];

export interface Passage {
  start: number;
  end: number;
}

export function getWholePassage({ notes, highlights }: Playback): Passage {
  return { start: 0, end: Math.max(findEnd(notes), findEnd(highlights)) };
}

/** Returns the first time that the nearest played line on or after `line` is reached, or 0 if there is none. */
export function findLineStart(highlights: Highlight[], line: number): number {
  let nearest: Highlight | undefined;
  for (const highlight of highlights) {
    if (highlight.line >= line && highlight.line < (nearest?.line ?? Infinity)) nearest = highlight;
  }
  return nearest?.start ?? 0;
}

/**
 * Repeats can enter and leave the selected lines several times. Returns the first uninterrupted pass that covers the
 * most lines, or `undefined` if no selected line is played.
 */
export function findSelectedPassage(highlights: Highlight[], { firstLine, lastLine }: LineRange): Passage | undefined {
  const isSelected = ({ line }: Highlight) => firstLine <= line && line <= lastLine;
  let best: { passage: Passage; lineCount: number } | undefined;
  let pass: Highlight[] = [];
  const endPass = (interruptionTime: number) => {
    const lineCount = new Set(pass.map(({ line }) => line)).size;
    const passage = { start: pass[0]?.start ?? 0, end: Math.min(interruptionTime, findEnd(pass)) };
    if (passage.end > passage.start && lineCount > (best?.lineCount ?? 0)) best = { passage, lineCount };
    pass = [];
  };
  for (const highlight of highlights) {
    if (isSelected(highlight)) pass.push(highlight);
    // A grace note on a preceding line can start together with the first selected note.
    else if (highlight.start > (pass.at(-1)?.start ?? Infinity)) endPass(highlight.start);
  }
  endPass(Infinity);
  return best?.passage;
}

function findEnd(events: { start: number; duration: number }[]): number {
  return events.reduce((end, { start, duration }) => Math.max(end, start + duration), 0);
}
