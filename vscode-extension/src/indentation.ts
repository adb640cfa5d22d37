/** Save As copies the source editor's indentation options, which then override the language's settings. */

import { type Disposable, type TextEditor, window, workspace } from "vscode";
import { isKernDocument } from "./core/documents.ts";

export function registerIndentationReset(): Disposable[] {
  const resetVisibleEditors = (): void => window.visibleTextEditors.forEach(resetIndentation);
  resetVisibleEditors();
  return [
    window.onDidChangeVisibleTextEditors(resetVisibleEditors),
    // The target of Save As may be visible already.
    workspace.onDidSaveTextDocument(resetVisibleEditors),
  ];
}

function resetIndentation(editor: TextEditor): void {
  if (!isKernDocument(editor.document) || !editor.options.insertSpaces) return;
  const configuration = workspace.getConfiguration("editor", editor.document);
  if (configuration.get("insertSpaces") || configuration.get("detectIndentation")) return;
  editor.options = { insertSpaces: false, tabSize: configuration.get<number>("tabSize"), indentSize: "tabSize" };
}
