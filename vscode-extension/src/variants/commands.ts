/** Registers one command for each of the four variant kinds. */

import { type Disposable, type TextEditor, window } from "vscode";
import type { VariantKindParam } from "../../shared/protocol.ts";
import { promptForDirectory } from "../core/dialogs.ts";
import { registerEditorCommand, requireInput } from "../core/registerCommand.ts";
import type { ServerConnection } from "../core/server.ts";
import type { VariantOptions, VariantStore } from "../core/variantStore.ts";
import type { PreviewManager } from "../preview/preview.ts";
import { promptForVariant } from "./picker.ts";
import { promptForSchema } from "./schema.ts";

const SCOPE_ITEMS = [
  { label: "The whole tune", scope: "tune" },
  { label: "This section", scope: "section" },
  { label: "This phrase", scope: "phrase" },
] as const;

export function registerVariantCommands(
  server: ServerConnection,
  variantStore: VariantStore,
  preview: PreviewManager,
): Disposable[] {
  const registerVariantCommand = (
    kind: VariantKindParam,
    promptForOptions?: (editor: TextEditor) => Promise<VariantOptions>,
  ) =>
    registerEditorCommand(`variants.${kind}`, async (editor) => {
      const variantSet = await variantStore.generateVariants(editor.document, editor.selection, {
        ...(await promptForOptions?.(editor)),
        kind,
      });
      preview.showPanel(editor, "variants");
      await promptForVariant(variantSet, variantStore, preview).finally(() => preview.focusVariant(-1));
    });
  return [
    registerVariantCommand("basic", promptForScope),
    registerVariantCommand("controlled"),
    registerVariantCommand("composed", (editor) => promptForSchema(server, editor.document)),
    registerVariantCommand("interOpus", async () => ({
      folder: (await promptForDirectory("Folder of tunes to draw on")).toString(),
    })),
  ];
}

async function promptForScope(editor: TextEditor): Promise<VariantOptions> {
  if (!editor.selection.isEmpty) return { scope: "selection" };
  const { scope } = await requireInput(window.showQuickPick(SCOPE_ITEMS, { title: "What should be varied?" }));
  return { scope };
}
