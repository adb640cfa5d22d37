import type { DocumentSnapshot, LineRange } from "../../shared/previewApi.ts";
import type { Overlay } from "../../shared/protocol.ts";
import { host } from "../core/host.ts";

/** Lines requested before and after a page, to detect phrases that cross its boundaries. */
const CONTEXT_LINE_COUNT = 48;

/** Returns `undefined` if the document is no longer at `version`. */
export async function fetchOverlay(
  { firstLine, lastLine }: LineRange,
  { uri, version }: DocumentSnapshot,
): Promise<Overlay | undefined> {
  const overlay = await host.call(
    "getOverlay",
    uri,
    Math.max(1, firstLine - CONTEXT_LINE_COUNT),
    lastLine + CONTEXT_LINE_COUNT,
  );
  return overlay.version === version ? overlay : undefined;
}
