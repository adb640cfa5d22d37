/** A temporary code-server instance on the loopback interface, with the packaged extension installed. */

import { type ChildProcess, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { globSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { createInterface } from "node:readline";

const USER_SETTINGS = {
  "chat.disableAIFeatures": true,
  "editor.minimap.enabled": false,
  "extensions.autoCheckUpdates": false,
  "extensions.autoUpdate": false,
  "extensions.ignoreRecommendations": true,
  "files.autoSave": "off",
  "git.enabled": false,
  "remote.autoForwardPorts": false,
  "security.workspace.trust.banner": "never",
  "security.workspace.trust.startupPrompt": "never",
  "telemetry.telemetryLevel": "off",
  "update.mode": "none",
  "workbench.colorTheme": "Light Modern",
  "workbench.enableExperiments": false,
  // An editor or a webview that is still loading takes the focus when it is ready.
  "workbench.quickOpen.closeOnFocusLost": false,
  "workbench.reduceMotion": "on",
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "workbench.startupEditor": "none",
  "workbench.tips.enabled": false,
  "workbench.welcomePage.walkthroughs.openOnInstall": false,
};

export class CodeServer {
  private readonly dataDirectory = mkdtempSync(path.join(tmpdir(), "kern-editor-"));
  private process: ChildProcess | undefined;

  readonly workspaceDirectory = path.join(this.dataDirectory, "tunes");
  readonly extensionsDirectory = path.join(this.dataDirectory, "extensions");

  /** Returns the URL of the workspace. */
  async start(): Promise<string> {
    const prefix = requirePathVariable("CODE_SERVER_PREFIX");
    const configPath = path.join(this.dataDirectory, "config.yaml");
    writeFileSync(configPath, "bind-addr: 127.0.0.1:0\nauth: none\ncert: false\n");
    mkdirSync(this.workspaceDirectory);
    this.writeSettings("User", USER_SETTINGS);
    this.writeSettings("Machine", {});

    // The `code-server` script does not exec, so killing it would leave the server process running.
    const nodePath = path.join(prefix, "bin", "node");
    const commonArgs = [
      path.join(prefix, "share/code-server/out/node/entry.js"),
      ...["--config", configPath, "--user-data-dir", this.dataDirectory, "--extensions-dir", this.extensionsDirectory],
    ];
    const env = { PATH: "/usr/bin:/bin", HOME: this.dataDirectory, EXTENSIONS_GALLERY: "{}", KERN_LSP_LOG: "debug" };
    execFileSync(nodePath, [...commonArgs, "--install-extension", requirePathVariable("KERN_LSP_VSIX")], { env });
    const offlineArgs = ["telemetry", "update-check", "getting-started-override", "proxy"].map(
      (name) => `--disable-${name}`,
    );
    const server = spawn(nodePath, [...commonArgs, ...offlineArgs], { env, stdio: ["ignore", "pipe", "ignore"] });
    this.process = server;
    for await (const line of createInterface(server.stdout)) {
      const address = /listening on (http:\S+)/.exec(line)?.[1];
      if (!address) continue;
      setImmediate(() => server.stdout.resume());
      return `${address}?folder=${this.workspaceDirectory}`;
    }
    throw new Error("code-server exited before it printed its address.");
  }

  async stop(): Promise<void> {
    if (this.process?.kill()) await once(this.process, "exit");
    rmSync(this.dataDirectory, { recursive: true, force: true, maxRetries: 5 });
  }

  /** Returns the text of the "Kern" output channel, from the log files of all windows. */
  readServerLog(): string {
    const files = globSync("logs/**/Kern.log", { cwd: this.dataDirectory });
    return files.map((file) => readFileSync(path.join(this.dataDirectory, file), "utf8")).join("");
  }

  writeSettings(scope: "User" | "Machine", settings: object): void {
    mkdirSync(path.join(this.dataDirectory, scope), { recursive: true });
    writeFileSync(path.join(this.dataDirectory, scope, "settings.json"), JSON.stringify(settings, null, 2));
  }
}

function requirePathVariable(variable: string): string {
  const value = process.env[variable];
  if (!value) throw new Error(`Set ${variable} to run the editor tests.`);
  return path.resolve(value);
}
