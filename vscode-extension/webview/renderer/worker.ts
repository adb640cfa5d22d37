/** Runs Verovio off the webview's main thread. */

import type { VerovioModule } from "verovio";
import type { VerovioToolkit } from "verovio/esm";
import { Channel, type Message } from "../../shared/channel.ts";
import { createWorkerMethods } from "./workerMethods.ts";

export function runWorker(createModule: () => Promise<VerovioModule>, Toolkit: typeof VerovioToolkit): void {
  const channel = createModule().then(
    (module) =>
      new Channel(
        (message) => postMessage(message),
        createWorkerMethods(() => new Toolkit(module)),
      ),
  );
  channel.catch(reportError);
  onmessage = async (event: MessageEvent<Message>) => (await channel).handleMessage(event.data);
}
