import assert from "node:assert/strict";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { after, test } from "node:test";
import { findServer } from "../src/core/findServer.ts";

const emptyDirectory = mkdtempSync(path.join(tmpdir(), "kern-locate-"));
after(() => rmSync(emptyDirectory, { recursive: true }));

test("findServer reports a failure for each candidate", async () => {
  const { executable, failures } = await findServer(process.execPath, emptyDirectory, emptyDirectory);
  assert.equal(executable, undefined);
  assert.match(failures.join("\n"), /^The setting .* is some other program\.\nThe bundled .* not exist\.\nThere is no/);
});

test("findServer rejects a relative path", async () => {
  const { failures } = await findServer(path.join(".", "bin", "kern-lsp"), emptyDirectory, "");
  assert.match(failures[0] ?? "", /is not a full path/);
});
