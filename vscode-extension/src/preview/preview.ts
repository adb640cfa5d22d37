/** Registers the preview commands and owns the single panel, which tracks the last active kern editor. */

import * as vscode from "vscode";
import type { ViewName } from "../../shared/previewApi.ts";
import { isKernDocument } from "../core/documents.ts";
import { registerEditorCommand } from "../core/registerCommand.ts";
import type { ServerConnection } from "../core/server.ts";
import type { VariantStore } from "../core/variantStore.ts";
import { exportMidi } from "./export.ts";
import { loadWebviewHtml } from "./html.ts";
import { PreviewPanel } from "./panel.ts";

const VIEW_TYPE = "kernLsp.preview";

export class PreviewManager implements vscode.Disposable {
  private readonly variantsUsedEmitter = new vscode.EventEmitter<void>();
  private readonly subscriptions: vscode.Disposable;
  private panel: PreviewPanel | undefined;

  /** Fires when the user inserts a variant, or requests more, from the webview. */
  readonly onVariantsUsed = this.variantsUsedEmitter.event;

  constructor(
    private readonly extensionUri: vscode.Uri,
    private readonly globalState: vscode.Memento,
    private readonly server: ServerConnection,
    private readonly variantStore: VariantStore,
  ) {
    this.subscriptions = vscode.Disposable.from(
      registerEditorCommand("showPreview", (editor) => this.showPanel(editor, "notation")),
      registerEditorCommand("showStructure", (editor) => this.showPanel(editor, "structure")),
      registerEditorCommand("play", (editor) => this.showPanel(editor).notifyWhenReady("togglePlayback")),
      registerEditorCommand("playLoop", (editor) => this.showPanel(editor).notifyWhenReady("startLoop")),
      registerEditorCommand("exportMidi", (editor) => exportMidi(server, editor.document, editor.selection.active)),
      registerEditorCommand("exportMei", (editor) => this.showPanel(editor).exportScore("mei")),
      registerEditorCommand("exportSvg", (editor) => this.showPanel(editor).exportScore("svg")),
      vscode.window.registerWebviewPanelSerializer(VIEW_TYPE, {
        deserializeWebviewPanel: (webviewPanel, state?: { uri?: string }) =>
          this.restorePanel(webviewPanel, state?.uri),
      }),
    );
  }

  showPanel(editor: vscode.TextEditor, view?: ViewName): PreviewPanel {
    const showOptions = { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true };
    // Verovio takes seconds to initialize, so the hidden webview is retained.
    const options = { retainContextWhenHidden: true };
    const panel =
      this.panel ??
      this.attachPanel(vscode.window.createWebviewPanel(VIEW_TYPE, "Preview", showOptions, options), editor.document);
    panel.trackEditor(editor);
    panel.reveal();
    if (view) panel.notifyWhenReady("showView", view);
    return panel;
  }

  focusVariant(index: number): void {
    this.panel?.notifyWhenReady("focusVariant", index);
  }

  dispose(): void {
    this.subscriptions.dispose();
  }

  private attachPanel(webviewPanel: vscode.WebviewPanel, document: vscode.TextDocument): PreviewPanel {
    this.panel = new PreviewPanel(webviewPanel, document, this.server, this.variantStore, this.globalState, () =>
      this.variantsUsedEmitter.fire(),
    );
    webviewPanel.onDidDispose(() => (this.panel = undefined));
    loadWebviewHtml(webviewPanel.webview, this.extensionUri);
    return this.panel;
  }

  private async restorePanel(webviewPanel: vscode.WebviewPanel, uri = ""): Promise<void> {
    const document =
      vscode.window.visibleTextEditors.map((editor) => editor.document).find(isKernDocument) ??
      (await vscode.workspace.openTextDocument(vscode.Uri.parse(uri)).then(undefined, () => undefined));
    if (document && !this.panel) this.attachPanel(webviewPanel, document);
    else webviewPanel.dispose();
  }
}
