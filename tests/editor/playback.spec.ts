import type { FrameLocator } from "@playwright/test";
import { createTune, expect, test } from "./support/fixtures";
import { openPreview } from "./support/preview";

interface ScheduledNote {
  pitch: number;
  /** On the clock of the audio context, so it is exact whatever the load. */
  start: number;
  gain: number;
}

/** Records the notes that the webview schedules from now on, and returns a function that reads them. */
async function recordNotes(preview: FrameLocator): Promise<() => Promise<ScheduledNote[]>> {
  const body = preview.locator("body");
  await body.evaluate(() => {
    const notes: ScheduledNote[] = [];
    let gain = 0;
    Object.assign(window, { scheduledNotes: notes });
    /* eslint-disable @typescript-eslint/unbound-method -- Both are called with their receivers. */
    const { linearRampToValueAtTime } = AudioParam.prototype;
    const { start } = AudioScheduledSourceNode.prototype;
    /* eslint-enable @typescript-eslint/unbound-method */
    AudioParam.prototype.linearRampToValueAtTime = function (value, time) {
      gain = value;
      return linearRampToValueAtTime.call(this, value, time);
    };
    OscillatorNode.prototype.start = function (time = 0) {
      notes.push({ pitch: Math.round(69 + 12 * Math.log2(this.frequency.value / 440)), start: time, gain });
      start.call(this, time);
    };
  });
  return () => body.evaluate(() => Reflect.get(window, "scheduledNotes") as ScheduledNote[]);
}

test("playback starts at the cursor and highlights each note", async ({ vscode, preview }) => {
  await vscode.openFile("play.krn", createTune("*M4/4 *MM60 =1 1c =2 1d =3 1e =4 1f =="));
  await vscode.runCommand("Kern: Open Preview to the Side");
  await vscode.goToLine(9);
  await expect(preview.locator("#notation .at-cursor")).toHaveId("note-L9F1");
  await preview.locator("#play").click();
  await expect(preview.locator("#notation .playing")).toHaveId("note-L9F1", { timeout: 7000 });
  await expect(preview.locator("#notation .playing")).toHaveId("note-L11F1");
  await preview.locator("#play").click();
  await expect(preview.locator("#notation .playing")).toHaveCount(0);
});

test("playback takes repeats, dynamics and the tempo control into account", async ({ vscode, preview }) => {
  const lines = [
    "**kern **dynam",
    "*M2/4 *",
    "*MM120 *",
    "=1 =1",
    "4c p",
    "4d .",
    "=2:|! =2:|!",
    "2e ff",
    "== ==",
    "*- *-",
  ];
  await openPreview(vscode, preview, "repeat.krn", lines.join("\n").replaceAll(" ", "\t"));
  const readNotes = await recordNotes(preview);
  await preview.getByLabel("Tempo").fill("200");
  await preview.locator("#play").click();
  await expect.poll(readNotes).toHaveLength(5);
  await expect(preview.locator("#play")).toHaveText("Play");
  await preview.getByLabel("Tempo").fill("100");
  await preview.getByLabel("Tempo").blur();
  const notes = await readNotes();
  expect(notes.map(({ pitch }) => pitch)).toEqual([60, 62, 60, 62, 64]);
  expect(notes.map(({ start }) => (start - (notes[0]?.start ?? 0)).toFixed(2))).toEqual([
    "0.00",
    "0.25",
    "0.50",
    "0.75",
    "1.00",
  ]);
  expect(notes[4]?.gain).toBeGreaterThan(2 * (notes[0]?.gain ?? Infinity));
});

test("a selection plays in a loop", async ({ vscode, preview }) => {
  await openPreview(vscode, preview, "loop.krn", createTune("*M4/4 *MM240 =1 4c 4d 4e 4f =="));
  const readNotes = await recordNotes(preview);
  await vscode.goToLine(6);
  await vscode.pressKeys("Shift+ArrowDown", "Shift+ArrowDown");
  await vscode.runCommand("Kern: Play Selection in a Loop");
  await expect
    .poll(async () => (await readNotes()).slice(0, 7).map(({ pitch }) => pitch))
    .toEqual([62, 64, 62, 64, 62, 64, 62]);
  await preview.getByLabel("Loop").uncheck();
  await expect(preview.locator("#play")).toHaveText("Play");
});

test("the highlight stays on the sounding note when lines are inserted above it", async ({ vscode, preview }) => {
  // The note sounds for four minutes, which exceeds the test's timeout.
  await openPreview(vscode, preview, "shift.krn", createTune("*M4/4 *MM1 =1 1c =2 1d =3 1e =="));
  await vscode.goToLine(7);
  await expect(preview.locator("#notation .at-cursor")).toHaveId("note-L7F1");
  await preview.locator("#play").click();
  await expect(preview.locator("#notation .playing")).toHaveId("note-L7F1");
  await vscode.pressKeys("Control+1");
  await vscode.replaceLine(5, "2c\n4g\n4a");
  await expect(preview.locator("#notation .note")).toHaveCount(5);
  await expect(preview.locator("#notation .playing")).toHaveId("note-L9F1");
  await vscode.replaceLine(9, "2f\n2f");
  await expect(preview.locator("#notation .note")).toHaveCount(6);
  await expect(preview.locator("#notation .playing")).toHaveCount(0);
  await preview.locator("#play").click();
});

test("Ctrl+K Space and Insert Variant work while the preview has the focus", async ({ vscode, preview }) => {
  await openPreview(
    vscode,
    preview,
    "focus.krn",
    createTune("*M4/4 *MM1 =1 4c 4d 4e 4f =2 4g 4e 4d 4f =3 4c 4d 4e 4d =4 1c =="),
  );
  const playButton = preview.locator("#play");
  await playButton.click();
  await expect(playButton).toHaveText("Stop");
  await expect(vscode.cursorStatus).toBeHidden();
  // The Space must not also click the focused button.
  await vscode.pressKeys("Control+k", "Space");
  await expect(playButton).toHaveText("Play");
  await vscode.pressKeys("Control+k", "Space");
  await expect(preview.locator("#notation .playing")).toHaveCount(1);
  await playButton.click();
  await vscode.runCommand("Kern: Insert Variant…");
  await vscode.pickItem("What should be varied", "The whole tune");
  await vscode.expectPrompt("Choose a variant");
  await expect(preview.locator("article .note").first()).toBeVisible();
  await vscode.pressKeys("Escape");
});
