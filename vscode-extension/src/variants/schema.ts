/** Prompts for the files and constructs of a composed variant. */

import { type QuickPickItem, type TextDocument, window } from "vscode";
import type { ConstructItem } from "../../shared/protocol.ts";
import { getDefaultDirectory } from "../core/dialogs.ts";
import { KERN_FILE_FILTERS } from "../core/documents.ts";
import { escapeLabel } from "../core/escapeLabel.ts";
import { requireInput } from "../core/registerCommand.ts";
import type { ServerConnection } from "../core/server.ts";

const TYPE_SCHEMA_ITEM = { label: "$(edit) Type the schema…" };

export async function promptForSchema(server: ServerConnection, document: TextDocument) {
  const dialogOptions = {
    title: "Tunes to take constructs from, besides this one",
    defaultUri: getDefaultDirectory(document.uri),
    canSelectMany: true,
    filters: KERN_FILE_FILTERS,
  };
  const otherUris = await requireInput(window.showOpenDialog(dialogOptions));
  const files = [...new Set([document.uri, ...otherUris].map((uri) => uri.toString()))];
  const constructs = await server.sendRequestWithProgress("Finding constructs", "kern/constructs", { files });
  return { files, schema: await buildSchema(constructs) };
}

/** Prompts for one construct at a time, because a schema is ordered and may repeat a construct. */
async function buildSchema(constructs: ConstructItem[]): Promise<string> {
  const items: QuickPickItem[] = constructs.map(({ name, level, notes }) => ({
    label: escapeLabel(name),
    description: `level ${level}`,
    detail: escapeLabel(notes),
  }));
  const names: string[] = [];
  for (;;) {
    const schema = names.join(" ");
    const doneItem = { label: "$(check) Done", description: escapeLabel(schema) };
    const title = schema ? "Add the next construct" : "Choose the first construct";
    const options = { title, matchOnDetail: true, ignoreFocusOut: true };
    const selectedItem = await requireInput(
      window.showQuickPick([...(schema ? [doneItem] : []), TYPE_SCHEMA_ITEM, ...items], options),
    );
    const construct = constructs[items.indexOf(selectedItem)];
    if (construct) names.push(construct.name);
    else if (selectedItem === doneItem) return schema;
    else {
      return requireInput(window.showInputBox({ title: "Schema", prompt: "Names separated by spaces", value: schema }));
    }
  }
}
