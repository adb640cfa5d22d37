import assert from "node:assert/strict";
import { test } from "node:test";
import { parseLogLine } from "../src/core/serverLog.ts";

test("parseLogLine maps the server's levels, and treats other output as an error", () => {
  const lines = ["DEBUG task started", " INFO started", " WARN failed", "ERROR panic", "stack overflow"];
  assert.deepEqual(lines.map(parseLogLine), [
    { level: "info", message: "task started" },
    { level: "info", message: "started" },
    { level: "warn", message: "failed" },
    { level: "error", message: "panic" },
    { level: "error", message: "stack overflow" },
  ]);
});
