import { expect, readExample, test } from "./support/fixtures";
import { readCorpusScore } from "./support/preview";

test("a song shows both levels in its hints, code lenses and outline", async ({ vscode }) => {
  await vscode.openFile("form.krn", readExample("the-ash-grove"));
  await expect(vscode.editor.locator(".codelens-decoration a")).toHaveText([/^Form:\sA\sA\sB\sA$/, /^Phrases:\sa\sb/]);
  await expect(vscode.editor.locator(".view-line", { hasText: /section\sA/ }).first()).toContainText(/phrase\sa/);
  await vscode.runCommand("Go to Symbol in Editor...");
  await expect(vscode.quickPickRows.filter({ hasText: "Section A" }).first()).toContainText("Section A");
  await vscode.pressKeys("Escape");
});

test("Find References lists both statements of a passage that all voices repeat", async ({ vscode }) => {
  const text = readCorpusScore("beethoven-sonatas/sonata08-2.krn");
  await vscode.openFile("adagio.krn", text);
  await vscode.goToLine(text.split("\n").findIndex((line) => line.startsWith("=30")) + 2);
  await expect(vscode.inlayHints.filter({ hasText: /bars\s29–36\srepeat\s1–8/ })).toBeVisible();
  await vscode.pressKeys("Shift+F12");
  await expect(vscode.editor.locator(".peekview-widget .referenceMatch")).toHaveCount(2);
  await vscode.takeScreenshot("statements");
  await vscode.pressKeys("Escape");
});
