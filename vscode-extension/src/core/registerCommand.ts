import { CancellationError, commands, type Disposable, type TextEditor, window } from "vscode";
import { getErrorMessage } from "../../shared/errors.ts";
import { requireKernEditor } from "./documents.ts";
import { escapeLabel } from "./escapeLabel.ts";
import { EXTENSION_NAMESPACE } from "./settings.ts";

export function registerCommand(name: string, callback: () => unknown): Disposable {
  return commands.registerCommand(`${EXTENSION_NAMESPACE}.${name}`, () => runAndReportErrors(callback));
}

export function registerEditorCommand(name: string, callback: (editor: TextEditor) => unknown): Disposable {
  return registerCommand(name, async () => callback(await requireKernEditor()));
}

/** Runs `callback`, and shows any error other than a cancellation as a warning notification. */
export async function runAndReportErrors(callback: () => unknown): Promise<void> {
  try {
    await callback();
  } catch (error) {
    if (!(error instanceof CancellationError)) void window.showWarningMessage(escapeLabel(getErrorMessage(error)));
  }
}

/** Awaits `prompt`. If the user dismisses it, throws `CancellationError`, which ends the command without a message. */
export async function requireInput<T>(prompt: Thenable<T | undefined>): Promise<T> {
  const input = await prompt;
  if (input === undefined) throw new CancellationError();
  return input;
}
