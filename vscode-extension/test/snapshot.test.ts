import assert from "node:assert/strict";
import { test } from "node:test";
import type { NoteDiagnostic } from "../shared/previewApi.ts";
import { createSnapshot, isPresumedValid } from "../webview/core/snapshot.ts";

const ERROR: NoteDiagnostic = { severity: "error", message: "Invalid token", line: 2, locations: [] };
const snapshot = createSnapshot({ uri: "file:///a.krn", version: 2, text: "" });
const validSnapshot = { ...snapshot, version: 1, isAnalyzed: true };

test("an analyzed snapshot is valid unless it has an error", () => {
  assert.equal(isPresumedValid(validSnapshot, undefined), true);
  assert.equal(isPresumedValid({ ...snapshot, isAnalyzed: true, diagnostics: [ERROR] }, validSnapshot), false);
});

test("an unanalyzed snapshot is presumed valid only after a valid snapshot of the same document", () => {
  assert.equal(isPresumedValid(snapshot, validSnapshot), true);
  assert.equal(isPresumedValid(snapshot, undefined), false);
  assert.equal(isPresumedValid(snapshot, { ...validSnapshot, uri: "file:///b.krn" }), false);
});
