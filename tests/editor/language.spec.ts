import { expect, test } from "./support/fixtures";
import { Workbench } from "./support/workbench";

const getIndentationItem = (vscode: Workbench) => vscode.page.locator("#status\\.editor\\.indentation");

test("a header typed in an empty window activates the extension and gets tabs", async ({ vscode }) => {
  const page = await vscode.page.context().browser()?.newPage();
  if (!page) throw new Error("The workbench page has no browser.");
  try {
    await page.goto(new URL("?ew=true", vscode.page.url()).href);
    const emptyWindow = new Workbench(page, vscode.server);
    await emptyWindow.statusBar.waitFor({ timeout: 60_000 });
    await emptyWindow.openUntitled();
    await emptyWindow.typeText("**kern\t**kern");
    await emptyWindow.expectLanguage("Humdrum");
    await expect(emptyWindow.cursorStatus).toHaveText("Ln 1, Col 23");
    await emptyWindow.typeText("\n4c\t4e");
    await emptyWindow.saveAs("typed.krn");
    await vscode.expectBytes("typed.krn", "**kern\t**kern\n4c\t4e");
  } finally {
    await page.close();
  }
});

for (const [name, text] of Object.entries({
  "a reference record": "!!!COM: Anonymous\n",
  "a segment record": "!!!!SEGMENT: a.krn\n",
  "a comment and a header": "!! A comment\n**kern\t**kern\n",
})) {
  test(`pasting ${name} selects Humdrum and tabs`, async ({ vscode }) => {
    const fileName = `${name.replaceAll(" ", "-")}.krn`;
    await vscode.openUntitled();
    await vscode.page.keyboard.insertText(text);
    await vscode.expectLanguage("Humdrum");
    await vscode.typeText("4c\t4e");
    await vscode.saveAs(fileName);
    await vscode.expectBytes(fileName, `${text}4c\t4e`);
  });
}

test("spaces that Tab inserted before the header was recognized become tabs", async ({ vscode }) => {
  await vscode.openUntitled();
  await vscode.typeText("**text\t**kern");
  await vscode.expectLanguage("Humdrum");
  await expect(vscode.cursorStatus).toHaveText("Ln 1, Col 23");
  await vscode.saveAs("lyrics.krn");
  await vscode.expectBytes("lyrics.krn", "**text\t**kern");
});

test("plain text saved as a Humdrum file gets tabs", async ({ vscode }) => {
  await vscode.openUntitled();
  await vscode.typeText("4c");
  await vscode.saveAs("saved.hum");
  await expect(getIndentationItem(vscode)).toHaveText("Tab Size: 16");
  await vscode.typeText("\t4e");
  expect(String(await vscode.saveChanges("saved.hum"))).toBe("4c\t4e");
});

test("the language picker selects tabs, and overrides detection", async ({ vscode }) => {
  await vscode.openUntitled();
  await vscode.runCommandAndPick("Change Language Mode", "Humdrum");
  await vscode.expectLanguage("Humdrum");
  await vscode.page.keyboard.insertText("**kern");
  await vscode.pressKeys("Tab");
  await vscode.runCommandAndPick("Change Language Mode", "Plain Text");
  await vscode.expectLanguage("Plain Text");
  await vscode.pressKeys("x");
  await vscode.saveAs("picked.txt");
  await vscode.expectLanguage("Plain Text");
  await vscode.expectBytes("picked.txt", "**kern\tx");
});

test("a user's [humdrum] indentation settings take precedence", async ({ vscode }) => {
  await vscode.openFile("configured.krn", "**kern\n");
  await expect(getIndentationItem(vscode)).toHaveText("Tab Size: 16");
  vscode.server.writeSettings("Machine", { "[humdrum]": { "editor.insertSpaces": true, "editor.tabSize": 4 } });
  try {
    await expect(getIndentationItem(vscode)).toHaveText("Spaces: 4");
    await vscode.openUntitled();
    await vscode.typeText("**kern");
    await vscode.expectLanguage("Humdrum");
    // Closes the suggestion widget if it has opened, since Tab would accept its item.
    await vscode.pressKeys("Escape", "Tab");
    await vscode.saveAs("spaces.krn");
    await vscode.typeText("x\t");
    expect(String(await vscode.saveChanges("spaces.krn"))).toBe("**kern  x   ");
  } finally {
    vscode.server.writeSettings("Machine", {});
  }
  await expect(getIndentationItem(vscode)).toHaveText("Tab Size: 16");
});
