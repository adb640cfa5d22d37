import { Uri, window, workspace } from "vscode";
import { requireInput } from "./registerCommand.ts";

/**
 * Returns the initial directory of a file dialog: the parent of `fileUri` if it is on disk, or else the workspace root.
 */
export function getDefaultDirectory(fileUri = window.activeTextEditor?.document.uri): Uri | undefined {
  return fileUri?.scheme === "file" ? Uri.joinPath(fileUri, "..") : workspace.workspaceFolders?.[0]?.uri;
}

export function promptForDirectory(title: string): Promise<Uri> {
  const options = { title, defaultUri: getDefaultDirectory(), canSelectFiles: false, canSelectFolders: true };
  return requireInput(window.showOpenDialog(options).then((uris) => uris?.[0]));
}
