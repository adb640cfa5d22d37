import { type Disposable, window } from "vscode";
import { fromLspRange, showDocument, toPositionParams } from "../core/documents.ts";
import { registerEditorCommand, requireInput } from "../core/registerCommand.ts";
import type { ServerConnection } from "../core/server.ts";

export function registerGoToBar(server: ServerConnection): Disposable {
  return registerEditorCommand("goToBar", async (editor) => {
    const bar = (await requireInput(window.showInputBox({ title: "Go to bar", placeHolder: "A bar number" }))).trim();
    if (!bar) return;
    const position = await server.sendRequest("kern/findBar", { ...toPositionParams(editor), bar });
    await showDocument(editor.document, fromLspRange({ start: position, end: position }));
  });
}
