import { type Disposable, type QuickPickItem, window } from "vscode";
import type { MultiRangeParams } from "../../shared/protocol.ts";
import { applyEdits, toDocumentParams, toLspRange } from "../core/documents.ts";
import { escapeLabel } from "../core/escapeLabel.ts";
import { registerEditorCommand, requireInput } from "../core/registerCommand.ts";
import type { ServerConnection } from "../core/server.ts";

const INTERVAL_NAMES = Object.entries({
  m2: "a minor second",
  M2: "a major second",
  m3: "a minor third",
  M3: "a major third",
  P4: "a perfect fourth",
  A4: "an augmented fourth",
  P5: "a perfect fifth",
  m6: "a minor sixth",
  M6: "a major sixth",
  m7: "a minor seventh",
  M7: "a major seventh",
  P8: "an octave",
});

/** VS Code merges this many edits into one, which moves the cursor to their end. */
const MERGED_EDIT_COUNT = 1000;

interface IntervalItem extends QuickPickItem {
  interval: string;
}

const INTERVAL_ITEMS: IntervalItem[] = INTERVAL_NAMES.flatMap(([abbreviation, name]) => [
  { label: `Up ${name}`, description: `+${abbreviation}`, interval: `+${abbreviation}` },
  { label: `Down ${name}`, description: `-${abbreviation}`, interval: `-${abbreviation}` },
]);

export function registerTranspose(server: ServerConnection): Disposable {
  return registerEditorCommand("transpose", async (editor) => {
    const { document, selection, selections } = editor;
    const otherRanges = selections.filter((other) => !other.isEqual(selection)).map(toLspRange);
    const target = { ...toDocumentParams(document), range: toLspRange(selection), otherRanges };
    const isWholePiece = selection.isEmpty && otherRanges.length === 0;
    const { title, parts } = isWholePiece
      ? { title: "Transpose the piece", parts: undefined }
      : await promptForParts(server, target);
    const interval = await requireInput(promptForInterval(title));
    const { version, edits } = await server.sendRequest("kern/transpose", { ...target, parts, interval });
    await applyEdits(document, version, edits);
    if (edits.length >= MERGED_EDIT_COUNT) editor.selections = selections;
  });
}

/** Selecting down the first spine also selects whole lines, so the intended parts are unknown. */
async function promptForParts(
  server: ServerConnection,
  target: MultiRangeParams,
): Promise<{ title: string; parts?: number[] }> {
  const title = "Transpose the selection";
  const selectedParts = await server.sendRequest("kern/parts", target);
  const items = selectedParts.map(({ index, name }) => ({ label: escapeLabel(name), parts: [index] }));
  const allPartsItem = { label: `All ${items.length} selected parts`, parts: undefined };
  const selectedItem =
    items.length > 1
      ? await requireInput(window.showQuickPick([allPartsItem, ...items], { title: "Which parts should move?" }))
      : items[0];
  return {
    title: selectedItem ? `${title}: ${selectedItem.label}` : title,
    parts: items.length > 1 ? selectedItem?.parts : undefined,
  };
}

/** VS Code's filter ignores case, which would match `+m2` for `+M2`, so a typed interval is the only item. */
function promptForInterval(title: string): Promise<string | undefined> {
  const picker = window.createQuickPick<IntervalItem>();
  picker.title = title;
  picker.placeholder = "Choose an interval, or type any, such as +M2, -A1 or +m10";
  picker.items = INTERVAL_ITEMS;
  let isShowingAll = true;
  picker.onDidChangeValue((value) => {
    const typedItem = createTypedItem(value);
    if (typedItem || !isShowingAll) picker.items = typedItem ? [typedItem] : INTERVAL_ITEMS;
    isShowingAll = !typedItem;
  });
  return new Promise((resolve) => {
    picker.onDidAccept(() => {
      const item = createTypedItem(picker.value) ?? picker.selectedItems[0];
      if (!item) return;
      resolve(item.interval);
      picker.hide();
    });
    picker.onDidHide(() => {
      resolve(undefined);
      picker.dispose();
    });
    picker.show();
  });
}

function createTypedItem(value: string): IntervalItem | undefined {
  const text = value.trim();
  if (!/^[+-]?[A-Za-z]{1,2}\d+$/.test(text)) return undefined;
  const interval = /^[+-]/.test(text) ? text : `+${text}`;
  const listedItem = INTERVAL_ITEMS.find((item) => item.interval === interval);
  return { ...(listedItem ?? { label: `Transpose by ${interval}`, interval }), alwaysShow: true };
}
