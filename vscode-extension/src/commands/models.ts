import { existsSync } from "node:fs";
import path from "node:path";
import { type Disposable, type Memento, window } from "vscode";
import type { ModelSetting } from "../../shared/protocol.ts";
import { escapeLabel } from "../core/escapeLabel.ts";
import { registerCommand, requireInput } from "../core/registerCommand.ts";
import type { ServerConnection } from "../core/server.ts";
import { getSettingChoices, updateSetting } from "../core/settings.ts";

export const MODEL_FILE_FILTERS = { "Kern model": ["model"] };
const MAX_RECENT_MODELS = 8;

export function registerModelCommands(server: ServerConnection, globalState: Memento): Disposable[] {
  return [
    registerCommand("switchModel", () => switchModel(server, globalState, "surprisal.model", "Surprisal model")),
    registerCommand("switchPhraseModel", () => switchModel(server, globalState, "phrases.model", "Phrase model")),
    registerCommand("switchSectionModel", () => switchModel(server, globalState, "sections.model", "Section model")),
  ];
}

export async function addRecentModel(globalState: Memento, setting: ModelSetting, file: string): Promise<void> {
  const files = new Set([file, ...globalState.get<string[]>(setting, [])]);
  await globalState.update(setting, [...files].slice(0, MAX_RECENT_MODELS));
}

/** Updates `setting` if the server can load the model `value`, and otherwise throws the server's error. */
export async function selectModel(server: ServerConnection, setting: ModelSetting, value: string): Promise<void> {
  await server.sendRequest("kern/checkModel", { setting, value });
  await updateSetting(setting, value);
}

async function switchModel(
  server: ServerConnection,
  globalState: Memento,
  setting: ModelSetting,
  title: string,
): Promise<void> {
  const files = globalState.get<string[]>(setting, []).filter((file) => existsSync(file));
  const items = [
    ...getSettingChoices(setting).map((choice) => ({ ...choice, value: choice.label })),
    ...files.map((file) => ({
      label: escapeLabel(path.basename(file)),
      description: escapeLabel(path.dirname(file)),
      value: file,
    })),
    { label: "$(folder-opened) Another model file…", value: undefined },
  ];
  const { name, error } = (await server.sendRequest("kern/models", {}))[setting];
  const placeHolder = error ? `Now using ${name}, since ${error}` : `Now using ${name}`;
  const { value } = await requireInput(window.showQuickPick(items, { title, placeHolder }));
  if (value !== undefined) return selectModel(server, setting, value);
  const file = await requireInput(
    window.showOpenDialog({ title, filters: MODEL_FILE_FILTERS }).then((uris) => uris?.[0]?.fsPath),
  );
  await selectModel(server, setting, file);
  await addRecentModel(globalState, setting, file);
}
