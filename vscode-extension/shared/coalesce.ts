/** Wraps `task` so that its runs never overlap. All calls made during one run share a single subsequent run. */
export function coalesceCalls(task: () => Promise<void>): () => Promise<void> {
  let currentRun = Promise.resolve();
  let queuedRun: Promise<void> | undefined;
  const startRun = () => {
    queuedRun = undefined;
    return (currentRun = task());
  };
  return () => (queuedRun ??= currentRun.then(startRun, startRun));
}
