import assert from "node:assert/strict";
import { test } from "node:test";
import { listOverlayNotes, mapOverlay } from "../shared/overlay.ts";
import type { Overlay } from "../shared/protocol.ts";

const createNote = (member: number, ...lines: number[]) => ({
  places: lines.map((line) => ({ line, field: 1, member })),
  surprisal: member,
});

const OVERLAY: Overlay = {
  model: "default",
  voices: [{ name: "Spine 1", notes: [createNote(2, 2)], phrases: [], repeats: [], sections: [] }],
  otherNotes: [createNote(1, 2, 3)],
};

test("listOverlayNotes includes the notes outside the melodies", () => {
  assert.deepEqual(listOverlayNotes(OVERLAY), [createNote(2, 2), createNote(1, 2, 3)]);
});

test("mapOverlay shifts all notes, and keeps the line number of an edited line", () => {
  const overlay = mapOverlay(OVERLAY, (line) => (line === 3 ? undefined : line + 5));
  assert.deepEqual(listOverlayNotes(overlay), [createNote(2, 7), createNote(1, 7, 3)]);
});
