import { createLineMap, mapLocations } from "../../shared/lineMap.ts";
import type { NoteLocation } from "../../shared/protocol.ts";
import { isInViewport } from "../core/dom.ts";
import type { Snapshot } from "../core/snapshot.ts";
import type { MountedPage, Rendering } from "./rendering.ts";

/** A point of the score that keeps its position in the viewport while the pages change. */
export interface ScrollAnchor {
  /** A note, or the container of a page that is not rendered. */
  element: Element;
  location: NoteLocation;
  snapshot: Snapshot;
  top: number;
}

/** Prefers the note at the cursor, then the first visible note, then the first visible container of `root`. */
export function captureAnchor(
  root: Element,
  mountedPages: Map<Element, MountedPage>,
  rendering: Rendering | undefined,
): ScrollAnchor | undefined {
  const containers = [...root.children].filter((container) => isInViewport(container, root));
  const notes = containers.flatMap((container) => {
    const { page, rendering } = mountedPages.get(container) ?? {};
    return page && rendering ? page.notes.map((note) => ({ ...note, snapshot: rendering.snapshot })) : [];
  });
  const note =
    notes.find(({ element }) => element.classList.contains("at-cursor") && isInViewport(element, root)) ??
    notes.find(({ element }) => isInViewport(element, root));
  if (note) return { ...note, top: getAnchorTop(note.element) };
  const [element] = containers;
  if (!element || !rendering) return undefined;
  const line = rendering.sources[[...root.children].indexOf(element)]?.firstLine ?? 1;
  return { element, location: { line, field: 1, member: 0 }, snapshot: rendering.snapshot, top: getAnchorTop(element) };
}

/** Measures the staff of a note, which does not move when an edit changes the pitch. */
export function getAnchorTop(element: Element): number {
  return (element.closest(".staff")?.querySelector(":scope > path") ?? element).getBoundingClientRect().top;
}

export function mapAnchor({ location, snapshot }: ScrollAnchor, target: Snapshot): NoteLocation {
  return snapshot === target
    ? location
    : (mapLocations([location], createLineMap(snapshot.lines, target.lines))[0] ?? location);
}
