import { expect, readExample, test } from "./support/fixtures";

const ORIGINAL = readExample("the-ash-grove");

function getBarlines(text: string): string[] {
  return text.split("\n").filter((line) => line.startsWith("="));
}

test("a code action inserts a variant, and one undo reverts it", async ({ vscode }) => {
  await vscode.openFile("bulb.krn", ORIGINAL);
  await vscode.goToLine(12);
  await expect(vscode.inlayHints.first()).toBeVisible();
  const action = vscode.page.locator(".action-widget .monaco-list-row.action", { hasText: /variant/i }).first();
  // The automatic code action request can cancel a pending manual request. Its light bulb is no signal to wait for,
  // because it does not always appear in an editor that has shown another file.
  await expect(async () => {
    if (!(await action.isVisible())) await vscode.pressKeys("Control+.");
    await expect(action).toBeVisible({ timeout: 3000 });
  }).toPass();
  await vscode.takeScreenshot("light-bulb");
  // The menu ignores clicks until the pointer has moved.
  await vscode.page.mouse.move(5, 5);
  await action.hover({ force: true });
  await action.click();
  expect(String(await vscode.saveChanges("bulb.krn"))).not.toBe(ORIGINAL);
  await expect(vscode.getSquiggles("error")).toHaveCount(0);
  await vscode.pressKeys("Control+z");
  expect(String(await vscode.saveChanges("bulb.krn"))).toBe(ORIGINAL);
});

test("the quick pick previews the active variant", async ({ vscode, preview }) => {
  await vscode.openFile("palette.krn", ORIGINAL);
  await vscode.runCommand("Kern: Insert Variant…");
  await vscode.pickItem("What should be varied", "The whole tune");
  await vscode.expectPrompt("Choose a variant");
  await vscode.pressKeys("ArrowDown");
  await expect(preview.locator("article.focused h2")).toContainText("Variant 2");
  await expect(preview.locator("article.focused .changed").first()).toBeVisible();
  await vscode.takeScreenshot("variants");
  await vscode.pressKeys("Enter");
  await vscode.pickItem("Where should it go", "Replace the original");
  const variantText = String(await vscode.saveChanges("palette.krn"));
  expect(variantText).not.toBe(ORIGINAL);
  expect(getBarlines(variantText)).toEqual(getBarlines(ORIGINAL));
});

test("the preview plays and inserts a variant, and disables insertion after an edit", async ({ vscode, preview }) => {
  await vscode.openFile("cards.krn", ORIGINAL);
  await vscode.runCommand("Kern: Open Preview to the Side");
  await preview.locator("#tab-variants").click();
  const card = preview.locator("article").first();
  await card.getByText("Play").click();
  await expect(card.locator(".playing")).toHaveCount(1);
  await card.getByText("Add as a new spine").click();
  expect(String(await vscode.saveChanges("cards.krn"))).toContain("**kern\t**kern");
  await expect(card.getByText("Replace the original")).toBeDisabled();
  await vscode.takeScreenshot("variants-stale");
});

test("controlled, composed and inter-opus variants are generated", async ({ vscode, preview }) => {
  const openFirstVariant = async () => {
    await vscode.expectPrompt("Choose a variant");
    await expect(preview.locator("article.focused .note").first()).toBeVisible();
    await vscode.pressKeys("Enter");
    await vscode.pickItem("Where should it go", "Open as a new document");
    await expect(vscode.editor.locator(".tab.active")).toHaveAttribute("data-resource-name", /Untitled/);
    await vscode.runCommand("View: Revert and Close Editor");
    await expect(vscode.editor.locator('.monaco-editor[data-uri$="/kinds.krn"]')).toBeVisible();
  };
  for (const name of ["ode-to-joy", "greensleeves"]) vscode.writeFile(`others/${name}.krn`, readExample(name));
  await vscode.openFile("kinds.krn", ORIGINAL);
  await vscode.goToLine(12);

  await vscode.runCommand("Kern: Insert Variant of the Construct at the Cursor");
  await openFirstVariant();

  await vscode.runCommand("Kern: Insert Variant Drawing on a Folder");
  await vscode.submitFileDialog("Folder of tunes", "others/");
  await openFirstVariant();

  await vscode.runCommand("Kern: Compose Variant");
  await vscode.submitFileDialog("Tunes to take constructs from", "others/ode-to-joy.krn");
  await vscode.expectPrompt("Choose the first construct");
  await vscode.quickPickRows.nth(1).click();
  await vscode.expectPrompt("Add the next construct");
  await vscode.takeScreenshot("schema");
  await vscode.quickPickRows.nth(3).click();
  await expect(vscode.quickPickRows.first()).toHaveText(/Done\S+ \S+/);
  await vscode.pickItem("Add the next construct", "Done");
  await openFirstVariant();
});
