import { createTune, expect, test } from "./support/fixtures";

const createDuet = (notes: string) => `**kern\t**kern\n*I"Left\t*I"Right\n${notes}\n*-\t*-\n`;

test("Transpose applies a typed interval", async ({ vscode }) => {
  await vscode.openFile("typed.krn", createTune("4c"));
  for (const [interval, expected] of Object.entries({ "+M2": "4d", "+m10": "4ff", "-A1": "4ff-" })) {
    await vscode.runCommand("Kern: Transpose");
    await vscode.submitInput("Transpose the piece", interval);
    expect(String(await vscode.saveChanges("typed.krn"))).toBe(createTune(expected));
  }
});

test("transposing a long piece keeps the cursor on its line", async ({ vscode }) => {
  await vscode.openFile("long.krn", createTune(Array(1200).fill("4c").join(" ")));
  await vscode.goToLine(5);
  await vscode.runCommand("Kern: Transpose");
  await vscode.submitInput("Transpose the piece", "+M2");
  expect(String(await vscode.saveChanges("long.krn"))).not.toContain("4c");
  await expect(vscode.statusBar).toContainText("Ln 5,");
});

test("Transpose prompts for the part of whole lines, and transposes each note of a column selection", async ({
  vscode,
}) => {
  await vscode.openFile("parts.krn", createDuet("4C\t4e\n4D\t4f"));
  await vscode.goToLine(3);
  await vscode.pressKeys("Shift+ArrowDown", "Shift+ArrowDown");
  await vscode.runCommand("Kern: Transpose");
  await vscode.expectPrompt("Which parts");
  await vscode.takeScreenshot("transpose-parts");
  await vscode.pickItem("Which parts", "Left");
  await vscode.submitInput("Transpose the selection: Left", "+P8");
  expect(String(await vscode.saveChanges("parts.krn"))).toBe(createDuet("4c\t4e\n4d\t4f"));

  await vscode.goToLine(3, 4);
  await vscode.runCommand("Add Cursor Below");
  await vscode.pressKeys("Shift+End");
  await vscode.runCommand("Kern: Transpose");
  await vscode.submitInput("Transpose the selection: Right", "+M2");
  expect(String(await vscode.saveChanges("parts.krn"))).toBe(createDuet("4c\t4f#\n4d\t4g"));
});

test("Insert Barline works after Add Spine", async ({ vscode }) => {
  await vscode.openFile("barline.krn", createTune("*M2/4 4c 4d 4e 4f"));
  await vscode.goToLine(4);
  await vscode.runCommand("Kern: Add Spine");
  await vscode.pickItem("Choose an action", "Add a spine of notes");
  await vscode.saveChanges("barline.krn");
  await vscode.goToLine(4);
  await vscode.runCommand("Kern: Insert Barline");
  expect(String(await vscode.saveChanges("barline.krn"))).toContain("4c\t2r\n4d\t.\n=2\t=2\n4e\t2r\n");
});
