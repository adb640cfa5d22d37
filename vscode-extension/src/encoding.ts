/**
 * Prevents data loss when a file that is not UTF-8 is saved.
 *
 * The manifest's language defaults make VS Code guess the encoding. ISO 8859-2 is a candidate because it defines all
 * 256 bytes, and the detector usually selects it when a file has a byte that Windows-1252 leaves undefined. The guess
 * reads only the first 64 KiB, so a document can still contain U+FFFD. No API cancels a save or changes the encoding
 * of a dirty document, so the original bytes are restored after the save.
 */

import { readFileSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { type Disposable, Range, type TextDocument, type TextDocumentChangeEvent, TextEdit, workspace } from "vscode";
import manifest from "../package.json";
import { isKernDocument } from "./core/documents.ts";
import { runAndReportErrors } from "./core/registerCommand.ts";
import { UndecodableBytes } from "./undecodableBytes.ts";

const LEGACY_ENCODINGS = manifest.contributes.configurationDefaults["[humdrum]"][
  "files.candidateGuessEncodings"
].filter((encoding) => encoding !== "utf8");

/** The listeners do not await: VS Code disables a save participant that times out repeatedly. */
export function registerEncodingGuard(): Disposable[] {
  const undecodableBytes = new UndecodableBytes();
  const repertoires = new Map<string, string>();
  for (const encoding of LEGACY_ENCODINGS) {
    void loadRepertoire(encoding).then((repertoire) => repertoires.set(encoding, repertoire));
  }
  const recordDocument = (document: TextDocument) => recordBytes(document, undecodableBytes);
  workspace.textDocuments.forEach(recordDocument);
  return [
    workspace.onDidOpenTextDocument(recordDocument),
    workspace.onDidChangeTextDocument((event) => runAndReportErrors(() => checkTypedText(event))),
    workspace.onWillSaveTextDocument((event) => {
      // Another program may have rewritten the file since it was opened.
      recordDocument(event.document);
      const source = findSaveAsSource(event.document);
      if (source) undecodableBytes.copySnapshots(source.fileName, event.document.fileName);
      const repertoire = repertoires.get(event.document.encoding);
      if (repertoire && isKernDocument(event.document)) {
        event.waitUntil(Promise.resolve(escapeUnencodableCharacters(event.document, repertoire)));
      }
    }),
    workspace.onDidSaveTextDocument((document) => runAndReportErrors(() => restoreBytes(document, undecodableBytes))),
  ];
}

function recordBytes(document: TextDocument, undecodableBytes: UndecodableBytes): void {
  if (!isKernDocument(document) || document.isUntitled) return;
  try {
    undecodableBytes.recordContent(document.fileName, readFileSync(document.fileName), document.encoding);
  } catch {
    // The file was deleted or is unreadable, so the earlier snapshots apply.
  }
}

/** Save As fills `target` with the text of a document that is still open. Only text with U+FFFD is of interest. */
function findSaveAsSource(target: TextDocument): TextDocument | undefined {
  if (!isKernDocument(target)) return undefined;
  const text = target.getText();
  if (!text.includes("\ufffd")) return undefined;
  return workspace.textDocuments.find(
    (document) => document !== target && isKernDocument(document) && document.getText() === text,
  );
}

function restoreBytes(document: TextDocument, undecodableBytes: UndecodableBytes): void {
  if (!isKernDocument(document)) return;
  const { fileName, encoding } = document;
  const saved = readFileSync(fileName);
  const restored = undecodableBytes.restoreBytes(fileName, saved, encoding);
  if (restored.equals(saved)) return;
  const { atime, mtimeMs } = statSync(fileName);
  writeFileSync(fileName, restored);
  // With a later mtime, VS Code would report a conflict at the next save.
  utimesSync(fileName, atime, new Date(Math.floor(mtimeMs)));
}

/** Returns the non-ASCII characters of a single-byte `encoding`. */
async function loadRepertoire(encoding: string): Promise<string> {
  const highBytes = Uint8Array.from({ length: 0x80 }, (_, index) => 0x80 + index);
  return workspace.decode(highBytes, { encoding });
}

/** VS Code would save a character outside `repertoire` as `?`. Humdrum text may contain HTML character references. */
function escapeUnencodableCharacters(document: TextDocument, repertoire: string): TextEdit[] {
  return [...document.getText().matchAll(/\P{ASCII}/gu)]
    .filter(([character]) => !repertoire.includes(character))
    .map(({ 0: character, index }) => {
      const range = new Range(document.positionAt(index), document.positionAt(index + character.length));
      return TextEdit.replace(range, `&#${String(character.codePointAt(0))};`);
    });
}

async function checkTypedText({ document, contentChanges }: TextDocumentChangeEvent): Promise<void> {
  const { encoding } = document;
  if (encoding.startsWith("utf") || !isKernDocument(document)) return;
  const typedText = contentChanges.map((change) => change.text.replace(/\p{ASCII}/gu, "")).join("");
  if (
    typedText &&
    (await workspace.decode(await workspace.encode(typedText, { encoding }), { encoding })) !== typedText
  ) {
    throw new Error(
      "This file's encoding cannot hold what you just typed. To save it as typed, click the encoding in the status " +
        "bar and choose Save with Encoding, then UTF-8.",
    );
  }
}
