/** Conversions between cursor positions, note locations and the element IDs that Verovio generates. */

import type { NoteLocation, Page } from "./protocol.ts";

/** Converts a zero-based `line` and `character` to a one-based location. Consecutive tabs are one separator. */
export function getCursorLocation(lineText: string, line: number, character: number): NoteLocation {
  return { line: line + 1, field: lineText.slice(0, character).split(/\t+/).length, member: 0 };
}

export function parseNoteId(id: string): NoteLocation | undefined {
  const match = /^(?:note|rest|mrest)-L(\d+)F(\d+)(?:S(\d+))?/.exec(id);
  return match ? { line: Number(match[1]), field: Number(match[2]), member: Number(match[3] ?? 0) } : undefined;
}

/** A key that is equal for equal locations, whether a note or a rest is there. */
export function formatLocation({ line, field, member }: NoteLocation): string {
  return `L${line}F${field}${member > 0 ? `S${member}` : ""}`;
}

export function formatNoteId(location: NoteLocation): string {
  return `note-${formatLocation(location)}`;
}

type PageLines = Pick<Page, "lineOffset" | "addedLines">;

/** Converts a `line` of a page's text to its line in the score. An added line maps to the line before it. */
export function toScoreLine(line: number, { lineOffset, addedLines }: PageLines): number {
  return line + lineOffset - (addedLines.findLastIndex((addedLine) => addedLine <= line) + 1);
}

/** Converts the line numbers in the element IDs of `svg` from page lines to score lines. */
export function remapElementIds(svg: string, page: PageLines): string {
  if (page.lineOffset === 0 && page.addedLines.length === 0) return svg;
  return svg.replace(/<g [^>]*>/g, (tag) =>
    tag.replace(/(?<=-L)\d+/g, (line) => String(toScoreLine(Number(line), page))),
  );
}

/** Returns the location of each note, rest or other token that the zero-based columns `start..end` of a line overlap. */
export function findLocationsInColumns(lineText: string, line: number, start: number, end: number): NoteLocation[] {
  return [...lineText.matchAll(/[^\t]+/g)].flatMap((token, fieldIndex) => {
    const members = [...token[0].matchAll(/[^ ]+/g)];
    return members.flatMap((member, memberIndex) => {
      const memberStart = token.index + member.index;
      const memberEnd = memberStart + member[0].length;
      const hasOverlap =
        start === end ? memberStart <= start && start <= memberEnd : memberStart < end && start < memberEnd;
      return hasOverlap
        ? [{ line: line + 1, field: fieldIndex + 1, member: members.length > 1 ? memberIndex + 1 : 0 }]
        : [];
    });
  });
}

/**
 * Returns all `notes` of the token nearest to `cursor`. A field to the left is as far as 16 lines. A field to the right
 * is farther, because lyrics and dynamics belong to the notes on their left. Ties go to the earlier line.
 */
export function findNearestNotes<T extends { location: NoteLocation }>(notes: T[], cursor: NoteLocation): T[] {
  const computeDistance = ({ line, field }: NoteLocation) =>
    Math.abs(field - cursor.field) * (field > cursor.field ? 64 : 16) +
    Math.abs(line - cursor.line) +
    (line > cursor.line ? 0.25 : 0);
  const nearest = notes.reduce<NoteLocation | undefined>(
    (best, { location }) => (best && computeDistance(best) <= computeDistance(location) ? best : location),
    undefined,
  );
  return notes.filter(({ location }) => location.line === nearest?.line && location.field === nearest.field);
}
