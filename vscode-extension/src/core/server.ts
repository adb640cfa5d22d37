/** Starts the language server and sends it requests. The client library restarts it after a crash. */

import { randomUUID } from "node:crypto";
import * as vscode from "vscode";
import { LanguageClient, State, TransportKind, WorkDoneProgress } from "vscode-languageclient/node";
import { coalesceCalls } from "../../shared/coalesce.ts";
import { getErrorMessage } from "../../shared/errors.ts";
import type { Notifications } from "../../shared/protocol.ts";
import { isKernDocument, KERN_DOCUMENT_SELECTOR } from "./documents.ts";
import { escapeLabel } from "./escapeLabel.ts";
import { findServer } from "./findServer.ts";
import { createHintRefreshFeature } from "./hintRefresh.ts";
import { registerCommand } from "./registerCommand.ts";
import type { RequestParams, RequestResult, Requests } from "./requests.ts";
import { forwardLog } from "./serverLog.ts";
import { EXTENSION_NAMESPACE, getSettings, onSettingChanged } from "./settings.ts";

export class ServerConnection implements vscode.Disposable {
  private readonly log = vscode.window.createOutputChannel("Kern", { log: true });
  private readonly analyzedEmitter = new vscode.EventEmitter<string>();
  private readonly runningChangedEmitter = new vscode.EventEmitter<boolean>();
  private readonly restart = coalesceCalls(() => this.stop().then(() => this.start()));
  private readonly subscriptions: vscode.Disposable;
  private client: LanguageClient | undefined;
  private configuredPath: string | undefined;
  private startPromise: Promise<void> | undefined;

  /** Fires with the URI of a document after the server has published its diagnostics. */
  readonly onAnalyzed = this.analyzedEmitter.event;
  readonly onRunningChanged = this.runningChangedEmitter.event;

  constructor(private readonly extensionPath: string) {
    const restartServer = () => (this.startPromise = this.restart());
    // Plain text also activates the extension, for language detection, and needs no server.
    const startForDocument = (document: vscode.TextDocument) =>
      isKernDocument(document) && (this.startPromise ??= this.restart());
    vscode.workspace.textDocuments.forEach((document) => void startForDocument(document));
    this.subscriptions = vscode.Disposable.from(
      this.log,
      vscode.workspace.onDidOpenTextDocument(startForDocument),
      registerCommand("restartServer", restartServer),
      registerCommand("showLog", () => this.log.show()),
      // The event also fires for a workspace value, although VS Code ignores workspace values of this setting.
      onSettingChanged(
        "server.path",
        () => getSettings().get("server.path", "") !== this.configuredPath && restartServer(),
      ),
      vscode.workspace.onDidChangeConfiguration(
        (event) => event.affectsConfiguration(EXTENSION_NAMESPACE) && this.notifySettingsChanged(),
      ),
    );
  }

  async sendRequest<Method extends keyof Requests>(
    method: Method,
    params: RequestParams<Method>,
  ): Promise<RequestResult<Method>> {
    return (await this.getRunningClient()).sendRequest(method, params);
  }

  /** Shows a cancellable progress notification while the request runs. */
  async sendRequestWithProgress<Method extends keyof Requests>(
    title: string,
    method: Method,
    params: RequestParams<Method>,
  ) {
    const client = await this.getRunningClient();
    const options = { title: escapeLabel(title), location: vscode.ProgressLocation.Notification, cancellable: true };
    return vscode.window.withProgress(options, async (progress, cancellation) => {
      const workDoneToken = randomUUID();
      let reportedPercentage = 0;
      const progressSubscription = client.onProgress(WorkDoneProgress.type, workDoneToken, (report) => {
        if (report.kind === "end") return;
        const percentage = report.percentage ?? reportedPercentage;
        progress.report({ message: escapeLabel(report.message ?? ""), increment: percentage - reportedPercentage });
        reportedPercentage = percentage;
      });
      try {
        const result = await client.sendRequest<RequestResult<Method>>(
          method,
          { ...params, workDoneToken },
          cancellation,
        );
        if (!cancellation.isCancellationRequested) return result;
      } catch (error) {
        if (!cancellation.isCancellationRequested) throw error;
      } finally {
        progressSubscription.dispose();
      }
      throw new vscode.CancellationError();
    });
  }

  async stop(): Promise<void> {
    const client = this.client;
    this.client = undefined;
    await client?.dispose().catch((error: unknown) => this.log.warn(getErrorMessage(error)));
  }

  dispose(): void {
    this.subscriptions.dispose();
  }

  /** The server responds by requesting the settings with `workspace/configuration`. */
  private async notifySettingsChanged(): Promise<void> {
    if (this.client?.isRunning()) {
      await this.client.sendNotification("workspace/didChangeConfiguration", { settings: null });
    }
  }

  private async getRunningClient(): Promise<LanguageClient> {
    await (this.startPromise ??= this.restart());
    if (!this.client || this.client.state === State.Stopped) {
      throw new Error("The kern server is not running. Run “Kern: Restart Server”.");
    }
    return this.client;
  }

  private async start(): Promise<void> {
    this.configuredPath = getSettings().get("server.path", "");
    const { executable, failures } = await findServer(this.configuredPath, this.extensionPath, process.env.PATH ?? "");
    if (!executable) {
      this.runningChangedEmitter.fire(false);
      void this.showError(
        `The kern server cannot start. Reinstall the extension for this computer. ${failures.join(" ")}`,
      );
      return;
    }
    if (failures.length > 0) void this.showError(`${failures.join(" ")} Using ${executable} instead.`);
    this.log.info(`Starting ${executable}`);
    const client = (this.client = this.createClient(executable));
    try {
      await client.start();
    } catch (error) {
      void this.showError(`The kern server (${executable}) stopped while starting: ${getErrorMessage(error)}`);
    }
  }

  private createClient(executable: string): LanguageClient {
    const client = new LanguageClient(
      EXTENSION_NAMESPACE,
      "Kern",
      { command: executable, transport: TransportKind.stdio },
      {
        documentSelector: KERN_DOCUMENT_SELECTOR,
        outputChannel: this.log,
        stdioOptions: { stdout: forwardLog, stderr: forwardLog },
        initializationOptions: () => vscode.workspace.getConfiguration().get(EXTENSION_NAMESPACE),
      },
    );
    client.registerFeature(createHintRefreshFeature(client));
    client.onNotification("kern/analyzed", ({ uri }: Notifications["kern/analyzed"]) =>
      this.analyzedEmitter.fire(uri),
    );
    client.onDidChangeState(({ newState }) => {
      if (newState !== State.Starting) this.runningChangedEmitter.fire(newState === State.Running);
    });
    return client;
  }

  private async showError(message: string): Promise<void> {
    this.log.error(message);
    const choice = await vscode.window.showErrorMessage(escapeLabel(message), "Open Settings", "Show Log");
    if (choice === "Show Log") this.log.show();
    else if (choice) {
      await vscode.commands.executeCommand("workbench.action.openSettings", `${EXTENSION_NAMESPACE}.server.path`);
    }
  }
}
