import assert from "node:assert/strict";
import { test } from "node:test";
import { VerovioToolkit } from "verovio/esm";
import createModule from "verovio/wasm-hum";
import { createWorkerMethods } from "../webview/renderer/workerMethods.ts";

const verovio = await createModule();
const worker = createWorkerMethods(() => new VerovioToolkit(verovio));

/** Returns each note's step and accidental, with an undrawn accidental in parentheses. `+` joins the notes of a chord. */
function exportPitches(tokens: string): string {
  const text = `**kern ${tokens} == *-\n`.replaceAll(" ", "\n").replaceAll("+", " ");
  const mei = worker.renderMei({ firstLine: 1, isPieceStart: true, text, lineOffset: 0, addedLines: [] });
  const formatNote = ([note]: RegExpExecArray) => {
    const getAttribute = (name: string) => new RegExp(` ${name}="(\\w+)"`).exec(note)?.[1];
    return `${getAttribute("pname") ?? ""}${getAttribute("accid") ?? `(${getAttribute("accid\\.ges") ?? ""})`}`;
  };
  return [...mei.matchAll(/<note [^>]*\/>|<note [^]*?<\/note>/g)].map(formatNote).join(" ");
}

test("the MEI export keeps accidentals from the key signature and from earlier in the bar", () => {
  assert.equal(exportPitches("*k[f#] *M4/4 =1 4f# 4b- 4b- 4f =2 2c## 2c##"), "f(s) bf b(f) fn cx c(ss)");
});

test("the MEI export keeps undrawn accidentals in chords, in ties and when hidden", () => {
  assert.equal(exportPitches("*k[b-] *M2/4 =1 4B-+4d 4g#y =2 [2c# =3 2c#]"), "b(f) d(n) g(s) cs c(s)");
});

test("the MEI export keeps undrawn accidentals at the written pitch of a transposing instrument", () => {
  assert.equal(exportPitches("*ITrd1c2 *k[f#] *M4/4 =1 4f# 4b 4b- 4c"), "g(s) c(s) cn d(n)");
  assert.equal(exportPitches("*Trd1c2 *k[f#] *M2/4 =1 4f# 4b"), "f(s) b(n)");
});
