/** The webview's channel to the extension host, and the state that outlives the webview. */

import { Channel, type Message } from "../../shared/channel.ts";
import type { HostMethods, Preferences, WebviewMethods } from "../../shared/previewApi.ts";

declare function acquireVsCodeApi(): {
  postMessage(message: Message): void;
  setState(state: { uri: string }): void;
};

const vscodeApi = acquireVsCodeApi();
const handlers = {};

export const host = new Channel<HostMethods>((message) => vscodeApi.postMessage(message), handlers);
window.addEventListener("message", (event: MessageEvent<Message>) => void host.handleMessage(event.data));

export const preferences: Readonly<Preferences> = await host.call("getPreferences");

export function savePreferences(changes: Partial<Preferences>): void {
  host.notify("savePreferences", Object.assign(preferences, changes));
}

/** Saves the document that the panel shows when it is restored after a window reload. */
export function saveDocumentUri(uri: string): void {
  vscodeApi.setState({ uri });
}

export function registerWebviewMethods(methods: WebviewMethods): void {
  Object.assign(handlers, methods);
  host.notify("markReady");
}
