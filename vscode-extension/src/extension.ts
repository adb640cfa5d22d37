import type { ExtensionContext } from "vscode";
import { registerEditingActions } from "./commands/editingActions.ts";
import { registerExamples } from "./commands/examples.ts";
import { registerFit } from "./commands/fit.ts";
import { registerGoToBar } from "./commands/goToBar.ts";
import { registerHintCommands } from "./commands/hints.ts";
import { registerModelCommands } from "./commands/models.ts";
import { registerShowTargets } from "./commands/showTargets.ts";
import { registerListSuspects } from "./commands/suspects.ts";
import { registerTranspose } from "./commands/transpose.ts";
import { trackActiveKernDocument } from "./core/documents.ts";
import { ServerConnection } from "./core/server.ts";
import { VariantStore } from "./core/variantStore.ts";
import { registerEncodingGuard } from "./encoding.ts";
import { registerIndentationReset } from "./indentation.ts";
import { registerLanguageDetection } from "./languageDetection.ts";
import { PreviewManager } from "./preview/preview.ts";
import { registerStatusBar } from "./statusBar.ts";
import { registerVariantCommands } from "./variants/commands.ts";

let server: ServerConnection | undefined;

export function activate(context: ExtensionContext): void {
  server = new ServerConnection(context.extensionPath);
  const variantStore = new VariantStore(server);
  const preview = new PreviewManager(context.extensionUri, context.globalState, server, variantStore);
  context.subscriptions.push(
    server,
    preview,
    trackActiveKernDocument(),
    ...registerEncodingGuard(),
    ...registerLanguageDetection(),
    ...registerIndentationReset(),
    registerStatusBar(server),
    ...registerVariantCommands(server, variantStore, preview),
    ...registerEditingActions(server),
    ...registerHintCommands(),
    ...registerModelCommands(server, context.globalState),
    registerFit(server, context.globalState),
    registerGoToBar(server),
    registerListSuspects(server),
    registerTranspose(server),
    registerShowTargets(),
    registerExamples(context.extensionUri),
  );
}

export function deactivate(): Promise<void> | undefined {
  return server?.stop();
}
