import assert from "node:assert/strict";
import { test } from "node:test";
import {
  findLocationsInColumns,
  findNearestNotes,
  formatNoteId,
  getCursorLocation,
  parseNoteId,
  remapElementIds,
} from "../shared/noteLocation.ts";

const createLocation = (line: number, field: number, member = 0) => ({ line, field, member });

test("getCursorLocation treats consecutive tabs as one separator", () => {
  assert.deepEqual(getCursorLocation("4c\t\t4e 4g\t4b", 6, 7), createLocation(7, 2));
  assert.deepEqual(getCursorLocation("4c\t4e", 0, 2), createLocation(1, 1));
});

test("formatNoteId inverts parseNoteId", () => {
  for (const id of ["note-L22F1", "note-L8F3S2"]) {
    assert.equal(formatNoteId(parseNoteId(id) ?? createLocation(0, 0)), id);
  }
  assert.deepEqual(parseNoteId("mrest-L4F2"), createLocation(4, 2));
  assert.equal(parseNoteId("measure-L11"), undefined);
});

test("remapElementIds converts page lines to score lines", () => {
  const page = { lineOffset: 100, addedLines: [4, 7, 9] };
  assert.equal(remapElementIds('<g id="note-L8F1S2">note-L8</g>', page), '<g id="note-L106F1S2">note-L8</g>');
  assert.equal(remapElementIds('<g id="slur-L3F1-L5F1">"rest-L3"', page), '<g id="slur-L103F1-L104F1">"rest-L3"');
});

test("findLocationsInColumns returns the tokens and chord notes in a range", () => {
  const findLocations = (start: number, end: number) => findLocationsInColumns("4c\t\t4e 4g\t4b", 6, start, end);
  assert.deepEqual(findLocations(8, 9), [createLocation(7, 2, 2)]);
  assert.deepEqual(findLocations(1, 6), [createLocation(7, 1), createLocation(7, 2, 1)]);
  assert.deepEqual(findLocations(12, 12), [createLocation(7, 3)]);
});

test("findNearestNotes returns the notes left of a lyric spine", () => {
  const notes = [createLocation(5, 1), createLocation(5, 4)].map((location) => ({ location }));
  assert.deepEqual(findNearestNotes(notes, createLocation(5, 3)), notes.slice(0, 1));
});

test("findNearestNotes returns the previous chord in the spine of a null token", () => {
  const notes = [createLocation(5, 1, 1), createLocation(5, 1, 2), createLocation(6, 2), createLocation(7, 1)].map(
    (location) => ({ location }),
  );
  assert.deepEqual(findNearestNotes(notes, createLocation(6, 1)), notes.slice(0, 2));
  assert.deepEqual(findNearestNotes([], createLocation(6, 1)), []);
});
