/** Synchronizes a preview panel with its document, and handles the webview's requests. */

import path from "node:path";
import * as vscode from "vscode";
import { Channel, type Message } from "../../shared/channel.ts";
import { getCursorLocation } from "../../shared/noteLocation.ts";
import {
  DEFAULT_PREFERENCES,
  type EditorSelection,
  type ExportFormat,
  type HostMethods,
  type Preferences,
  type WebviewMethods,
} from "../../shared/previewApi.ts";
import type { NoteLocation } from "../../shared/protocol.ts";
import {
  findVisibleEditor,
  fromLspRange,
  isKernDocument,
  showDocument,
  toDocumentParams,
  toLspPosition,
} from "../core/documents.ts";
import { runAndReportErrors } from "../core/registerCommand.ts";
import type { ServerConnection } from "../core/server.ts";
import { getPlacements, type VariantStore } from "../core/variantStore.ts";
import { collectNoteDiagnostics } from "./diagnostics.ts";
import { exportMidi, exportScore } from "./export.ts";

/** Lets the selection change that follows an edit arrive. The webview coalesces snapshots while it renders. */
const EDIT_DEBOUNCE_MS = 10;
const PREFERENCES_KEY = "previewPreferences";

export class PreviewPanel {
  private readonly channel: Channel<WebviewMethods>;
  private readonly webviewReady: Promise<void>;
  private selection: vscode.Selection;
  private debounceTimer: NodeJS.Timeout | undefined;
  private hasStaleDiagnostics = false;
  private isDisposed = false;

  constructor(
    private readonly panel: vscode.WebviewPanel,
    private document: vscode.TextDocument,
    private readonly server: ServerConnection,
    private readonly variantStore: VariantStore,
    private readonly globalState: vscode.Memento,
    private readonly onVariantsUsed: () => void,
  ) {
    let resolveReady: () => void;
    this.webviewReady = new Promise((resolve) => (resolveReady = resolve));
    this.selection = findVisibleEditor(document)?.selection ?? new vscode.Selection(0, 0, 0, 0);
    this.channel = new Channel(
      (message) => this.isDisposed || panel.webview.postMessage(message),
      // The webview calls `markReady` again after it moves to another window, which reloads it.
      this.createHostMethods(() => {
        this.sendSnapshot();
        resolveReady();
      }),
    );
    const subscriptions = this.registerListeners();
    panel.onDidDispose(() => {
      this.isDisposed = true;
      clearTimeout(this.debounceTimer);
      subscriptions.dispose();
      this.channel.rejectPendingCalls(new vscode.CancellationError());
    });
  }

  trackEditor(editor: vscode.TextEditor): void {
    const isNewDocument = editor.document !== this.document;
    this.document = editor.document;
    this.selection = editor.selection;
    if (isNewDocument) this.hasStaleDiagnostics = false;
    if (isNewDocument) this.sendSnapshot();
    else if (!this.debounceTimer) this.channel.notify("setSelection", this.getSelection());
  }

  reveal(): void {
    if (!this.panel.visible) this.panel.reveal(undefined, true);
  }

  /** Sends a notification once the webview has called `markReady`. */
  notifyWhenReady<Name extends keyof WebviewMethods>(method: Name, ...args: Parameters<WebviewMethods[Name]>): void {
    void this.webviewReady.then(() => this.channel.notify(method, ...args));
  }

  exportScore(format: ExportFormat): Promise<void> {
    if (format === "midi") return exportMidi(this.server, this.document, this.selection.active);
    return exportScore(this.document, format, async (cancellation) => {
      await this.webviewReady;
      if (cancellation.isCancellationRequested) throw new vscode.CancellationError();
      if (this.debounceTimer) this.sendSnapshot();
      cancellation.onCancellationRequested(() => this.channel.notify("cancelExport"));
      return this.channel.call("renderExport", format).finally(() => {
        if (cancellation.isCancellationRequested) throw new vscode.CancellationError();
      });
    });
  }

  private registerListeners(): vscode.Disposable {
    const trackKernEditor = (editor?: vscode.TextEditor) => {
      if (editor && editor === vscode.window.activeTextEditor && isKernDocument(editor.document)) {
        this.trackEditor(editor);
      }
    };
    return vscode.Disposable.from(
      this.panel.webview.onDidReceiveMessage((message: Message) => this.channel.handleMessage(message)),
      vscode.window.onDidChangeActiveTextEditor(trackKernEditor),
      vscode.window.onDidChangeTextEditorSelection((event) => trackKernEditor(event.textEditor)),
      vscode.workspace.onDidChangeTextDocument(({ document, contentChanges }) => {
        if (document !== this.document || contentChanges.length === 0) return;
        this.hasStaleDiagnostics = true;
        clearTimeout(this.debounceTimer);
        this.debounceTimer = setTimeout(() => this.sendSnapshot(), EDIT_DEBOUNCE_MS);
      }),
      this.server.onAnalyzed((uri) => uri === this.document.uri.toString() && this.sendAnalysisUpdate()),
      // The client library updates VS Code's diagnostics after `kern/analyzed` has arrived.
      vscode.languages.onDidChangeDiagnostics(({ uris }) => {
        if (uris.some((uri) => uri.toString() === this.document.uri.toString())) this.sendAnalysisUpdate();
      }),
      this.variantStore.onChanged(() => this.sendVariants()),
    );
  }

  private createHostMethods(markReady: () => void): HostMethods {
    const { server, variantStore, globalState } = this;
    return {
      markReady,
      getPreferences: () => ({ ...DEFAULT_PREFERENCES, ...globalState.get<Partial<Preferences>>(PREFERENCES_KEY) }),
      savePreferences: (preferences) => void globalState.update(PREFERENCES_KEY, preferences),
      getPages: (params) => server.sendRequest("kern/pages", params),
      getPlayback: (text, line) => server.sendRequest("kern/playback", { text, line }),
      getOverlay: async (uri, firstLine, lastLine) => {
        await this.ensureDocumentOpen();
        return server.sendRequest("kern/overlay", { textDocument: { uri }, firstLine, lastLine });
      },
      getStructure: async () =>
        server.sendRequest("kern/structure", {
          ...toDocumentParams(await this.ensureDocumentOpen()),
          position: toLspPosition(this.selection.active),
        }),
      revealToken: (location) => runAndReportErrors(() => this.revealToken(location)),
      exportScore: (format) => runAndReportErrors(() => this.exportScore(format)),
      generateMoreVariants: async () => {
        this.onVariantsUsed();
        await this.ensureDocumentOpen();
        const variantSet = this.getVariantSet();
        if (variantSet) await variantStore.generateMoreVariants(variantSet);
        else await variantStore.generateVariants(this.document, this.selection, { kind: "basic" });
      },
      insertVariant: (listId, index, placement) => {
        this.onVariantsUsed();
        const variantSet = this.getVariantSet();
        const variant = variantSet?.variants[index];
        return runAndReportErrors(
          () => variantSet?.id === listId && variant && variantStore.insertVariant(variantSet, variant, placement),
        );
      },
    };
  }

  private sendSnapshot(): void {
    clearTimeout(this.debounceTimer);
    this.debounceTimer = undefined;
    const { uri, version, fileName } = this.document;
    this.panel.title = `Preview ${path.basename(fileName)}`;
    const snapshot = { uri: uri.toString(), version, text: this.document.getText() };
    this.channel.notify("setSnapshot", snapshot, this.getSelection());
    // After an edit, VS Code's diagnostics describe the previous text until the server has published new ones.
    if (!this.hasStaleDiagnostics) this.sendAnalysisUpdate();
    this.sendVariants();
  }

  private sendAnalysisUpdate(): void {
    this.hasStaleDiagnostics = false;
    if (!this.debounceTimer) this.channel.notify("refreshAnalysis", collectNoteDiagnostics(this.document));
  }

  private sendVariants(): void {
    const variantSet = this.getVariantSet();
    const list = variantSet && {
      id: variantSet.id,
      isStale: variantSet.version !== this.document.version,
      variants: variantSet.variants.map((variant) => ({
        ...variant,
        edits: undefined,
        placements: getPlacements(variant),
      })),
    };
    this.channel.notify("setVariants", list ?? null);
  }

  private getVariantSet() {
    return this.variantStore.currentSet?.document === this.document ? this.variantStore.currentSet : undefined;
  }

  private getSelection(): EditorSelection {
    const { line, character } = this.document.validatePosition(this.selection.active);
    const { start, end, isSingleLine } = this.selection;
    return {
      cursor: getCursorLocation(this.document.lineAt(line).text, line, character),
      // A selection that ends at the start of a line does not include that line.
      lines: isSingleLine ? null : { firstLine: start.line + 1, lastLine: end.line + (end.character > 0 ? 1 : 0) },
    };
  }

  /** The preview can outlive its editor, but the server has only open documents. */
  private async ensureDocumentOpen(): Promise<vscode.TextDocument> {
    if (this.document.isClosed) {
      this.document = await vscode.workspace.openTextDocument(this.document.uri);
      this.sendSnapshot();
    }
    return this.document;
  }

  private async revealToken(location: NoteLocation): Promise<void> {
    const document = await this.ensureDocumentOpen();
    const { start } = await this.server.sendRequest("kern/findPlace", {
      ...toDocumentParams(document),
      place: location,
    });
    await showDocument(document, fromLspRange({ start, end: start }));
  }
}
