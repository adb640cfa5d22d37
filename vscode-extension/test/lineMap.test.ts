import assert from "node:assert/strict";
import { test } from "node:test";
import { composeLineMaps, createLineMap, type LineMap } from "../shared/lineMap.ts";

const createMap = (oldText: string, newText: string) => createLineMap(oldText.split(""), newText.split(""));
const mapFiveLines = (mapLine: LineMap) => [1, 2, 3, 4, 5].map((line) => mapLine(line));

test("createLineMap shifts the lines after an insertion or a deletion", () => {
  assert.deepEqual(mapFiveLines(createMap("abcde", "abXYcde")), [1, 2, 5, 6, 7]);
  assert.deepEqual(mapFiveLines(createMap("abcde", "ade")), [1, undefined, undefined, 2, 3]);
  assert.deepEqual(mapFiveLines(createMap("aaaaa", "aaaa")), [1, 2, 3, 4, undefined]);
});

test("createLineMap keeps the unchanged lines between two replaced lines", () => {
  assert.deepEqual(mapFiveLines(createMap("abcde", "aXcYe")), [1, undefined, 3, undefined, 5]);
});

test("composeLineMaps keeps the lines between two successive insertions", () => {
  const mapLine = composeLineMaps(createMap("abcde", "aXbcde"), createMap("aXbcde", "aXbcdYe"));
  assert.deepEqual(mapFiveLines(mapLine), [1, 3, 4, 5, 7]);
});
