import { expect, readExample, test } from "./support/fixtures";

test("List Suspicious Notes previews the active note, and Escape restores the cursor", async ({ vscode }) => {
  const tune = readExample("ode-to-joy");
  const text = tune.replace("4g", "4gg") + tune.replace("4g", "4G");
  const errorLines = text.split("\n").flatMap((line, index) => (/^4(gg|G)\b/.test(line) ? [index + 1] : []));
  const readCursorLine = async () => Number(/Ln (\d+),/.exec(await vscode.cursorStatus.innerText())?.[1]);
  await vscode.openFile("suspects.krn", text);
  await vscode.goToLine(2);

  await vscode.runCommand("Kern: List Suspicious Notes");
  await vscode.expectPrompt("Suspicious notes");
  await expect(vscode.quickPickRows.first()).toContainText(/1\. Bar \d+.*may be an octave too/);
  await expect.poll(async () => errorLines.includes(await readCursorLine())).toBe(true);
  const firstLine = await readCursorLine();
  await vscode.pressKeys("ArrowDown");
  await expect.poll(readCursorLine).toBe(errorLines.find((line) => line !== firstLine));
  await vscode.takeScreenshot("suspicious-notes");
  await vscode.pressKeys("Escape");
  await expect.poll(readCursorLine).toBe(2);

  await vscode.runCommand("Kern: List Suspicious Notes");
  await expect.poll(readCursorLine).toBe(firstLine);
  await vscode.pressKeys("Enter");
  await expect(vscode.quickPickRows.first()).toBeHidden();
  expect(await readCursorLine()).toBe(firstLine);
});
