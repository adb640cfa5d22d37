import { commands, type Disposable, Location, Position, Uri } from "vscode";
import type * as lsp from "vscode-languageclient/node";
import { fromLspRange } from "../core/documents.ts";
import { EXTENSION_NAMESPACE } from "../core/settings.ts";

/** Registers the command that the server's code lenses invoke. */
export function registerShowTargets(): Disposable {
  return commands.registerCommand(
    `${EXTENSION_NAMESPACE}.showTargets`,
    (uri: string, anchor: lsp.Position, targets: lsp.Location[]) => {
      const locations = targets.map((target) => new Location(Uri.parse(target.uri), fromLspRange(target.range)));
      const position = new Position(anchor.line, anchor.character);
      return commands.executeCommand("editor.action.peekLocations", Uri.parse(uri), position, locations, "peek");
    },
  );
}
