import { existsSync, readFileSync, rmSync } from "node:fs";
import path from "node:path";
import { createTune, expect, readExample, test } from "./support/fixtures";

function readBundledModel(name: string): Buffer {
  return readFileSync(path.join(__dirname, "../../server/melody-models/bundled", `${name}.model`));
}

test("surprisal hints toggle, and a fitted model changes them", async ({ vscode }) => {
  const surprisalHints = vscode.inlayHints.filter({ hasText: /\d\.\d/ });
  await vscode.openFile("models.krn", readExample("greensleeves"));
  await vscode.runCommand("Kern: Toggle Surprisal Hints");
  await expect(surprisalHints.nth(10)).toBeVisible();
  const defaultValues = await surprisalHints.allTextContents();

  for (const name of ["ode-to-joy", "the-ash-grove"]) vscode.writeFile(`corpus/${name}.krn`, readExample(name));
  await vscode.runCommand("Kern: Fit a Model to a Folder");
  await vscode.pickItem("Which model", "i1gram");
  await vscode.submitFileDialog("Folder of kern files", "corpus/");
  await vscode.submitFileDialog("Save the model", "corpus/mine.model");
  await vscode
    .getNotification(/Fitted mine.model .* 2 melodies/)
    .getByText("Use This Model")
    .click();
  await expect(vscode.statusBar).toContainText("mine.model");
  await expect(surprisalHints).not.toHaveText(defaultValues);

  await vscode.statusBar.getByText("mine.model").click();
  await vscode.pickItem("Surprisal model", "default");
  await expect(surprisalHints).toHaveText(defaultValues);
  await vscode.runCommand("Kern: Toggle Surprisal Hints");
  await expect(surprisalHints).toHaveCount(0);
});

test("a long fit shows its progress and can be cancelled", async ({ vscode }) => {
  for (let index = 0; index < 1000; index++) vscode.writeFile(`many/${index}.krn`, readExample("the-ash-grove"));
  await vscode.runCommand("Kern: Fit a Model to a Folder");
  await vscode.pickItem("Which model", "default");
  await vscode.submitFileDialog("Folder of kern files", "many/");
  await vscode.submitFileDialog("Save the model", "never.model");
  const progress = vscode.getNotification("Fitting default to many");
  await expect(progress.locator(".monaco-progress-container.discrete")).toBeAttached();
  await vscode.takeScreenshot("fitting");
  await progress.getByText("Cancel").click();
  await expect(progress).toBeHidden();
  await expect
    .poll(() => vscode.server.readServerLog())
    .toMatch(/\[info\] request\{method=kern\/fit id=\d+\}: task ended cancelled=true/);
  expect(existsSync(vscode.resolvePath("never.model"))).toBe(false);
  await vscode.openFile("after.krn", readExample("ode-to-joy"));
  await expect(vscode.inlayHints.first()).toBeVisible();
});

for (const { title, bundledName, prefix } of [
  { title: "Surprisal model", bundledName: "i2gram", prefix: "" },
  { title: "Phrase model", bundledName: "phrases", prefix: "phrases: " },
  { title: "Section model", bundledName: "sections", prefix: "sections: " },
]) {
  test(`${title}: a truncated or deleted file is rejected, and the status bar shows the active model`, async ({
    vscode,
  }) => {
    const fileName = `${bundledName}-copy.model`;
    const model = readBundledModel(bundledName);
    const modelItem = vscode.statusBar.locator(".statusbar-item", {
      has: vscode.page.locator(`[aria-label*="${title}" i]`),
    });
    const pickerInput = vscode.page.locator(".quick-input-box input");
    const openPicker = (): Promise<void> => vscode.runCommand(`Kern: Switch ${title.replace("model", "Model")}`);
    const chooseFile = async (name: string): Promise<void> => {
      await openPicker();
      await vscode.expectPrompt(title);
      await vscode.quickPickRows.filter({ hasText: "Another model file" }).click();
      await expect(pickerInput).toHaveValue(/\//);
      await vscode.submitFileDialog(title, name);
    };
    vscode.writeFile(fileName, model);
    vscode.writeFile("truncated.model", model.subarray(0, model.length / 2));
    await vscode.openFile(`${bundledName}.krn`, readExample("greensleeves"));
    await chooseFile(fileName);
    await expect(modelItem).toContainText(`${prefix}${fileName}`);

    await chooseFile("truncated.model");
    await expect(vscode.getNotification(/cannot be used.*truncated\.model.*damaged or truncated/)).toBeVisible();
    await expect(modelItem).toContainText(`${prefix}${fileName}`);

    rmSync(vscode.resolvePath(fileName));
    await vscode.goToLine(12);
    await expect(vscode.getNotification(new RegExp(`${fileName}.*does not exist`))).toBeVisible();
    await expect(modelItem).toContainText(`${prefix}default`);
    await expect(modelItem.locator(".codicon-warning")).toBeVisible();
    await openPicker();
    await expect(pickerInput).toHaveAttribute("placeholder", /^Now using default, since .*does not exist/);
    await vscode.pickItem(title, "default");
    await expect(modelItem.locator(".codicon-warning")).toBeHidden();
    await vscode.runCommand("Notifications: Clear All Notifications");
  });
}

test("a fit lists skipped and malformed files, even if it fails", async ({ vscode }) => {
  const fitDirectory = async (): Promise<void> => {
    await vscode.runCommand("Kern: Fit a Model to a Folder");
    await vscode.pickItem("Which model", "i1gram");
    await vscode.submitFileDialog("Folder of kern files", "mixed/");
    await vscode.submitFileDialog("Save the model", "mixed.model");
  };
  vscode.writeFile("mixed/rests.krn", createTune("4r"));
  await fitDirectory();
  await expect(vscode.getNotification("The model was not fitted")).toBeVisible();
  await expect(vscode.getNotification("skipped or have errors: rests.krn.")).toBeVisible();
  await vscode.runCommand("Notifications: Clear All Notifications");

  vscode.writeFile("mixed/broken.krn", createTune("4c 4 4e"));
  vscode.writeFile("mixed/valid.krn", readExample("ode-to-joy"));
  await fitDirectory();
  await expect(vscode.getNotification(/Fitted mixed.model .* 2 melodies/)).toBeVisible();
  await vscode
    .getNotification("skipped or have errors: broken.krn, rests.krn.")
    .getByText("List Files and Causes")
    .click();
  await expect(vscode.editor).toContainText(/broken\.krn:.*line\s3.*rests\.krn:\sskipped/);
  await vscode.runCommand("View: Revert and Close Editor");
  await vscode.runCommand("Notifications: Clear All Notifications");
});
