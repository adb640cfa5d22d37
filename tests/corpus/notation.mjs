// Compares the settled preview with Verovio's own layout of the unmodified file, on real scores in `../shared`.
//
// node tests/corpus/notation.mjs target/release/kern-lsp

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { pathToFileURL } from "node:url";
import {
  createExcerptSources,
  createSettledSources,
  findPageIndex,
} from "../../vscode-extension/webview/notation/pageSources.ts";
import { createWorkerMethods } from "../../vscode-extension/webview/renderer/workerMethods.ts";

/** The number of scores taken from each corpus, at even intervals of its sorted file names. */
const SAMPLE_SIZES = {
  "beethoven-sonatas": 16,
  cantopop: 25,
  "chopin-first-editions": 14,
  "chorales-370": 60,
  corelli: 40,
  josquin: 15,
  "polish-scores": 30,
};
/** Scores in which separately laid out pages lost octave signs, endings, slurs or notation state. */
const REGRESSION_PATHS = [
  "corpora/beethoven-sonatas/sonata24-1.krn",
  "corpora/beethoven-sonatas/sonata28-2.krn",
  "corpora/chopin-first-editions/064_1-1-BR-001.krn",
  "faults/page-state.krn",
];
const SHARED_DIRECTORY = new URL("../../../shared/", import.meta.url);
const PAGE_WIDTH = 1600;
/** Half the distance between staff lines, in SVG user units. */
const STAFF_STEP = 90;
const NOTE_PATTERN = /<g id="note-(L\w+)"[^>]*><g class="notehead"[^>]*><use [^>]*#(\w+)[^>]*translate\(\S+, (-?\d+)/g;

const require = createRequire(new URL("../../vscode-extension/package.json", import.meta.url));
const importModule = (name) => import(pathToFileURL(require.resolve(name)));
const { VerovioToolkit, enableLog, LOG_OFF } = await importModule("verovio/esm");
const { createMessageConnection } = require("vscode-jsonrpc/node");
const verovio = await (await importModule("verovio/wasm-hum")).default({ printErr() {} });
enableLog(LOG_OFF, verovio);

const server = spawn(process.argv[2], [], { stdio: ["pipe", "pipe", "ignore"] });
const connection = createMessageConnection(server.stdout, server.stdin);
connection.listen();
await connection.sendRequest("initialize", { processId: null, rootUri: null, capabilities: {} });
const services = {
  getPages: (params) => connection.sendRequest("kern/pages", params),
  excerptRenderer: createRenderer(),
  layoutRenderer: createRenderer(),
};

const paths = [...new Set([...REGRESSION_PATHS, ...Object.entries(SAMPLE_SIZES).flatMap(samplePaths)])];
const totals = { note: 0, octave: 0, ending: 0, slur: 0, tie: 0 };
const failures = [];
for (const path of paths) {
  const text = readFileSync(new URL(path, SHARED_DIRECTORY), "utf8");
  const reference = renderReference(text);
  const expected = collectSymbols(reference.svgPages, reference.crossStaffNumbers);
  const actual = collectSymbols(await renderPreview(text), reference.crossStaffNumbers);
  for (const symbol of expected) totals[symbol.split(/[- ]/)[0]]++;
  const [missing, extra] = [expected.difference(actual), actual.difference(expected)];
  const formatSymbols = (symbols) => `${symbols.size} (${[...symbols].slice(0, 4).join(", ")})`;
  if (missing.size + extra.size > 0)
    failures.push(`${path}: missing ${formatSymbols(missing)}, extra ${formatSymbols(extra)}`);
}
server.kill();
connection.dispose();
console.log(`${paths.length} scores, ${failures.length} with differences. Symbols compared:`, totals);
assert.equal(failures.length, 0, failures.join("\n"));
assert.ok(paths.length >= 200 && Object.values(totals).every((count) => count > 0));

function samplePaths([corpus, sampleSize]) {
  const names = readdirSync(new URL(`corpora/${corpus}`, SHARED_DIRECTORY))
    .filter((name) => name.endsWith(".krn"))
    .sort();
  return Array.from(
    { length: sampleSize },
    (_, index) => `corpora/${corpus}/${names[Math.floor((index * names.length) / sampleSize)]}`,
  );
}

function createRenderer() {
  const methods = createWorkerMethods(() => new VerovioToolkit(verovio));
  return { call: async (method, ...args) => methods[method](...args) };
}

/** Also asserts that each note is on the page that the preview looks for it on. */
async function renderPreview(text) {
  const excerpts = await createExcerptSources(services, text, PAGE_WIDTH);
  const sources = await createSettledSources(services, text, PAGE_WIDTH, excerpts, 1);
  const svgPages = [];
  for (const [index, source] of sources.entries()) {
    const svg = (await source.renderSvg()).join("");
    const misplacedNote = svg
      .matchAll(/ id="note-L(\d+)/g)
      .find(([, line]) => findPageIndex(sources, Number(line)) !== index);
    if (misplacedNote) failures.push(`The page at line ${source.firstLine} has a note of line ${misplacedNote[1]}.`);
    svgPages.push(svg);
  }
  return svgPages;
}

/** Uses Verovio's default page size, so its systems and pages break elsewhere than the preview's. */
function renderReference(text) {
  const toolkit = new VerovioToolkit(verovio);
  toolkit.setOptions({ inputFrom: "humdrum", svgFormatRaw: true, svgAdditionalAttribute: ["staff@n"] });
  assert.ok(toolkit.loadData(text));
  const svgPages = Array.from({ length: toolkit.getPageCount() }, (_, index) => toolkit.renderToSVG(index + 1));
  // The SVG nests a cross-staff note in its original staff. Only the MEI names the staff that it is drawn on.
  const crossStaffElements = toolkit.getMEI().matchAll(/<(?:note|chord) xml:id="\w+-(\w+)"[^>]* staff="(\d+)"/g);
  const crossStaffNumbers = new Map(crossStaffElements.map(([, location, staffNumber]) => [location, staffNumber]));
  toolkit.destroy();
  return { svgPages, crossStaffNumbers };
}

/**
 * Describes each drawn note, with its glyph and its steps below the top line of its staff, and each drawn octave sign,
 * ending, slur and tie.
 */
function collectSymbols(svgPages, crossStaffNumbers) {
  const symbols = new Set();
  const measures = svgPages.join("").split(/(?=<g id="measure-)/);
  for (const [index, measure] of measures.entries()) {
    const getMeasureId = (markup) => /measure-L\d+/.exec(markup)?.[0];
    const staves = measure.split(/(?=<g [^>]*class="staff[ "])/).slice(1);
    const getStaffNumber = (staff) => /data-n="(\d+)"/.exec(staff)[1];
    const staffTops = new Map(
      staves.map((staff) => [getStaffNumber(staff), /^[^>]*><path d="M\S+ (\d+)/.exec(staff)?.[1]]),
    );
    for (const staff of staves) {
      for (const [, location, glyph, y] of staff.matchAll(NOTE_PATTERN)) {
        const staffNumber =
          crossStaffNumbers.get(location) ??
          crossStaffNumbers.get(location.replace(/S.*/, "")) ??
          getStaffNumber(staff);
        const steps = Math.round((y - staffTops.get(staffNumber)) / STAFF_STEP);
        symbols.add(`note ${location} ${glyph} staff ${staffNumber} step ${steps}`);
      }
    }
    // The continuation of a symbol on a later system has no `id` attribute. The ID of an octave sign is random.
    for (const [, id] of measure.matchAll(/<g id="((?:slur|tie)-[^"]+)"[^>]*"><path/g)) symbols.add(id);
    for (const [ordinal, [, glyph]] of [
      ...measure.matchAll(/<g id="[^"]+" class="octave\b[^>]*><use [^>]*#(\w+)/g),
    ].entries()) {
      symbols.add(`octave ${getMeasureId(measure)} ${ordinal} ${glyph}`);
    }
    for (const [, id] of measure.matchAll(/<g id="([^"]+)" class="ending\b[^>]*><g class="voltaBracket"/g)) {
      symbols.add(`ending ${id} ${getMeasureId(measures[index + 1])}`);
    }
  }
  return symbols;
}
