/** VS Code tests the manifest's `firstLine` only when it opens a file. This tests it on typed and pasted text. */

import path from "node:path";
import { type Disposable, languages, type TextDocument, workspace, WorkspaceEdit } from "vscode";
import manifest from "../package.json";
import { isKernDocument, KERN_DOCUMENT_SELECTOR, LANGUAGE_ID } from "./core/documents.ts";

const FIRST_LINE_PATTERNS = manifest.contributes.languages.map(({ firstLine }) => new RegExp(firstLine));
const PLAIN_TEXT_DOCUMENTS = KERN_DOCUMENT_SELECTOR.map(({ scheme }) => ({ language: "plaintext", scheme }));
const MAX_EDIT_ATTEMPTS = 20;

export function registerLanguageDetection(): Disposable[] {
  // A document that was Humdrum and is now plain text was changed by the user.
  const recognizedDocuments = new WeakSet<TextDocument>();

  async function detectLanguage(document: TextDocument): Promise<void> {
    if (isKernDocument(document)) recognizedDocuments.add(document);
    if (recognizedDocuments.has(document) || !languages.match(PLAIN_TEXT_DOCUMENTS, document)) return;
    if (path.extname(document.fileName) !== "" || !hasHumdrumHeader(document)) return;
    recognizedDocuments.add(document);
    await replaceSpacesInTypedHeader(await languages.setTextDocumentLanguage(document, LANGUAGE_ID));
  }

  workspace.textDocuments.forEach((document) => void detectLanguage(document));
  return [
    workspace.onDidOpenTextDocument(detectLanguage),
    workspace.onDidChangeTextDocument(({ document }) => detectLanguage(document)),
  ];
}

/** Tests each line up to the first that is neither blank nor a global comment. */
function hasHumdrumHeader(document: TextDocument): boolean {
  for (let lineIndex = 0; lineIndex < document.lineCount; lineIndex++) {
    const { text } = document.lineAt(lineIndex);
    if (FIRST_LINE_PATTERNS.some((pattern) => pattern.test(text))) return true;
    if (text !== "" && !text.startsWith("!!")) break;
  }
  return false;
}

/** Tab inserts spaces until the language has changed: after a leading `**dynam`, or when the extension host lags. */
async function replaceSpacesInTypedHeader(document: TextDocument): Promise<void> {
  if (workspace.getConfiguration("editor", document).get("insertSpaces")) return;
  const lineIndex = document.lineCount - 1;
  // VS Code rejects the edit if a keystroke precedes it.
  for (let attempt = 0; attempt < MAX_EDIT_ATTEMPTS && lineIndex < document.lineCount; attempt++) {
    const { text, range } = document.lineAt(lineIndex);
    if (!text.startsWith("**") || !text.includes(" ")) return;
    const edit = new WorkspaceEdit();
    for (const { 0: spaces, index } of text.matchAll(/ +/g)) {
      const start = range.start.translate(0, index);
      edit.replace(document.uri, range.with(start, start.translate(0, spaces.length)), "\t");
    }
    if (await workspace.applyEdit(edit)) return;
  }
}
