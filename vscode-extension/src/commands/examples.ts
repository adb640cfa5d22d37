import { commands, type Disposable, Uri, window, workspace } from "vscode";
import { openUntitledDocument } from "../core/documents.ts";
import { registerCommand, requireInput } from "../core/registerCommand.ts";
import { EXTENSION_NAMESPACE } from "../core/settings.ts";

/** An example opens as an untitled document, so that saving it cannot overwrite the extension's file. */
export function registerExamples(extensionUri: Uri): Disposable {
  return registerCommand("openExample", async () => {
    const directory = Uri.joinPath(extensionUri, "dist", "examples");
    const fileNames = (await workspace.fs.readDirectory(directory)).map(([fileName]) => fileName);
    const examples = fileNames
      .filter((fileName) => fileName.endsWith(".krn"))
      .map(async (fileName) => {
        const text = new TextDecoder().decode(await workspace.fs.readFile(Uri.joinPath(directory, fileName)));
        return { label: /^!!!OTL: *(.+)/m.exec(text)?.[1] ?? fileName, text };
      });
    const { text } = await requireInput(window.showQuickPick(Promise.all(examples), { title: "Open an example" }));
    await openUntitledDocument(text);
    await commands.executeCommand(`${EXTENSION_NAMESPACE}.showPreview`);
  });
}
