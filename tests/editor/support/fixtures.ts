import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import path from "node:path";
import { test as base, chromium, type FrameLocator } from "@playwright/test";
import { CodeServer } from "./codeServer";
import { Workbench } from "./workbench";

export { expect } from "@playwright/test";

const CHROMIUM_ARGS = ["--disable-gpu", "--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"];

export const test = base.extend<{ vscode: Workbench; preview: FrameLocator }, { workbench: Workbench }>({
  workbench: [
    // eslint-disable-next-line no-empty-pattern -- Playwright reads a fixture's dependencies from this pattern.
    async ({}, use) => {
      const server = new CodeServer();
      const executablePath = execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();
      const browser = await chromium.launch({ executablePath, args: CHROMIUM_ARGS });
      try {
        const page = await browser.newPage({ viewport: { width: 1400, height: 850 } });
        page.setDefaultTimeout(40_000);
        await page.goto(await server.start());
        await page.locator(".explorer-folders-view").waitFor({ timeout: 120_000 });
        await page.keyboard.press("Control+b");
        const workbench = new Workbench(page, server);
        // `openFile` waits for the Humdrum language, which is registered together with the extension's commands.
        await workbench.openFile("startup.krn", createTune("4c"));
        await use(workbench);
      } finally {
        await browser.close();
        await server.stop();
      }
    },
    { scope: "worker", timeout: 240_000 },
  ],

  vscode: async ({ workbench }, use, info) => {
    await use(workbench);
    if (info.status !== "passed") await workbench.page.screenshot({ path: info.outputPath("screen.png") });
  },

  preview: async ({ vscode }, use) => {
    await use(vscode.page.frameLocator('iframe.webview.ready[src*="kern-lsp"]').frameLocator("#active-frame"));
  },
});

export function readExample(name: string): string {
  return readFileSync(path.join(__dirname, "../../../examples", `${name}.krn`), "utf8");
}

/** Returns a one-spine kern file of the space-separated `tokens`. */
export function createTune(tokens: string): string {
  return `**kern ${tokens} *-`.replaceAll(" ", "\n") + "\n";
}
