/** The page object of the VS Code workbench. */

import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { expect, type Locator, type Page } from "@playwright/test";
import type { CodeServer } from "./codeServer";

export class Workbench {
  constructor(
    readonly page: Page,
    readonly server: CodeServer,
  ) {}

  get editor(): Locator {
    return this.page.locator(".editor-group-container").first();
  }

  get inlayHints(): Locator {
    return this.editor.locator('.view-line [class*="dyn-rule"]');
  }

  get cursorStatus(): Locator {
    return this.page.locator("#status\\.editor\\.selection");
  }

  get statusBar(): Locator {
    return this.page.locator(".statusbar");
  }

  get quickPickRows(): Locator {
    return this.page.locator(".quick-input-list .monaco-list-row");
  }

  private get quickInput(): Locator {
    return this.page.locator(".quick-input-box input");
  }

  getSquiggles(severity: "error" | "warning" | "info" | "hint"): Locator {
    return this.editor.locator(`.squiggly-${severity}`);
  }

  getNotification(text: string | RegExp): Locator {
    return this.page.locator(".notification-toast", { hasText: text }).first();
  }

  resolvePath(name: string): string {
    return path.join(this.server.workspaceDirectory, name);
  }

  writeFile(name: string, content: string | Buffer): void {
    mkdirSync(path.dirname(this.resolvePath(name)), { recursive: true });
    writeFileSync(this.resolvePath(name), content);
  }

  /** Writes a new file and opens it in the first editor group. */
  async openFile(name: string, content: string | Buffer): Promise<void> {
    this.writeFile(name, content);
    await this.pressKeys("Control+1");
    await this.submitQuickOpen(this.resolvePath(name), name);
    await expect(this.editor.locator(`.monaco-editor.focused[data-uri$="/${name}"]`)).toBeVisible();
    await expect(this.statusBar).toContainText("Humdrum");
  }

  /** Opens an empty untitled editor in the first editor group. */
  async openUntitled(): Promise<void> {
    await this.pressKeys("Control+1");
    // The palette ranks another command first for this title, but it also matches command IDs.
    await this.submitQuickOpen(">workbench.action.files.newUntitledFile", "File: New Untitled Text File");
    await expect(this.editor.locator('.monaco-editor.focused[data-uri*="Untitled-"]')).toBeVisible();
    await this.expectLanguage("Plain Text");
  }

  async expectLanguage(name: string): Promise<void> {
    await expect(this.page.locator("#status\\.editor\\.mode")).toHaveText(name);
  }

  /** Runs `command`, which opens quick picks without titles, and picks one of `items` from each. */
  async runCommandAndPick(command: string, ...items: string[]): Promise<void> {
    await this.runCommand(command);
    for (const item of items) {
      await expect(this.quickInput).toHaveValue("");
      await this.quickInput.fill(item);
      await this.acceptItem(item);
    }
  }

  async runCommand(command: string): Promise<void> {
    await this.submitQuickOpen(`>${command}`, command);
  }

  /** Waits for the quick pick with `title`, then accepts `item`. */
  async pickItem(title: string, item: string): Promise<void> {
    await this.expectPrompt(title);
    await this.quickInput.fill(item);
    await this.acceptItem(item);
  }

  async submitInput(title: string, text: string): Promise<void> {
    await this.expectPrompt(title);
    await this.quickInput.fill(text);
    await this.quickInput.press("Enter");
  }

  /** Enters the workspace path `name` in the file dialog with `title`, and accepts it. */
  async submitFileDialog(title: string, name: string): Promise<void> {
    await this.expectPrompt(title);
    // The dialog overwrites its input when the initial directory listing arrives.
    await expect(this.quickPickRows.first()).toBeVisible();
    const initialPath = await this.quickInput.inputValue();
    const initialRows = await this.quickPickRows.allTextContents();
    const targetPath = this.resolvePath(name);
    await this.quickInput.fill(targetPath);
    // Until the dialog has listed a newly entered directory, OK navigates to it and does not accept.
    if (getDirectoryPrefix(targetPath) !== getDirectoryPrefix(initialPath)) {
      await expect.poll(() => this.quickPickRows.allTextContents()).not.toEqual(initialRows);
    }
    await this.page.locator(".quick-input-action").getByText("OK").click();
    await expect(this.getPromptTitle(title)).toBeHidden();
  }

  async expectPrompt(title: string): Promise<void> {
    await expect(this.getPromptTitle(title)).toBeVisible();
  }

  async goToLine(line: number, column = 1): Promise<void> {
    await this.submitQuickOpen(`:${line}:${column}`, `line ${line}`);
    await expect(this.cursorStatus).toContainText(`Ln ${line},`);
  }

  async replaceLine(line: number, text: string): Promise<void> {
    await this.goToLine(line);
    await this.pressKeys("Shift+End");
    await this.page.keyboard.insertText(text);
  }

  async pressKeys(...keys: string[]): Promise<void> {
    for (const key of keys) await this.page.keyboard.press(key);
  }

  /** Presses the Tab key for each tab in `text`, whereas `keyboard.type` would insert the character. */
  async typeText(text: string): Promise<void> {
    await this.pressKeys(...Array.from(text, (character) => (character === "\t" ? "Tab" : character)));
  }

  /** Waits until the active editor is dirty, saves it, and returns the content of the file `name`. */
  async saveChanges(name: string): Promise<Buffer> {
    const tab = this.editor.locator(".tab.active");
    await expect(tab).toHaveClass(/\bdirty\b/);
    await this.pressKeys("Control+1", "Control+s");
    await expect(tab).not.toHaveClass(/\bdirty\b/);
    return readFileSync(this.resolvePath(name));
  }

  async saveAs(name: string): Promise<void> {
    await this.runCommand("File: Save As");
    await this.submitFileDialog("Save As", name);
    await expect(this.editor.locator(`.monaco-editor.focused[data-uri$="/${name}"]`)).toBeVisible();
  }

  /** Waits until the file holds `expected`, which has one character per byte. */
  async expectBytes(name: string, expected: string): Promise<void> {
    await expect.poll(() => readFileSync(this.resolvePath(name), "latin1")).toBe(expected);
  }

  async takeScreenshot(name: string): Promise<void> {
    await this.page.screenshot({ path: path.join(__dirname, "..", "screenshots", `${name}.png`) });
  }

  private getPromptTitle(title: string): Locator {
    return this.page.locator(".quick-input-title", { hasText: title });
  }

  /** The palette computes its commands once, on opening, so the caller must first wait for the target editor. */
  private async submitQuickOpen(query: string, expectedItem: string): Promise<void> {
    if (await this.quickInput.isVisible()) await this.quickInput.press("Escape");
    await expect(this.quickInput).toBeHidden();
    await this.pressKeys("F1");
    await this.quickInput.fill(query);
    await this.acceptItem(expectedItem);
  }

  /** A closed quick pick keeps its rows in the DOM, so only visible rows are matched. */
  private async acceptItem(item: string): Promise<void> {
    await expect(this.quickPickRows.and(this.page.locator(".focused:visible"))).toContainText(item);
    await this.quickInput.press("Enter");
  }
}

/** Returns `filePath` up to and including its last slash. */
function getDirectoryPrefix(filePath: string): string {
  return filePath.slice(0, filePath.lastIndexOf("/") + 1);
}
