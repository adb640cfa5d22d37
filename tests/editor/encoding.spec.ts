/** File contents are strings with one character per byte. */

import { createTune, expect, test } from "./support/fixtures";
import type { Workbench } from "./support/workbench";

const UTF8_BOM = "\xef\xbb\xbf";
/** Longer than the 64 KiB from which VS Code guesses the encoding. */
const PADDING = `!! ${"padding ".repeat(30)}\n`.repeat(280);

const toBytes = (content: string) => Buffer.from(content, "latin1");
const encodeUtf8 = (text: string) => Buffer.from(text).toString("latin1");
const getEncodingItem = (vscode: Workbench) => vscode.page.locator("#status\\.editor\\.encoding");

/** By file name: a file whose second line is the note `4c`, and the encoding that VS Code selects for it. */
const FILES: Record<string, [content: string, encoding: string]> = {
  "latin1.krn": [`${createTune("4c")}!!!OTL: Fr\xe8re \x93Jacques\x94\n`, "Windows 1252"],
  "dos.hum": [`${createTune("4c")}!!!OTL: M\x81ller\xff\x8d\x8f\x90\x9d\n`, "ISO 8859-2"],
  "late-undefined.krn": [`${createTune("4c")}!! \xe8\n${PADDING}!! M\x81ller \x8d\x8f\x90\x9d\n`, "Windows 1252"],
  "late-legacy.krn": [`${createTune("4c")}${PADDING}!!!ENC: Ren\xe9e M\x81ller\n`, "UTF-8"],
  "bom-legacy.krn": [`${UTF8_BOM}${createTune("4c")}!! ${encodeUtf8("ř")} \x93caf\xe9\x94\n`, "UTF-8 with BOM"],
  "utf8.krn": [`${createTune("4c")}!!!OTL: ${encodeUtf8("Frère")}\n`, "UTF-8"],
  "ascii.krn": [createTune("4c"), "UTF-8"],
};

for (const [name, [content, encoding]] of Object.entries(FILES)) {
  test(`editing, undo and redo keep the other bytes of ${name}`, async ({ vscode }) => {
    await vscode.openFile(name, toBytes(content));
    await expect(getEncodingItem(vscode)).toHaveText(encoding);
    await vscode.pressKeys("x", "Control+z", "Control+z", "Control+z");
    await vscode.replaceLine(2, "4d");
    await vscode.saveChanges(name);
    await vscode.expectBytes(name, content.replace("4c", "4d"));
    await vscode.pressKeys("Control+z", "Control+z", "Control+z", "Control+y", "Control+z");
    await vscode.saveChanges(name);
    await vscode.expectBytes(name, content);
  });
}

test("Replace in Files keeps the other bytes of unopened files", async ({ vscode }) => {
  const files = Object.entries(FILES).map(([name, [content]]) => [`replace/${name}`, content] as const);
  for (const [name, content] of files) vscode.writeFile(name, toBytes(content.replace("4c", "4ccccc#")));
  await vscode.runCommand("Search: Replace in Files");
  const searchView = vscode.page.locator(".search-view");
  await searchView.locator(".replace-container textarea").fill("4d");
  await searchView.locator(".search-container textarea").fill("4ccccc#");
  await expect(searchView).toContainText(`${files.length} results in ${files.length} files`);
  await searchView.getByRole("button", { name: "Replace All" }).first().click();
  await vscode.page.locator(".monaco-dialog-box").getByRole("button", { name: "Replace" }).click();
  for (const [name, content] of files) await vscode.expectBytes(name, content.replace("4c", "4d"));
  await vscode.runCommand("View: Close Primary Side Bar");
});

// VS Code guesses only at the reload that follows the first save, since it opens the file before it detects the language.
test("undoing a reload in another encoding keeps the bytes of a file without an extension", async ({ vscode }) => {
  const content = `${createTune("4c")}!!!OTL: M\x81ller\n`;
  await vscode.openFile("no-extension", toBytes(content));
  await vscode.replaceLine(2, "4d");
  await vscode.saveChanges("no-extension");
  await vscode.expectBytes("no-extension", content.replace("4c", "4d"));
  await expect(getEncodingItem(vscode)).toHaveText("ISO 8859-2");
  await vscode.pressKeys("Control+z", "Control+z");
  await vscode.saveChanges("no-extension");
  await vscode.expectBytes("no-extension", content);
});

test("Save As keeps undecodable bytes, also in an edited line", async ({ vscode }) => {
  const content = `${UTF8_BOM}!!!OTL: caf\xe9\n${createTune("4c")}!!!ENC: No\xebl\n`;
  await vscode.openFile("original.krn", toBytes(content));
  await vscode.pressKeys("End", "s");
  await vscode.saveAs("copy.krn");
  await vscode.expectBytes("copy.krn", content.replace("\xe9", "\xe9s"));
});

test("a character outside a legacy encoding is saved as a character reference", async ({ vscode }) => {
  await vscode.openFile("escaped.krn", toBytes(`!!!COM:\n!!!OTL: Fr\xe8re\n${createTune("4c")}`));
  await vscode.replaceLine(1, "!!!COM: Dvořák 𝄞");
  await vscode.saveChanges("escaped.krn");
  await vscode.expectBytes("escaped.krn", `!!!COM: Dvo&#345;\xe1k &#119070;\n!!!OTL: Fr\xe8re\n${createTune("4c")}`);
  await vscode.runCommand("Notifications: Clear All Notifications");
});

test("Save with Encoding converts a legacy file to UTF-8 without character references", async ({ vscode }) => {
  await vscode.openFile("converted.krn", toBytes(`!!!COM:\n!!!OTL: Fr\xe8re\n${createTune("4c")}`));
  await vscode.replaceLine(1, "!!!COM: Dvořák");
  await expect(vscode.getNotification("Save with Encoding")).toBeVisible();
  await vscode.runCommandAndPick("Change File Encoding", "Save with Encoding", "UTF-8");
  await vscode.expectBytes("converted.krn", encodeUtf8(`!!!COM: Dvořák\n!!!OTL: Frère\n${createTune("4c")}`));
  await vscode.runCommand("Notifications: Clear All Notifications");
});
