import assert from "node:assert/strict";
import { test } from "node:test";
import type { Playback } from "../shared/protocol.ts";
import { findLineStart, findSelectedPassage, getWholePassage } from "../webview/playback/passage.ts";
import { Sequencer, type SequencerOptions } from "../webview/playback/sequencer.ts";

/** Plays each of `lines` for one second, with the line number as its pitch. */
function createPlayback(lines: number[]): Playback {
  return {
    parts: [],
    notes: lines.map((pitch, start) => ({ start, duration: 1, pitch, velocity: 64, part: 0 })),
    highlights: lines.map((line, start) => ({ start, duration: 1, line, field: 1, member: 0 })),
  };
}

/** Line 3 is a first ending, and line 5 a second ending. */
const REPEATED = createPlayback([1, 2, 3, 1, 2, 5, 6]);

function createSequencer(options: Partial<SequencerOptions>, playback = REPEATED): Sequencer {
  const defaults = { passage: getWholePassage(playback), position: 0, clockTime: 10, speed: 1, isLooping: false };
  return new Sequencer(playback, { ...defaults, ...options });
}

function takeNotes(sequencer: Sequencer, clockTime: number): string[] {
  return sequencer
    .takeNotesBefore(clockTime)
    .map(({ pitch, start, duration }) => `${pitch} at ${start} for ${duration}`);
}

test("findLineStart returns the first pass through the nearest played line", () => {
  assert.deepEqual(
    [2, 4, 7].map((line) => findLineStart(REPEATED.highlights, line)),
    [1, 5, 0],
  );
  assert.equal(findLineStart(createPlayback([1, 9, 4]).highlights, 4), 2);
});

test("findSelectedPassage returns the pass that covers most of the selection", () => {
  const findPassage = (firstLine: number, lastLine: number) =>
    findSelectedPassage(REPEATED.highlights, { firstLine, lastLine });
  assert.deepEqual(findPassage(1, 2), { start: 0, end: 2 });
  assert.deepEqual(findPassage(2, 6), { start: 4, end: 7 });
  assert.deepEqual(findPassage(1, 3), { start: 0, end: 5 });
  assert.equal(findPassage(4, 4), undefined);
});

test("Sequencer scales times by the speed, and returns each note once", () => {
  const sequencer = createSequencer({ position: 4.5, speed: 0.5 });
  assert.deepEqual(takeNotes(sequencer, 12), ["2 at 10 for 1", "5 at 11 for 2"]);
  assert.deepEqual(takeNotes(sequencer, 99), ["6 at 13 for 2"]);
  assert.deepEqual(
    [11.5, 15].map((time) => sequencer.getHighlights(time).map(({ line }) => line)),
    [[5], []],
  );
});

test("Sequencer loops a passage without a gap", () => {
  const sequencer = createSequencer({ passage: { start: 1, end: 3 }, position: 2, isLooping: true });
  assert.deepEqual(takeNotes(sequencer, 14), ["3 at 10 for 1", "2 at 11 for 1", "3 at 12 for 1", "2 at 13 for 1"]);
  assert.deepEqual(
    sequencer.getHighlights(13.5).map(({ line }) => line),
    [2],
  );
});

test("Sequencer plays every note of a long performance", () => {
  const playback = createPlayback(Array.from({ length: 200_000 }, (_, index) => index + 1));
  assert.equal(createSequencer({}, playback).takeNotesBefore(Infinity).length, 200_000);
});
