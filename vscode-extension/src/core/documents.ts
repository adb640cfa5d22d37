/** Kern documents and their editors, and conversions to and from the protocol's types. */

import * as vscode from "vscode";
import type * as lsp from "vscode-languageclient/node";

export const LANGUAGE_ID = "humdrum";
export const KERN_DOCUMENT_SELECTOR = ["file", "untitled"].map((scheme) => ({ language: LANGUAGE_ID, scheme }));
export const KERN_FILE_FILTERS = { "Humdrum kern": ["krn", "kern", "hmd", "hum"] };

export function isKernDocument(document: vscode.TextDocument): boolean {
  return vscode.languages.match(KERN_DOCUMENT_SELECTOR, document) > 0;
}

/** The document that the preview shows, if it is open. */
let lastActiveDocument: vscode.TextDocument | undefined;

export function trackActiveKernDocument(): vscode.Disposable {
  const trackEditor = (editor: vscode.TextEditor | undefined) => {
    if (editor && isKernDocument(editor.document)) lastActiveDocument = editor.document;
  };
  trackEditor(vscode.window.activeTextEditor);
  return vscode.window.onDidChangeActiveTextEditor(trackEditor);
}

/** Returns the target editor of a command, even when the preview or the walkthrough has the focus. */
export async function requireKernEditor(): Promise<vscode.TextEditor> {
  const { activeTextEditor, visibleTextEditors } = vscode.window;
  if (activeTextEditor && isKernDocument(activeTextEditor.document)) return activeTextEditor;
  if (lastActiveDocument && !lastActiveDocument.isClosed) {
    return findVisibleEditor(lastActiveDocument) ?? showDocument(lastActiveDocument);
  }
  const editor = visibleTextEditors.find((editor) => isKernDocument(editor.document));
  if (editor) return editor;
  const hiddenDocument = vscode.workspace.textDocuments.findLast(isKernDocument);
  if (!hiddenDocument) throw new Error("Open a kern file first, or run “Kern: Open an Example”.");
  return showDocument(hiddenDocument);
}

export function findVisibleEditor(document: vscode.TextDocument): vscode.TextEditor | undefined {
  const { activeTextEditor, visibleTextEditors } = vscode.window;
  return [activeTextEditor, ...visibleTextEditors].find((editor) => editor?.document === document);
}

export async function showDocument(document: vscode.TextDocument, selection?: vscode.Range) {
  const viewColumn = findVisibleEditor(document)?.viewColumn ?? vscode.ViewColumn.One;
  return vscode.window.showTextDocument(document, { viewColumn, selection });
}

export async function openUntitledDocument(content: string): Promise<void> {
  await showDocument(await vscode.workspace.openTextDocument({ language: LANGUAGE_ID, content }));
}

/** Applies `edits` as one undo step. Throws if `document` is closed or no longer at `version`. */
export async function applyEdits(document: vscode.TextDocument, version: number, edits: lsp.TextEdit[]) {
  const edit = new vscode.WorkspaceEdit();
  for (const { range, newText } of edits) edit.replace(document.uri, fromLspRange(range), newText);
  if (document.isClosed || document.version !== version || !(await vscode.workspace.applyEdit(edit))) {
    throw new Error("The text has changed in the meantime, so nothing was done. Try again.");
  }
}

export function toDocumentParams(document: vscode.TextDocument) {
  return { textDocument: { uri: document.uri.toString() } };
}

export function toPositionParams(editor: vscode.TextEditor) {
  return { ...toDocumentParams(editor.document), position: toLspPosition(editor.selection.active) };
}

export function toLspPosition({ line, character }: vscode.Position): lsp.Position {
  return { line, character };
}

export function toLspRange({ start, end }: vscode.Range): lsp.Range {
  return { start: toLspPosition(start), end: toLspPosition(end) };
}

export function fromLspRange({ start, end }: lsp.Range): vscode.Range {
  return new vscode.Range(start.line, start.character, end.line, end.character);
}
