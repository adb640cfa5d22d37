/** Status bar items: the part, bar and beat at the cursor, the active models, and a stopped-server warning. */

import path from "node:path";
import { Disposable, StatusBarAlignment, type StatusBarItem, ThemeColor, window } from "vscode";
import { coalesceCalls } from "../shared/coalesce.ts";
import type { ModelStatus } from "../shared/protocol.ts";
import { isKernDocument, toPositionParams } from "./core/documents.ts";
import { escapeLabel } from "./core/escapeLabel.ts";
import type { ServerConnection } from "./core/server.ts";
import { EXTENSION_NAMESPACE } from "./core/settings.ts";

const MODEL_TOOLTIP = "Switch the surprisal model";
/** Their items are hidden while the default model is in use. */
const FORM_MODELS = [
  { setting: "phrases.model", id: "phraseModel", command: "switchPhraseModel", name: "Phrase model" },
  { setting: "sections.model", id: "sectionModel", command: "switchSectionModel", name: "Section model" },
] as const;

export function registerStatusBar(server: ServerConnection): Disposable {
  const positionItem = createStatusBarItem("position", "goToBar", "Part, bar and beat", "Go to a bar", 102);
  const modelItem = createStatusBarItem("model", "switchModel", "Surprisal model", MODEL_TOOLTIP, 101);
  const formModels = FORM_MODELS.map(({ setting, id, command, name }) => {
    const tooltip = `Switch the ${name.toLowerCase()}`;
    return { setting, tooltip, item: createStatusBarItem(id, command, name, tooltip, 100.9) };
  });
  const serverStoppedItem = createStatusBarItem("stopped", "restartServer", "Server", "Restart the server", 103);
  serverStoppedItem.text = "$(error) Kern server stopped";
  serverStoppedItem.backgroundColor = new ThemeColor("statusBarItem.errorBackground");

  const updatePosition = coalesceCalls(async () => {
    const editor = window.activeTextEditor;
    if (!editor || !isKernDocument(editor.document)) {
      positionItem.hide();
      return;
    }
    const position = await server.sendRequest("kern/status", toPositionParams(editor)).catch(() => null);
    const labels = [position?.part, position?.bar && `bar ${position.bar}`, position?.beat && `beat ${position.beat}`];
    positionItem.text = `$(music) ${escapeLabel(labels.filter(Boolean).join(", ")) || "Go to bar"}`;
    positionItem.show();
  });
  // Separate from `updatePosition`, which must not block while a model loads.
  const updateModels = coalesceCalls(async () => {
    const editor = window.activeTextEditor;
    const models =
      editor && isKernDocument(editor.document) && (await server.sendRequest("kern/models", {}).catch(() => undefined));
    if (!models) {
      modelItem.hide();
      for (const { item } of formModels) item.hide();
      return;
    }
    showModelStatus(modelItem, models["surprisal.model"], "", MODEL_TOOLTIP);
    for (const { setting, tooltip, item } of formModels) {
      const status = models[setting];
      if (status.name === "default" && !status.error) item.hide();
      else showModelStatus(item, status, setting.replace(".model", ": "), tooltip);
    }
  });
  const updateItems = (): void => void Promise.all([updatePosition(), updateModels()]);
  updateItems();

  return Disposable.from(
    positionItem,
    modelItem,
    ...formModels.map(({ item }) => item),
    serverStoppedItem,
    window.onDidChangeActiveTextEditor(updateItems),
    window.onDidChangeTextEditorSelection(updateItems),
    window.onDidChangeWindowState(updateItems),
    // Also covers a change of model, which triggers a new analysis.
    server.onAnalyzed(updateItems),
    server.onRunningChanged((isRunning) => (isRunning ? serverStoppedItem.hide() : serverStoppedItem.show())),
  );
}

function showModelStatus(
  modelItem: StatusBarItem,
  { name, error }: ModelStatus,
  prefix: string,
  tooltip: string,
): void {
  modelItem.text = `$(${error ? "warning" : "pulse"}) ${prefix}${escapeLabel(path.basename(name))}`;
  modelItem.tooltip = error ? `${error}. ${tooltip}` : tooltip;
  modelItem.backgroundColor = error ? new ThemeColor("statusBarItem.warningBackground") : undefined;
  modelItem.show();
}

function createStatusBarItem(id: string, command: string, name: string, tooltip: string, priority: number) {
  const item = window.createStatusBarItem(id, StatusBarAlignment.Right, priority);
  return Object.assign(item, { name: `Kern: ${name}`, command: `${EXTENSION_NAMESPACE}.${command}`, tooltip });
}
