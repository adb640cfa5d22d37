import type { FrameLocator } from "@playwright/test";
import { createTune, expect, readExample, test } from "./support/fixtures";
import { openPreview, readCorpusScore, toggleTheme } from "./support/preview";

const OVERLAP_SCORES = {
  piano: "beethoven-sonatas/sonata08-2.krn",
  vocal: "polish-scores/pl-wtm--a-22-548_gold-artur--malwina.krn",
  orchestral: "polish-scores/pl-wtm--r-1436_stefani-jozef--polonez.krn",
};

/** Describes each bracket or label whose bounding box intersects that of any notation, or of another label. */
function findOverlaps(preview: FrameLocator): Promise<string[]> {
  return preview.locator("#notation").evaluate((root) => {
    const measureElements = (selector: string) =>
      [...root.querySelectorAll(selector)].map((element) => ({ element, box: element.getBoundingClientRect() }));
    const music = measureElements(
      ".system :is(use, path, text, rect, polygon, polyline, ellipse):not(.overlay, .overlay *)",
    );
    const labels = measureElements(".lane text");
    return measureElements(".lane :is(text, path, rect)").flatMap(({ element, box }) =>
      [...music, ...(element.matches("text") ? labels : [])]
        .filter((other) => other.element !== element)
        .filter(
          ({ box: other }) =>
            box.left < other.right && other.left < box.right && box.top < other.bottom && other.top < box.bottom,
        )
        .map((other) => `${element.outerHTML} overlaps ${other.element.outerHTML}`),
    );
  });
}

test("each overlay is rendered and can be disabled", async ({ vscode, preview }) => {
  await vscode.openFile("ash-grove.krn", readExample("the-ash-grove"));
  await vscode.runCommand("Kern: Open Preview to the Side");
  const highSurprisalNote = preview.locator('#notation .note:not([data-band="0"], .at-cursor)[data-band]').first();
  await expect(preview.locator(".section-mark text")).toHaveText(["A", "A", "B", "A"]);
  await expect(preview.locator(".phrase-bracket text").first()).toHaveText("a");
  const defaultColour = await preview.locator("body").evaluate((body) => getComputedStyle(body).color);
  const note = preview.locator(`#notation #${(await highSurprisalNote.getAttribute("id")) ?? ""}`);
  await expect(note).not.toHaveCSS("fill", defaultColour);

  await preview.getByLabel("Surprisal").uncheck();
  await expect(note).toHaveCSS("fill", defaultColour);
  await preview.getByLabel("Surprisal").check();
  for (const [name, selector] of Object.entries({ Form: ".phrase-bracket, .section-mark", Repeats: ".overlay.repeat" })) {
    await expect(preview.locator(selector).first()).toBeVisible();
    await preview.getByLabel(name, { exact: true }).uncheck();
    await expect(preview.locator(selector).first()).toBeHidden();
    await preview.getByLabel(name, { exact: true }).check();
  }

  await toggleTheme(vscode, preview, "dark");
  const foregroundColour = await preview.locator("body").evaluate((body) => getComputedStyle(body).color);
  await expect(preview.locator("#notation .staff > path").first()).toHaveCSS("stroke", foregroundColour);
  await vscode.takeScreenshot("dark");
  await toggleTheme(vscode, preview, "light");
});

for (const [genre, path] of Object.entries(OVERLAP_SCORES)) {
  test(`layers overlap no notation in the ${genre} score, in both themes`, async ({ vscode, preview }) => {
    await openPreview(vscode, preview, `${genre}.krn`, readCorpusScore(path));
    const lanes = preview.locator("#notation .system").first().locator(".lane");
    for (const theme of ["dark", "light"] as const) {
      await toggleTheme(vscode, preview, theme);
      for (const showsAllVoices of [true, false]) {
        await preview.getByLabel("All voices").setChecked(showsAllVoices);
        await expect(lanes.nth(1)).toBeAttached({ attached: showsAllVoices });
        await expect(preview.locator(".section-mark text").first()).toBeAttached();
        expect(await findOverlaps(preview)).toEqual([]);
        await vscode.takeScreenshot(`layers-${genre}-${theme}${showsAllVoices ? "-all" : ""}`);
      }
    }
  });
}

test("the lane follows the cursor, except from a melody to an accompaniment", async ({ vscode, preview }) => {
  const bars = Array.from({ length: 4 }, (_, index) => `=${index + 1}\t=\t=\n2C\t2e\t2g\n2D\t2f\t2a\n`).join("");
  const text = `**kern\t**kern\t**kern\n*I"Bass\t*I"Alto\t*I"<img src=x>\n${bars}*-\t*-\t*-\n`;
  await openPreview(vscode, preview, "trio.krn", text);
  const names = preview.locator("#notation .system").first().locator(".voice-name");
  await vscode.goToLine(4);
  await expect(names).toHaveText(["<img src=x>"]);
  await preview.getByLabel("Form", { exact: true }).uncheck();
  await expect(names).toHaveText(["Bass"]);
  // The middle of the line lies past its last spine.
  await vscode.editor.locator(".view-line", { hasText: "2D" }).first().click();
  await expect(names).toHaveText(["<img src=x>"]);
  await preview.getByLabel("All voices").check();
  await expect(names).toHaveCount(3);
  await preview.getByLabel("Form", { exact: true }).check();
  await preview.getByLabel("All voices").uncheck();
});

test("every chord member, split, grace note and tied note has a surprisal", async ({ vscode, preview }) => {
  const records = "**kern|*M2/4|=1|4c [4e|4e] 4g|=2|8qa|4g|*^|4cc\t4e|*v\t*v|==|*-|";
  await openPreview(vscode, preview, "chords.krn", records.replaceAll("|", "\n"));
  await expect(preview.locator("#notation .note[data-band]")).toHaveCount(8);
  await expect(preview.locator("#notation .note:not([data-band])")).toHaveCount(0);
  for (const location of ["L4F1S1", "L5F1S1", "L7F1", "L10F2"]) {
    await expect(preview.locator(`#note-${location} > title`)).toContainText(/\d\.\d bits \(default\)/);
  }
});

test("a diagnostic is drawn on its note or bar, with its message as text", async ({ vscode, preview }) => {
  const text = createTune("*M2/4 =1 4c 4d =2 4c 4eGg =3 4c =4 2c =5 2d ==").replace("4eGg", "4e 4g#-");
  await openPreview(vscode, preview, "problems.krn", text);
  const mark = preview.locator("#notation .diagnostic:not(.on-measure)");
  await expect(mark).toHaveCount(1);
  await expect(preview.locator("#note-L8F1S2 > title")).toContainText(await mark.locator("title").innerHTML());
  const [markBox, noteBox] = [await mark.boundingBox(), await preview.locator("#note-L8F1S2 .notehead").boundingBox()];
  const getCentre = (box: typeof markBox) => (box ? [box.x + box.width / 2, box.y + box.height / 2] : []);
  expect(getCentre(markBox)).toEqual(getCentre(noteBox).map((value) => expect.closeTo(value, 0)));
  await expect(preview.locator(".diagnostic.on-measure title")).toContainText("Bar 3 is a quarter note too short");
  await vscode.takeScreenshot("problems");
  await preview.getByLabel("Problems").uncheck();
  await expect(preview.locator(".diagnostic")).toHaveCount(0);
  await preview.getByLabel("Problems").check();
  await vscode.pressKeys("Control+1");
  await vscode.replaceLine(8, "4e");
  await expect(mark).toHaveCount(0);
});

test("layer settings persist when the preview is reopened", async ({ vscode, preview }) => {
  await openPreview(vscode, preview, "persist.krn", readExample("the-ash-grove"));
  await preview.getByLabel("Form", { exact: true }).uncheck();
  await vscode.page.locator(".tab", { hasText: "Preview persist.krn" }).click({ button: "middle" });
  await expect(vscode.page.locator('iframe.webview[src*="kern-lsp"]')).toHaveCount(0);
  await openPreview(vscode, preview, "persist-2.krn", readExample("the-ash-grove"));
  await expect(preview.locator(".overlay.repeat").first()).toBeVisible();
  await expect(preview.locator(".phrase-bracket")).toHaveCount(0);
  await expect(preview.getByLabel("Form", { exact: true })).not.toBeChecked();
  await preview.getByLabel("Form", { exact: true }).check();
});
