import { homedir } from "node:os";
import path from "node:path";
import {
  CancellationError,
  type CancellationToken,
  type Position,
  ProgressLocation,
  type TextDocument,
  Uri,
  window,
  workspace,
} from "vscode";
import type { ExportFormat } from "../../shared/previewApi.ts";
import { getDefaultDirectory } from "../core/dialogs.ts";
import { escapeLabel } from "../core/escapeLabel.ts";
import { requireInput } from "../core/registerCommand.ts";
import type { ServerConnection } from "../core/server.ts";

const EXPORT_FORMATS = {
  midi: { name: "MIDI", extension: "mid", encoding: "base64" },
  svg: { name: "SVG", extension: "svg", encoding: "utf8" },
  mei: { name: "MEI", extension: "mei", encoding: "utf8" },
} as const;

type RenderCallback = (cancellation: CancellationToken) => Promise<string>;

/** Exports the piece at `position`. */
export function exportMidi(server: ServerConnection, document: TextDocument, position: Position): Promise<void> {
  return exportScore(document, "midi", async (cancellation) => {
    const params = { text: document.getText(), line: position.line + 1 };
    const { base64 } = await server.sendRequest("kern/midi", params);
    if (cancellation.isCancellationRequested) throw new CancellationError();
    return base64;
  });
}

export async function exportScore(document: TextDocument, format: ExportFormat, render: RenderCallback) {
  const { name, extension, encoding } = EXPORT_FORMATS[format];
  const progressOptions = { title: `Making ${name}`, location: ProgressLocation.Notification, cancellable: true };
  const content = await window.withProgress(progressOptions, (_, cancellation) => render(cancellation));
  const directory = getDefaultDirectory(document.uri) ?? Uri.file(homedir());
  const defaultUri = Uri.joinPath(directory, `${path.parse(document.fileName).name}.${extension}`);
  const options = { title: `Export ${name}`, defaultUri, filters: { [name]: [extension] } };
  const outputUri = await requireInput(window.showSaveDialog(options));
  await workspace.fs.writeFile(outputUri, Buffer.from(content, encoding));
  window.setStatusBarMessage(`Saved ${escapeLabel(path.basename(outputUri.fsPath))}`, 5000);
}
