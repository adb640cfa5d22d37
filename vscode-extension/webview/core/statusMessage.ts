import { requireElement } from "./dom.ts";

/** Shows `text` in the footer. An empty string hides the footer. */
export function showStatusMessage(text: string): void {
  requireElement("status-message").textContent = text;
}
