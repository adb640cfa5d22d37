import path from "node:path";
import { type Disposable, type Memento, Uri, window, workspace } from "vscode";
import { ResponseError } from "vscode-languageclient/node";
import type { FileIssue, FitErrorData } from "../../shared/protocol.ts";
import { promptForDirectory } from "../core/dialogs.ts";
import { escapeLabel } from "../core/escapeLabel.ts";
import { registerCommand, requireInput } from "../core/registerCommand.ts";
import type { ServerConnection } from "../core/server.ts";
import { getSettingChoices } from "../core/settings.ts";
import { addRecentModel, MODEL_FILE_FILTERS, selectModel } from "./models.ts";

const FORM_MODEL_ITEMS = [
  { label: "phrases", description: "Phrase boundaries, from tunes marked with { and }", setting: "phrases.model" },
  { label: "sections", description: "Section boundaries, from music marked with { and }", setting: "sections.model" },
] as const;
const MAX_FILES_IN_WARNING = 3;

export function registerFit(server: ServerConnection, globalState: Memento): Disposable {
  return registerCommand("fitModel", async () => {
    const modelItems = [...getSettingChoices("surprisal.model"), ...FORM_MODEL_ITEMS];
    const { label: model } = await requireInput(
      window.showQuickPick(modelItems, { title: "Which model should be fitted?" }),
    );
    const directory = await promptForDirectory("Folder of kern files to learn from");
    const directoryName = path.basename(directory.fsPath);
    const defaultUri = Uri.joinPath(directory, `${directoryName}-${model}.model`);
    const outputUri = await requireInput(
      window.showSaveDialog({ title: "Save the model as", defaultUri, filters: MODEL_FILE_FILTERS }),
    );

    // The save dialog has already confirmed any overwrite.
    const params = { folder: directory.toString(), out: outputUri.toString(), model, overwrite: true };
    const { melodies, notes, fileIssues } = await server
      .sendRequestWithProgress(`Fitting ${model} to ${directoryName}`, "kern/fit", params)
      .catch((error: unknown) => {
        void showFileIssues(directory, getFileIssues(error));
        throw error;
      });
    void showFileIssues(directory, fileIssues);

    const setting = FORM_MODEL_ITEMS.find(({ label }) => label === model)?.setting ?? "surprisal.model";
    await addRecentModel(globalState, setting, outputUri.fsPath);
    const message = `Fitted ${path.basename(outputUri.fsPath)} to ${notes.toLocaleString()} notes in ${melodies} melodies.`;
    if (await window.showInformationMessage(escapeLabel(message), "Use This Model")) {
      await selectModel(server, setting, outputUri.fsPath);
    }
  });
}

function getFileIssues(error: unknown): FileIssue[] {
  const data: unknown = error instanceof ResponseError ? error.data : undefined;
  return (data as FitErrorData | undefined)?.fileIssues ?? [];
}

/** Shows a warning with the first `MAX_FILES_IN_WARNING` file names, and a button that opens all `issues`. */
async function showFileIssues(directory: Uri, issues: FileIssue[]): Promise<void> {
  if (issues.length === 0) return;
  const getRelativePath = ({ uri }: FileIssue): string =>
    path.relative(directory.fsPath, Uri.parse(uri).fsPath) || directory.fsPath;
  const names = issues.slice(0, MAX_FILES_IN_WARNING).map(getRelativePath).join(", ");
  const remainder = issues.length > MAX_FILES_IN_WARNING ? ` and ${issues.length - MAX_FILES_IN_WARNING} more` : "";
  const message = `Some files were skipped or have errors: ${names}${remainder}.`;
  if (!(await window.showWarningMessage(escapeLabel(message), "List Files and Causes"))) return;
  const content = issues.map((issue) => `${getRelativePath(issue)}: ${issue.cause}\n`).join("");
  await window.showTextDocument(await workspace.openTextDocument({ language: "plaintext", content }));
}
