import assert from "node:assert/strict";
import { test } from "node:test";
import { VerovioToolkit } from "verovio/esm";
import createModule from "verovio/wasm-hum";
import { createWorkerMethods } from "../webview/renderer/workerMethods.ts";

const verovio = await createModule();
const worker = createWorkerMethods(() => new VerovioToolkit(verovio));

function renderNote({ token = "4c", lineOffset = 0, width = 1000 } = {}): string[] {
  const page = { firstLine: 1, isPieceStart: true, text: `**kern\n${token}\n*-\n`, lineOffset, addedLines: [] };
  return worker.renderPage(page, { width, hasNextPage: false });
}

test("renderPage reuses its result only for an equal page and layout", () => {
  const svgPages = renderNote();
  assert.equal(renderNote(), svgPages);
  assert.notEqual(renderNote({ token: "4d" }), svgPages);
  assert.notEqual(renderNote({ width: 900 }), svgPages);
  assert.match(renderNote({ lineOffset: 5 }).join(""), /id="note-L7F1"/);
});

test("renderPage evicts the least recently used result", () => {
  const [unusedPages, usedPages] = [renderNote({ token: "4e" }), renderNote({ token: "4f" })];
  for (let lineOffset = 1; lineOffset <= 20; lineOffset++) {
    renderNote({ lineOffset });
    assert.equal(renderNote({ token: "4f" }), usedPages);
  }
  assert.notEqual(renderNote({ token: "4e" }), unusedPages);
});
