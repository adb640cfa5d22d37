/** Exposes the server's code actions as commands, so that they can have keybindings. */

import { type Disposable, type TextEditor, window } from "vscode";
import { type CodeAction, TextDocumentEdit, TextEdit } from "vscode-languageclient/node";
import { applyEdits, showDocument, toDocumentParams, toLspRange } from "../core/documents.ts";
import { escapeLabel } from "../core/escapeLabel.ts";
import { registerEditorCommand, requireInput } from "../core/registerCommand.ts";
import type { ServerConnection } from "../core/server.ts";

/** Maps each command name to its code action kind, relative to `refactor.rewrite`. */
const ACTION_KINDS = {
  nullLine: "nullLine",
  interpretationLine: "interpretationLine",
  barline: "barline",
  addSpine: "addSpine",
  removeSpine: "removeSpine",
  renumberBars: "renumberBars",
  markPhrase: "phrase.one",
  markAllPhrases: "phrase.all",
  reduce: "reduce",
  elaborate: "elaborate",
};

export function registerEditingActions(server: ServerConnection): Disposable[] {
  return Object.entries(ACTION_KINDS).map(([name, kind]) =>
    registerEditorCommand(name, (editor) => runCodeAction(server, editor, `refactor.rewrite.${kind}`)),
  );
}

/**
 * Bypasses `editor.action.codeAction`. VS Code's automatic request for the light bulb can cancel that command, and its
 * message for an unavailable action gives no reason.
 */
async function runCodeAction(server: ServerConnection, editor: TextEditor, kind: string): Promise<void> {
  const { document, selection } = await showDocument(editor.document);
  const { version } = document;
  const params = {
    ...toDocumentParams(document),
    range: toLspRange(selection),
    context: { diagnostics: [], only: [kind] },
  };
  const action = await selectAction((await server.sendRequest("textDocument/codeAction", params)) ?? []);
  // If the action fails to resolve, the server shows the reason and returns no edit.
  const { edit } = action.edit ? action : await server.sendRequest("codeAction/resolve", action);
  const [change] = edit?.documentChanges ?? [];
  if (TextDocumentEdit.is(change)) await applyEdits(document, version, change.edits.filter(TextEdit.is));
}

/** Returns the only enabled action, or the one that the user picks. */
async function selectAction(actions: CodeAction[]): Promise<CodeAction> {
  const items = actions
    .filter((action) => !action.disabled)
    .map((action) => ({ label: escapeLabel(action.title), action }));
  const [firstItem] = items;
  if (!firstItem) throw new Error(actions[0]?.disabled?.reason ?? "This command does not apply at the cursor.");
  if (items.length === 1) return firstItem.action;
  return (await requireInput(window.showQuickPick(items, { title: "Choose an action" }))).action;
}
