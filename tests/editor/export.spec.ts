import { existsSync, readFileSync } from "node:fs";
import type { FrameLocator } from "@playwright/test";
import { createTune, expect, readExample, test } from "./support/fixtures";
import { createBars, openPreview, toggleTheme } from "./support/preview";
import type { Workbench } from "./support/workbench";

const MARKUP = '</rend></rend><fig><svg xmlns="http://www.w3.org/2000/svg"><script>1</script></svg></fig><rend><rend>';
const SCORE_WITH_MARKUP = readExample("greensleeves").replace("Greensleeves", `Greensleeves < ${MARKUP}`);

async function saveExport(vscode: Workbench, format: string, name: string): Promise<string> {
  await vscode.submitFileDialog(`Export ${format}`, name);
  const readContent = () =>
    existsSync(vscode.resolvePath(name)) ? readFileSync(vscode.resolvePath(name), "utf8") : "";
  await expect.poll(readContent).toMatch(/^MThd|>\n$/);
  return readContent();
}

/** Returns the name of the root element, or `parsererror` if `xml` is not well-formed. */
function parseRootName(preview: FrameLocator, xml: string): Promise<string> {
  return preview.locator("body").evaluate((_, xml) => {
    const parsed = new DOMParser().parseFromString(xml, "text/xml");
    return (parsed.querySelector("parsererror") ?? parsed.documentElement).localName;
  }, xml);
}

test("MIDI is exported from the palette and from the button", async ({ vscode, preview }) => {
  await openPreview(vscode, preview, "midi.krn", readExample("greensleeves"));
  await vscode.runCommand("Kern: Export MIDI");
  const midi = await saveExport(vscode, "MIDI", "palette.mid");
  expect(midi).toContain("MTrk");
  await preview.locator("#export-midi").click();
  expect(await saveExport(vscode, "MIDI", "button.mid")).toBe(midi);
});

test("MEI is exported with undrawn accidentals and escaped text", async ({ vscode, preview }) => {
  const references = `!!!OTL: A < ${MARKUP}\n!!!COM: ${MARKUP.replaceAll("<", "&#60;")}\n`;
  const text = `${references}${createTune("*k[f#] *M2/4 =1 4f# 4g ==")}!!!YEC: Copyright 2027\n`;
  await openPreview(vscode, preview, "mei.krn", text);
  await vscode.runCommand("Kern: Export MEI");
  const mei = await saveExport(vscode, "MEI", "palette.mei");
  expect(await parseRootName(preview, mei)).toBe("mei");
  expect(mei).toMatch(/<note accid.ges="s"[^>]* pname="f"/);
  expect(mei).not.toContain("<script");
  expect(mei).toContain("Copyright 2027");
  expect(mei).toContain("A &lt; &lt;/rend");
  await preview.locator("#export-mei").click();
  expect(await saveExport(vscode, "MEI", "button.mei")).toContain("<mei ");
});

test("SVG is exported with the visible layers, in black whatever the theme", async ({ vscode, preview }) => {
  await openPreview(vscode, preview, "figure.krn", SCORE_WITH_MARKUP);
  await toggleTheme(vscode, preview, "dark");
  await preview.getByLabel("Repeats").uncheck();
  await preview.locator("#export-svg").click();
  const svg = await saveExport(vscode, "SVG", "figure.svg");
  await preview.getByLabel("Repeats").check();
  await toggleTheme(vscode, preview, "light");
  expect(await parseRootName(preview, svg)).toBe("svg");
  expect(svg).toMatch(/^<\?xml[^>]*>\n<svg [^>]*width="[\d.]+mm"[^>]* fill="rgb\(0, 0, 0\)"/);
  expect(svg).toMatch(/Greensleeves &lt; &lt;\/rend[^]*phrase-bracket[^]*8\+ bits/);
  expect(svg).toMatch(/<g [^>]*data-band="[1-4]"[^>]* fill="rgb\([1-9]/);
  expect(svg).not.toMatch(/overlay repeat|<script|var\(|href="[^#]|at-cursor/);
});

test("the SVG export of a selection has only its systems", async ({ vscode, preview }) => {
  await openPreview(vscode, preview, "passage.krn", createTune(`*M4/4 ${createBars(100)} ==`));
  await vscode.goToLine(254);
  await vscode.pressKeys("Shift+ArrowDown", "Shift+ArrowDown");
  await vscode.runCommand("Kern: Export SVG");
  const svg = await saveExport(vscode, "SVG", "passage.svg");
  expect(svg).toContain('id="note-L254F1"');
  expect(svg.match(/class="system"/g)).toHaveLength(1);
});
