import { createLineMap } from "../../shared/lineMap.ts";
import type { Snapshot } from "../core/snapshot.ts";
import type { PageSource } from "./pageSources.ts";
import type { ScorePage } from "./scorePage.ts";

/** One version of the score at one width. */
export interface Rendering {
  snapshot: Snapshot;
  width: number;
  sources: PageSource[];
}

/** The content of a container. After an edit it stays visible until the current rendering replaces it. */
export interface MountedPage {
  rendering: Rendering;
  /** `undefined` if the page failed to render. */
  page?: ScorePage;
}

/** Returns the line of `snapshot` at which each page of `rendering` begins, or none if `width` differs from its own. */
export function mapBreakLines(rendering: Rendering, snapshot: Snapshot, width: number): number[] {
  if (rendering.width !== width) return [];
  const mapLine = createLineMap(rendering.snapshot.lines, snapshot.lines);
  return rendering.sources.map(({ firstLine }) => mapLine(firstLine) ?? firstLine);
}
