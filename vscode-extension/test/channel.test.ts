import assert from "node:assert/strict";
import { test } from "node:test";
import { setImmediate } from "node:timers/promises";
import { Channel } from "../shared/channel.ts";
import { coalesceCalls } from "../shared/coalesce.ts";

const methods = {
  double: (value: number) => 2 * value,
  reject: () => Promise.reject(new Error("No.")),
  neverResolve: () => new Promise(() => undefined),
};

test("Channel.call returns the result, the remote error or the rejectPendingCalls reason", async () => {
  const server: Channel<object> = new Channel((message) => client.handleMessage(message), methods);
  const client: Channel<typeof methods> = new Channel((message) => server.handleMessage(message));
  assert.equal(await client.call("double", 4), 8);
  await assert.rejects(client.call("reject"), /No\./);
  const pendingCall = client.call("neverResolve");
  client.rejectPendingCalls(new Error("Closed."));
  await assert.rejects(pendingCall, /Closed\./);
});

test("coalesceCalls merges the calls made during a run, even if the run throws", async () => {
  let runCount = 0;
  const runTask = coalesceCalls(async () => {
    const isFirstRun = ++runCount === 1;
    await setImmediate();
    if (isFirstRun) throw new Error("Failed.");
  });
  const rejection = assert.rejects(runTask());
  await Promise.resolve();
  await Promise.all([rejection, runTask(), runTask(), runTask()]);
  assert.equal(runCount, 2);
});
