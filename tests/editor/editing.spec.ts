import { createTune, expect, readExample, test } from "./support/fixtures";

test("hints and diagnostics update after each edit", async ({ vscode }) => {
  await vscode.openFile("typing.krn", readExample("ode-to-joy"));
  await expect(vscode.inlayHints.filter({ hasText: "A" }).first()).toBeVisible();
  await expect(vscode.getSquiggles("error")).toHaveCount(0);
  await vscode.replaceLine(11, "4f#\t4a");
  await expect(vscode.getSquiggles("error").first()).toBeVisible();
  await vscode.replaceLine(11, "4fff#");
  await expect(vscode.getSquiggles("error")).toHaveCount(0);
  await expect(vscode.getSquiggles("info").first()).toBeVisible();
  await vscode.takeScreenshot("typing");

  await vscode.openFile("growing.krn", createTune("*M4/4"));
  await expect(vscode.inlayHints.filter({ hasText: "A" })).toHaveCount(0);
  await vscode.goToLine(3);
  await vscode.page.keyboard.insertText(readExample("ode-to-joy").split("\n").slice(8, -2).join("\n") + "\n");
  await vscode.goToLine(1);
  await expect(vscode.inlayHints.filter({ hasText: "A" }).first()).toBeVisible();
});

test("Tab inserts a tab character, and spines are aligned", async ({ vscode }) => {
  await vscode.openFile("tabs.krn", "**kern\t**kern\n4cc\t4e\n");
  await vscode.goToLine(3);
  await vscode.pressKeys("4", "c", "Tab", "4", "g", "Enter", ".", "Tab", ".", "Enter", "*");
  await vscode.pressKeys("Tab", "*", "Enter", "*", "-", "Tab", "*", "-");
  expect(String(await vscode.saveChanges("tabs.krn"))).toBe("**kern\t**kern\n4cc\t4e\n4c\t4g\n.\t.\n*\t*\n*-\t*-");

  await vscode.openFile("aligned.krn", readExample("frere-jacques"));
  await expect(vscode.inlayHints.first()).toBeVisible();
  const cursorXs = new Set<number>();
  for (const line of [4, 12, 13, 22]) {
    await vscode.goToLine(line);
    await vscode.pressKeys("End", "Control+ArrowLeft");
    await vscode.page.evaluate(() => new Promise(requestAnimationFrame));
    cursorXs.add(Math.round((await vscode.editor.locator(".cursor").boundingBox())?.x ?? line));
  }
  await vscode.takeScreenshot("spines");
  expect(Math.max(...cursorXs) - Math.min(...cursorXs)).toBeLessThanOrEqual(2);
});

// VS Code ignores a trigger character that matches the word pattern, so the pattern excludes `*` and `!`.
test("an automatically triggered completion list does not accept on Enter", async ({ vscode }) => {
  await vscode.openFile("list.krn", "**kern\n");
  await vscode.goToLine(2);
  await vscode.pressKeys("*");
  await expect(vscode.page.locator(".suggest-widget.visible")).toContainText("*");
  await vscode.pressKeys("M", "3");
  await expect(vscode.page.locator(".suggest-widget.visible .monaco-list-row").first()).toContainText("*M3/4");
  await vscode.pressKeys("Enter");
  expect(String(await vscode.saveChanges("list.krn"))).toBe("**kern\n*M3\n");
});

test("the code lens lists the sections", async ({ vscode }) => {
  await vscode.openFile("lens.krn", readExample("ode-to-joy"));
  await vscode.editor.locator(".codelens-decoration a").first().click();
  await expect(vscode.editor.locator(".peekview-widget .referenceMatch").nth(2)).toBeVisible();
  await vscode.pressKeys("Escape");
});

test("the status bar shows the musical position, and Go to Bar moves the cursor", async ({ vscode }) => {
  await vscode.openFile("bars.krn", readExample("frere-jacques"));
  await vscode.goToLine(13);
  await vscode.pressKeys("End");
  await expect(vscode.statusBar).toContainText("First, bar 1, beat 2");
  await vscode.runCommand("Kern: Go to Bar");
  await vscode.submitInput("Go to bar", "3");
  await expect(vscode.statusBar).toContainText("First, bar 3");
  await vscode.runCommand("Kern: Go to Bar");
  await vscode.submitInput("Go to bar", "99");
  await expect(vscode.getNotification("99")).toBeVisible();
});

test("transposing and the editing actions run from the palette", async ({ vscode }) => {
  await vscode.openFile("actions.krn", createTune("*k[] *M2/4 =1 4c 4e =5 2g =="));
  await vscode.runCommand("Kern: Transpose");
  await vscode.pickItem("Transpose the piece", "Up a major second");
  expect(String(await vscode.saveChanges("actions.krn"))).toBe(createTune("*k[f#c#] *M2/4 =1 4d 4f# =5 2a =="));
  await vscode.goToLine(7);
  await vscode.runCommand("Kern: Renumber Bars");
  expect(String(await vscode.saveChanges("actions.krn"))).toBe(createTune("*k[f#c#] *M2/4 =1 4d 4f# =2 2a =="));
});

test("the walkthrough opens an example", async ({ vscode, preview }) => {
  await vscode.runCommand("Welcome: Open Walkthrough");
  await vscode.quickPickRows.filter({ hasText: "Get Started with Kern" }).click();
  const explanation = vscode.page.frameLocator("iframe.webview.ready").frameLocator("#active-frame");
  await expect(explanation.getByText("A tune in kern")).toBeVisible();
  await vscode.takeScreenshot("walkthrough");
  await vscode.page.getByRole("button", { name: "Open an Example" }).first().click();
  await vscode.pickItem("Open an example", "Greensleeves");
  await expect(preview.locator("#notation .note").first()).toBeVisible();
  await vscode.takeScreenshot("example");
  await expect(vscode.editor.locator(".view-lines")).toContainText("Greensleeves");
  await expect(vscode.inlayHints.first()).toBeVisible();
});
