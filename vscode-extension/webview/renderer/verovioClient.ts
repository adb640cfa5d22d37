/** Starts the Verovio worker on demand and forwards calls to it. */

import { Channel, type Message } from "../../shared/channel.ts";
import { preferences } from "../core/host.ts";
import type { WorkerMethods } from "./workerApi.ts";

const PIXELS_PER_UNIT = 0.42;
const ZOOM_FACTOR_PER_STEP = 1.2;
/** Far above the render time of any valid page. */
const RENDER_TIMEOUT_MS = 30_000;
const WORKER_SCRIPT_URL = createWorkerScriptUrl();

export class VerovioClient {
  private readonly pendingCalls = new Set<{ method: keyof WorkerMethods }>();
  private connection: { worker: Worker; channel: Channel<WorkerMethods> } | undefined;

  async call<Name extends keyof WorkerMethods>(method: Name, ...args: Parameters<WorkerMethods[Name]>) {
    const scriptUrl = await WORKER_SCRIPT_URL;
    this.connection ??= this.startWorker(scriptUrl);
    const call = { method };
    this.pendingCalls.add(call);
    // Verovio does not terminate on some malformed input, which would block all later calls.
    const terminate = () => this.terminateWorker(new Error("Drawing took too long."));
    const timer = method === "renderPage" ? setTimeout(terminate, RENDER_TIMEOUT_MS) : undefined;
    return this.connection.channel.call(method, ...args).finally(() => {
      clearTimeout(timer);
      this.pendingCalls.delete(call);
    });
  }

  /** Verovio cannot be interrupted, so the only way to cancel a layout is to terminate its worker. */
  cancelLayout(): void {
    if ([...this.pendingCalls].some(({ method }) => method === "layOutPieces")) {
      this.terminateWorker(new Error("The layout was superseded."));
    }
  }

  /** The next call starts a new worker. */
  terminateWorker(reason: Error): void {
    this.connection?.worker.terminate();
    this.connection?.channel.rejectPendingCalls(reason);
    this.connection = undefined;
  }

  private startWorker(scriptUrl: string) {
    const worker = new Worker(scriptUrl, { type: "module" });
    const channel = new Channel<WorkerMethods>((message) => worker.postMessage(message));
    worker.onmessage = (event: MessageEvent<Message>) => channel.handleMessage(event.data);
    worker.onerror = () => this.terminateWorker(new Error("Verovio, which draws the notation, could not start."));
    return { worker, channel };
  }
}

export function getZoomFactor(): number {
  return ZOOM_FACTOR_PER_STEP ** preferences.zoom;
}

/**
 * Returns the page width that fills `element`, in Verovio units. It is rounded to a multiple of 100, so that a scroll
 * bar does not trigger a new layout.
 */
export function computePageWidth(element: HTMLElement): number {
  const units = element.offsetWidth / (PIXELS_PER_UNIT * getZoomFactor());
  return Math.max(500, Math.round(units / 100) * 100);
}

/** A webview's worker can load only blob URLs, so its three modules are fetched here. */
async function createWorkerScriptUrl(): Promise<string> {
  const createBlobUrl = (source: BlobPart) => URL.createObjectURL(new Blob([source], { type: "text/javascript" }));
  const fetchAsBlobUrl = async (file: string) =>
    createBlobUrl(await (await fetch(new URL(file, import.meta.url))).blob());
  const [moduleUrl, toolkitUrl, workerUrl] = await Promise.all([
    fetchAsBlobUrl("verovio/verovio-module-hum.mjs"),
    fetchAsBlobUrl("verovio/verovio.mjs"),
    fetchAsBlobUrl("worker.js"),
  ]);
  return createBlobUrl(`
    import createModule from "${moduleUrl}";
    import { VerovioToolkit } from "${toolkitUrl}";
    import { runWorker } from "${workerUrl}";
    runWorker(createModule, VerovioToolkit);`);
}
