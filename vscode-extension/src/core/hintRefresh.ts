/**
 * VS Code ignores an inlay hint refresh while a hint request is pending, and then shows stale hints. It always
 * requests hints again when the set of providers changes, so the refresh registers and disposes an empty provider.
 */

import { languages } from "vscode";
import { InlayHintRefreshRequest, type LanguageClient, type StaticFeature } from "vscode-languageclient/node";
import { KERN_DOCUMENT_SELECTOR } from "./documents.ts";

export function createHintRefreshFeature(client: LanguageClient): StaticFeature {
  const refreshHints = (): void => {
    languages.registerInlayHintsProvider(KERN_DOCUMENT_SELECTOR, { provideInlayHints: () => [] }).dispose();
  };
  return {
    // Runs at every server start, and replaces the handler that the client library has just registered.
    initialize: () => void client.onRequest(InlayHintRefreshRequest.type, refreshHints),
    fillClientCapabilities: () => undefined,
    getState: () => ({ kind: "static" }),
    clear: () => undefined,
  };
}
