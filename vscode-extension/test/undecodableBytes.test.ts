import assert from "node:assert/strict";
import { test } from "node:test";
import { UndecodableBytes } from "../src/undecodableBytes.ts";

const toBytes = (text: string) => Buffer.from(text, "latin1");

/** Opens `original` as UTF-8, saves it as `edited`, and returns the restored file. Both have one byte per character. */
function saveAsUtf8(original: string, edited: string, undecodableBytes = new UndecodableBytes(), target = "a.krn") {
  undecodableBytes.recordContent("a.krn", toBytes(original), "utf8");
  const saved = Buffer.from(new TextDecoder().decode(toBytes(edited)));
  return undecodableBytes.restoreBytes(target, saved, "utf8").toString("latin1");
}

for (const [name, [original, edited]] of Object.entries<[string, string]>({
  "an edit to another line": ["4c\n!! Fr\xe8re\n", "4d\n!! Fr\xe8re\n"],
  "an edit to the same field": ["!! Fr\xe8re \xe0 l'\xe9t\xe9\n", "!! Mon fr\xe8re, \xe0 cet \xe9t\xe9\n"],
  "a deleted character": ["!! Fr\xe8re No\xebl\n", "!! Frere No\xebl\n"],
  "moved and copied lines": ["!! p\xe8re\n!! No\xebl\n", "!! No\xebl\n!! p\xe8re\n!! No\xebl\n"],
  "transposed notes beside identical fields": ["4c\t\xe0\n4d\t\xe8\n", "4d\t\xe0\n4e\t\xe8\n"],
  "the deletion of one of two identical fields": ["4c\t\xe0\n4d\t\xe8\n", "4d\t\xe8\n"],
  "changed line endings": ["!! \xe0\n!! \xe8\n", "!! \xe0\r\n!! \xe8\r\n"],
  "an edit beside valid UTF-8 and an encoded U+FFFD": ["a \xc5\x99 \xef\xbf\xbd \xe8", "b \xc5\x99 \xef\xbf\xbd \xe8"],
})) {
  test(`restoreBytes keeps the bytes after ${name}`, () => {
    assert.equal(saveAsUtf8(original, edited), edited);
  });
}

test("restoreBytes inverts TextDecoder on all four-byte combinations of boundary values", () => {
  const values = [0x41, 0x80, 0x8f, 0x90, 0xa0, 0xbd, 0xbf, 0xc1, 0xc2, 0xe0, 0xed, 0xef, 0xf0, 0xf1, 0xf4, 0xf5];
  const pairs = values.flatMap((first) => values.map((second) => String.fromCharCode(first, second)));
  for (const prefix of pairs) {
    const original = pairs.map((suffix, index) => `${index} ${prefix}${suffix}\n`).join("");
    assert.equal(saveAsUtf8(original, original), original);
  }
});

test("restoreBytes uses an older snapshot for a line that was deleted, saved and restored by undo", () => {
  const undecodableBytes = new UndecodableBytes();
  const [original, shortened] = ["!! p\xe8re\n!! No\xebl\n", "!! No\xebl\n"];
  assert.equal(saveAsUtf8(original, shortened, undecodableBytes), shortened);
  assert.equal(saveAsUtf8(shortened, original, undecodableBytes), original);
});

test("restoreBytes prefers the newest snapshot", () => {
  const undecodableBytes = new UndecodableBytes();
  saveAsUtf8("!! caf\xe8\n", "!! caf\xe8\n", undecodableBytes);
  assert.equal(saveAsUtf8("!! caf\xe9\n", "!! caf\xe9\n4c\n", undecodableBytes), "!! caf\xe9\n4c\n");
});

test("recordContent ignores content that was read after the lossy save", () => {
  const undecodableBytes = new UndecodableBytes();
  undecodableBytes.recordContent("a.krn", toBytes("!! caf\xe9\n"), "utf8");
  assert.equal(saveAsUtf8("!! caf\xef\xbf\xbds\n", "!! caf\xe9s\n", undecodableBytes), "!! caf\xe9s\n");
});

test("restoreBytes uses another file's bytes only for an identical field", () => {
  const restored = saveAsUtf8("!! p\xe8re\n", "!! p\xe8re\n!! No\xebl\n", new UndecodableBytes(), "b.krn");
  assert.equal(restored, "!! p\xe8re\n!! No\xef\xbf\xbdl\n");
});

test("restoreBytes keeps the five bytes that Windows-1252 leaves undefined", () => {
  const undecodableBytes = new UndecodableBytes();
  const original = toBytes("!! \xe8 \x81 \x8d \x8f \x90 \x9d\n");
  undecodableBytes.recordContent("a.krn", original, "windows1252");
  assert.deepEqual(
    undecodableBytes.restoreBytes("a.krn", toBytes("!! \xe8 \x9d \x9d \x9d \x9d \x9d\n"), "windows1252"),
    original,
  );
});
