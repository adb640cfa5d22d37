/** The quick pick of a score's most suspicious notes. The editor selects the note of the active item. */

import { type Disposable, type QuickPickItem, type Range, Selection, TextEditorRevealType, window } from "vscode";
import type { SuspectItem } from "../../shared/protocol.ts";
import { fromLspRange, showDocument, toDocumentParams } from "../core/documents.ts";
import { escapeLabel } from "../core/escapeLabel.ts";
import { registerEditorCommand } from "../core/registerCommand.ts";
import type { ServerConnection } from "../core/server.ts";

const SUSPECT_COUNT = 50;

interface NoteItem extends QuickPickItem {
  range: Range;
}

export function registerListSuspects(server: ServerConnection): Disposable {
  return registerEditorCommand("listSuspects", async (editor) => {
    const { document, selections, visibleRanges } = editor;
    const params = { ...toDocumentParams(document), count: SUSPECT_COUNT };
    const { version, notes } = await server.sendRequestWithProgress("Proofreading", "kern/suspects", params);
    if (version !== document.version) throw new Error("The text has changed in the meantime. Try again.");
    if (notes.length === 0) return void window.showInformationMessage("No note of this score looks suspicious.");

    const selectedItem = await window.showQuickPick(notes.map(createItem), {
      title: "Suspicious notes",
      placeHolder: "The most suspicious note is first. Type to filter by bar, part or reason",
      matchOnDescription: true,
      matchOnDetail: true,
      onDidSelectItem: ({ range }: NoteItem) => {
        editor.selection = new Selection(range.start, range.end);
        editor.revealRange(range, TextEditorRevealType.InCenter);
      },
    });
    if (selectedItem) return showDocument(document, selectedItem.range);
    editor.selections = selections;
    if (visibleRanges[0]) editor.revealRange(visibleRanges[0], TextEditorRevealType.AtTop);
  });
}

function createItem({ range, bar, beat, part, message, isFinding }: SuspectItem, index: number): NoteItem {
  const location = bar === null ? `Line ${range.start.line + 1}` : `Bar ${bar}${beat ? `, beat ${beat}` : ""}`;
  return {
    label: escapeLabel(`${index + 1}. ${location}`),
    description: escapeLabel([part, !isFinding && "less likely"].filter(Boolean).join(" · ")),
    detail: escapeLabel(message),
    range: fromLspRange(range),
  };
}
