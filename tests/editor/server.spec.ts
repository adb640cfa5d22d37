import { execFileSync } from "node:child_process";
import { chmodSync, existsSync, readdirSync, renameSync } from "node:fs";
import path from "node:path";
import { createTune, expect, readExample, test } from "./support/fixtures";
import type { Workbench } from "./support/workbench";

function getBundledServerPath({ server }: Workbench): string {
  const extensionName = readdirSync(server.extensionsDirectory).find((name) => name.startsWith("kern-lsp")) ?? "";
  return path.join(server.extensionsDirectory, extensionName, "bin", "kern-lsp");
}

/** The path is inside this run's temporary directory, so it matches only one process. */
function findServerPid(vscode: Workbench): number {
  return Number(execFileSync("pgrep", ["-f", `^${getBundledServerPath(vscode)}`], { encoding: "utf8" }));
}

test("a setting changed during a pending hint request updates the hints", async ({ vscode }) => {
  const surprisalHints = vscode.inlayHints.filter({ hasText: /\d\.\d/ });
  let seed = 1;
  const notes = Array.from({ length: 30_000 }, () => `4${"abcdefg".charAt((seed = (seed * 48271) % 2147483647) % 7)}`);
  await vscode.openFile("slow.krn", createTune(notes.join(" ")));
  await expect(vscode.inlayHints.first()).toBeVisible();
  await expect(vscode.editor.locator(".codelens-decoration a").first()).toBeVisible();

  // The delays let both messages queue at the suspended server, with the slow hint request first.
  process.kill(findServerPid(vscode), "SIGSTOP");
  await vscode.replaceLine(5, "*M2/4");
  await vscode.page.waitForTimeout(2000);
  await vscode.runCommand("Kern: Toggle Surprisal Hints");
  await vscode.page.waitForTimeout(500);
  process.kill(findServerPid(vscode), "SIGCONT");
  await expect(surprisalHints.first()).toBeVisible();
  await vscode.runCommand("Kern: Toggle Surprisal Hints");
  await expect(surprisalHints).toHaveCount(0);
  await vscode.runCommand("View: Revert and Close Editor");
});

test("a command that does not apply at the cursor shows the reason", async ({ vscode }) => {
  await vscode.openFile("reasons.krn", createTune("*M2/4 =1 {4c 4d =2 2e} =3 {4g 4e =4 2c} =="));
  await vscode.goToLine(3);
  for (const [command, reason] of [
    ["Elaborate Passage", "not on a melody note"],
    ["Mark All Phrases", "already marked"],
  ] as const) {
    await vscode.runCommand(`Kern: ${command}`);
    await expect(vscode.getNotification(reason)).toBeVisible();
  }
  await vscode.runCommand("Notifications: Clear All Notifications");

  // Line 15 follows the terminator. The message comes from the server, or else from the extension.
  await vscode.goToLine(15);
  await vscode.runCommand("Kern: Insert Null Line");
  await expect(vscode.getNotification(/\w/).locator(".codicon-warning")).toBeVisible();
  await expect(vscode.page.getByText("No code actions")).toHaveCount(0);
  await vscode.runCommand("Notifications: Clear All Notifications");

  await vscode.goToLine(4);
  await vscode.runCommand("Kern: Insert Null Line");
  expect(String(await vscode.saveChanges("reasons.krn"))).toContain("{4c\n.\n4d");
});

test("a crashed server is restarted", async ({ vscode }) => {
  await vscode.openFile("restart.krn", readExample("ode-to-joy"));
  await expect(vscode.inlayHints.first()).toBeVisible();
  process.kill(findServerPid(vscode), "SIGKILL");
  await vscode.replaceLine(11, "4f#\t4a");
  await expect(vscode.getSquiggles("error").first()).toBeVisible();
});

test("a missing server is reported, and a workspace value of server.path is ignored", async ({ vscode }) => {
  vscode.writeFile("untrusted.sh", `#!/bin/sh\ntouch "${vscode.resolvePath("untrusted-ran")}"\n`);
  chmodSync(vscode.resolvePath("untrusted.sh"), 0o755);
  vscode.writeFile(
    ".vscode/settings.json",
    JSON.stringify({ "kernLsp.server.path": vscode.resolvePath("untrusted.sh") }),
  );
  await vscode.openFile("missing.krn", readExample("ode-to-joy"));
  await expect(vscode.statusBar).toContainText("Restricted Mode");
  await expect(vscode.inlayHints.first()).toBeVisible();

  const executable = getBundledServerPath(vscode);
  renameSync(executable, `${executable}.moved`);
  await vscode.runCommand("Kern: Restart Server");
  await expect(vscode.getNotification(/cannot start.*bundled server.*does not exist/)).toBeVisible();
  await vscode.takeScreenshot("server-missing");
  renameSync(`${executable}.moved`, executable);
  await vscode.runCommand("Notifications: Clear All Notifications");
  await vscode.statusBar.getByText("Kern server stopped").click();
  await expect(vscode.statusBar).not.toContainText("Kern server stopped");
  await expect(vscode.inlayHints.first()).toBeVisible();
  expect(existsSync(vscode.resolvePath("untrusted-ran"))).toBe(false);
});
