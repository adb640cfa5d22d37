import { type Disposable, window } from "vscode";
import { registerCommand, requireInput } from "../core/registerCommand.ts";
import { getSettingChoices, getSettings, updateSetting } from "../core/settings.ts";

const LEVEL_ITEMS = [0, 1, 2, 3, 4].map((level) => ({ label: level === 0 ? "Automatic" : `Level ${level}`, level }));

export function registerHintCommands(): Disposable[] {
  return [
    registerCommand("toggleSurprisalHints", () =>
      updateSetting("surprisal.hints", !getSettings().get("surprisal.hints")),
    ),
    registerCommand("chooseRepetitionHints", chooseRepetitionHints),
  ];
}

async function chooseRepetitionHints(): Promise<void> {
  const { label } = await requireInput(
    window.showQuickPick(getSettingChoices("repetition.hints"), { title: "Repetition hints" }),
  );
  if (label === "constructs" || label === "both") {
    const { level } = await requireInput(window.showQuickPick(LEVEL_ITEMS, { title: "Level of the constructs" }));
    await updateSetting("repetition.level", level);
  }
  await updateSetting("repetition.hints", label);
}
