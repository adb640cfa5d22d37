import { createTune, expect, readExample, test } from "./support/fixtures";
import { createBars, getTop, openPreview, waitForLayout } from "./support/preview";

test("the notation updates after edits, and keeps the last error-free rendering", async ({ vscode, preview }) => {
  await vscode.openFile("live.krn", createTune("*M2/4 =1 4c 4d =2 2e =="));
  await vscode.runCommand("Kern: Open Preview to the Side");
  const notes = preview.locator("#notation .note");
  await expect(notes).toHaveCount(3);
  await expect(preview.locator("#notation .staff > path").first()).not.toHaveCSS("stroke", "none");
  await vscode.replaceLine(7, "4e\n4g");
  await expect(notes).toHaveCount(4);

  await vscode.replaceLine(4, "4c\t4c");
  await expect(preview.locator("#status-message")).toContainText("Showing the last good picture. Line 4");
  await expect(notes).toHaveCount(4);
  await vscode.takeScreenshot("broken");
  await vscode.replaceLine(4, "8c\n8c");
  await expect(notes).toHaveCount(5);
  await expect(preview.locator("#status-message")).toBeHidden();
});

test("a spine without a terminator is rendered", async ({ vscode, preview }) => {
  await vscode.openFile("new.krn", "**kern\n");
  await vscode.runCommand("Kern: Open Preview to the Side");
  await expect(preview.locator("#status-message")).toContainText("no notes to draw yet");
  await vscode.replaceLine(2, "4c\n4d");
  await expect(preview.locator("#notation .note")).toHaveCount(2);
  await vscode.replaceLine(3, "4d\n4e");
  await expect(preview.locator("#notation .note")).toHaveCount(3);
});

test("a file with one wrong field count is rendered", async ({ vscode, preview }) => {
  await openPreview(vscode, preview, "fields.krn", "**kern\t**kern\n=1\t=1\n2c\t2e\n2d\n=2\t=2\n1e\t1g\n*-\t*-\n");
  await expect(preview.locator("#notation .note")).toHaveCount(5);
  await expect(preview.locator("#status-message")).toHaveText(/^Line 4: This line has 1 field/);
});

test("an octave sign and a slur continue across pages", async ({ vscode, preview }) => {
  await openPreview(
    vscode,
    preview,
    "ottava.krn",
    createTune(`*M4/4 *8va =0 (1ccc ${createBars(200)} =201 1ccc) *X8va ==`),
  );
  await vscode.goToLine(1007);
  await expect(preview.locator("#note-L1007F1")).toBeInViewport();
  const lastPage = preview.locator(".page").last();
  await expect(lastPage.locator(".octave").first()).toBeAttached();
  await expect(lastPage.locator(".id-slur-L5F1-L1007F1").first()).toBeAttached();
});

test("an edit and the following layout keep the scroll position", async ({ vscode, preview }) => {
  await openPreview(vscode, preview, "anchor.krn", createTune(`*M4/4 ${createBars(400)} ==`));
  await vscode.goToLine(1004);
  await expect(preview.locator("#note-L1004F1.at-cursor")).toBeInViewport();
  const expectedTop = await getTop(preview.locator("#measure-L1003 .staff > path").first());
  await vscode.replaceLine(1004, "8c\n8c");
  await expect(preview.locator("#note-L1008F1")).toBeInViewport();
  await waitForLayout(preview);
  expect(Math.abs((await getTop(preview.locator("#measure-L1003 .staff > path").first())) - expectedTop)).toBeLessThan(
    3,
  );
});

test("zooming keeps the scroll position, away from the cursor", async ({ vscode, preview }) => {
  await openPreview(vscode, preview, "zoom.krn", createTune(`*M4/4 ${createBars(400)} ==`));
  const notation = preview.locator("#notation");
  await notation.evaluate((root) => root.scrollTo(0, root.scrollHeight / 2));
  const findFirstVisibleNoteId = () =>
    notation.evaluate((root) => {
      const { top, bottom } = root.getBoundingClientRect();
      const pages = [...root.children].filter(
        (page) => page.getBoundingClientRect().bottom > top && page.getBoundingClientRect().top < bottom,
      );
      if (pages.some((page) => page.children.length === 0)) return undefined;
      return [...root.querySelectorAll(".note")].find((note) => note.getBoundingClientRect().top > top + 100)?.id;
    });
  await expect.poll(findFirstVisibleNoteId).toMatch(/^note-L\d{3,}/);
  const note = preview.locator(`#${(await findFirstVisibleNoteId()) ?? ""}`);
  for (const button of ["#zoom-in", "#zoom-out"]) {
    const getViewWidth = () => notation.evaluate((root) => root.querySelector("svg")?.viewBox.baseVal.width);
    const previousWidth = await getViewWidth();
    await preview.locator(button).click();
    await expect.poll(getViewWidth).not.toBe(previousWidth);
    await waitForLayout(preview);
    await expect(note).toBeInViewport();
  }
});

test("a click on a note moves the cursor, and the note at the cursor is highlighted", async ({ vscode, preview }) => {
  await vscode.openFile("round.krn", readExample("frere-jacques").replaceAll("\n", "\r\n"));
  await vscode.runCommand("Kern: Open Preview to the Side");
  await preview.locator("#notation #note-L23F2 .notehead").click();
  await expect(vscode.cursorStatus).toContainText("Ln 23,");
  await expect(preview.locator("#notation .at-cursor")).toHaveId("note-L23F2");
  await vscode.goToLine(14);
  await vscode.pressKeys("End");
  await expect(preview.locator("#notation .at-cursor")).toHaveId("note-L14F3");
  await vscode.takeScreenshot("voices");
});

test("a long score renders only the pages near the viewport", async ({ vscode, preview }) => {
  await vscode.openFile("long.krn", createTune(`*M4/4 ${createBars(400)} ==`));
  await vscode.runCommand("Kern: Open Preview to the Side");
  await expect(preview.locator(".page").nth(4)).toBeAttached();
  await expect(preview.locator("#note-L4F1")).toBeInViewport();
  await expect(preview.locator("#note-L2002F1")).toHaveCount(0);
  await vscode.goToLine(2002);
  await expect(preview.locator("#note-L2002F1")).toBeInViewport();
  await expect(preview.locator("#note-L2002F1")).toHaveAttribute("data-band");
  await expect(preview.locator("#note-L4F1")).toHaveCount(0);
});

test("music without barlines breaks into systems and pages", async ({ vscode, preview }) => {
  await vscode.openFile("chant.krn", createTune("4c 4d 4f# 4e 4f# 2g ".repeat(500).trim()));
  await vscode.runCommand("Kern: Open Preview to the Side");
  await waitForLayout(preview);
  await expect(preview.locator(".page").nth(8)).toBeAttached();
  await expect(preview.locator(".page").first().locator(".system").nth(2)).toBeAttached();
  await vscode.takeScreenshot("unbarred");
  await vscode.goToLine(2002);
  await expect(preview.locator("#notation .at-cursor")).toHaveId("note-L2002F1");
  await preview.locator("#note-L2004F1 .notehead").click();
  await expect(vscode.cursorStatus).toContainText("Ln 2004,");
});

test("the structure view shows both trees over the notes", async ({ vscode, preview }) => {
  await vscode.openFile("structure.krn", readExample("ode-to-joy"));
  await vscode.goToLine(10);
  await vscode.runCommand("Kern: Show Structure");
  const labels = preview.locator("#structure .tree-node text");
  await expect(labels.first()).toContainText("$");
  await expect(preview.locator("#structure .surprisal-curve circle")).toHaveCount(
    await preview.locator(".note-column").count(),
  );
  await vscode.takeScreenshot("structure");
  await preview.getByLabel("Grammar").check();
  await expect(labels.first()).not.toContainText("$");
  await preview.locator(".note-column").nth(2).click();
  await expect(vscode.cursorStatus).toContainText("Ln 12,");
  await vscode.takeScreenshot("grammar");
  await preview.getByLabel("Transform").check();
});

test("markup in a score is escaped", async ({ vscode, preview }) => {
  const markup = "<img src=x>[a](command:b)$(bug)";
  const text = `!!!OTL: ${markup}\n**kern\t**text\n*I"${markup}\t*\n=1\t=1\n4c\t${markup}\n4d\tla\n*-\t*-\n`;
  await vscode.openFile("markup.krn", text);
  await vscode.goToLine(5);
  await expect(vscode.statusBar).toContainText(/<img src=x>\[a\].?\(command:b\)\$.?\(bug\)/);
  await vscode.runCommand("Kern: Show Structure");
  await expect(preview.locator("#structure-caption")).toContainText(markup);
  await preview.locator("#tab-notation").click();
  await expect(preview.locator("#notation .syl").first()).toContainText("<img");
  await expect(preview.locator("img, image, a")).toHaveCount(0);
});

test("the preview is restored after a window reload", async ({ vscode, preview }) => {
  await vscode.openFile("reload.krn", createTune("*M2/4 =1 4c 4d =="));
  await vscode.runCommand("Kern: Open Preview to the Side");
  await expect(preview.locator("#notation .note")).toHaveCount(2);
  await vscode.runCommand("File: Save All");
  const loadEvent = vscode.page.waitForEvent("load");
  await vscode.runCommand("Developer: Reload Window");
  await loadEvent;
  await expect(preview.locator("#notation .note[data-band]")).toHaveCount(2);
});
