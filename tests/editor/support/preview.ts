/** Helpers for the tests of the preview. */

import { readFileSync } from "node:fs";
import path from "node:path";
import { expect, type FrameLocator, type Locator } from "@playwright/test";
import type { Workbench } from "./workbench";

/** Opens a new file in the editor and in the preview, and waits until its notation has settled. */
export async function openPreview(vscode: Workbench, preview: FrameLocator, name: string, text: string): Promise<void> {
  await vscode.openFile(name, text);
  await vscode.runCommand("Kern: Open Preview to the Side");
  await expect(preview.locator("#notation")).toHaveAttribute("data-uri", new RegExp(`/${name}$`), { timeout: 60_000 });
  await waitForLayout(preview);
}

/** Waits until the whole piece's layout has replaced the excerpts. */
export async function waitForLayout(preview: FrameLocator): Promise<void> {
  await expect(preview.locator("#notation")).toHaveAttribute("aria-busy", "false", { timeout: 60_000 });
}

export async function toggleTheme(
  vscode: Workbench,
  preview: FrameLocator,
  expectedTheme: "light" | "dark",
): Promise<void> {
  await vscode.runCommand("Preferences: Toggle between Light/Dark Themes");
  await expect(preview.locator("body")).toContainClass(`vscode-${expectedTheme}`);
}

export function getTop(locator: Locator): Promise<number> {
  return locator.evaluate((element) => element.getBoundingClientRect().top);
}

/** Returns the space-separated tokens of `barCount` bars in 4/4, with five tokens to a bar. */
export function createBars(barCount: number): string {
  return Array.from({ length: barCount }, (_, index) => `=${index + 1} 4c 4e 4g 4${"abcdefg".charAt(index % 7)}`).join(
    " ",
  );
}

/** Reads a score from the corpora in `../shared`, beside the project. */
export function readCorpusScore(relativePath: string): string {
  return readFileSync(path.join(__dirname, "../../../../shared/corpora", relativePath), "utf8");
}
