import assert from "node:assert/strict";
import { test } from "node:test";
import { escapeLabel } from "../src/core/escapeLabel.ts";

test("escapeLabel escapes only link and icon syntax", () => {
  assert.equal(escapeLabel("[x](command:y) $(bug) $0 (4c)"), "[x]\u200b(command:y) $\u200b(bug) $0 (4c)");
});
