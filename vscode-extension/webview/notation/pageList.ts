/** A virtualized list of pages: only those near the viewport are rendered. */

import { coalesceCalls } from "../../shared/coalesce.ts";
import { getErrorMessage } from "../../shared/errors.ts";
import { createLineMap } from "../../shared/lineMap.ts";
import { findNearestNotes } from "../../shared/noteLocation.ts";
import { mapOverlay } from "../../shared/overlay.ts";
import type { NoteDiagnostic } from "../../shared/previewApi.ts";
import type { NoteLocation } from "../../shared/protocol.ts";
import { createHtml, isInViewport, scrollIntoViewIfNeeded, setExclusiveClass } from "../core/dom.ts";
import { preferences } from "../core/host.ts";
import type { Snapshot } from "../core/snapshot.ts";
import type { RenderedNote } from "../renderer/svg.ts";
import { getStaffNumber } from "./geometry.ts";
import { fetchOverlay } from "./overlayData.ts";
import { findPageIndex, type PageSource } from "./pageSources.ts";
import { mapBreakLines, type MountedPage, type Rendering } from "./rendering.ts";
import { type LayerState, ScorePage } from "./scorePage.ts";
import { captureAnchor, getAnchorTop, mapAnchor } from "./scrollAnchor.ts";

/** The maximum time that replacing a page of the same text waits for its overlay, which prevents a flicker. */
const OVERLAY_TIMEOUT_MS = 200;

export class PageList {
  private readonly nearbyContainers = new Set<Element>();
  private readonly mountedPages = new Map<Element, MountedPage>();
  private readonly observer: IntersectionObserver;
  private readonly repeatGroups: number[] = [];
  private staffNumber = 1;
  private cursor: NoteLocation | undefined;
  private playingLocations: NoteLocation[] = [];
  /** The line to scroll to once its page is mounted. */
  private pendingRevealLine: number | undefined;
  private currentRendering: Rendering | undefined;

  private readonly scheduleRender = coalesceCalls(() => this.renderPendingPages());
  readonly refreshOverlays = coalesceCalls(() => this.fetchOverlays());

  constructor(private readonly root: HTMLElement) {
    const options = { root, rootMargin: "50% 0px" };
    this.observer = new IntersectionObserver(
      (entries) => entries.forEach((entry) => this.handleIntersection(entry)),
      options,
    );
  }

  get rendering(): Rendering | undefined {
    return this.currentRendering;
  }

  /**
   * Replaces the pages, and keeps the scroll position unless `cursor` is given and out of view. It keeps the current
   * pages if `isObsolete` becomes true, or if a page fails to render, in which case it throws.
   */
  async showRendering(rendering: Rendering, cursor?: NoteLocation, isObsolete = () => false): Promise<void> {
    const { sources, snapshot } = rendering;
    const pages = new Map<number, ScorePage>();
    // The user can scroll during each `await`, which changes the required pages.
    const findMissingIndex = () => {
      const anchor = cursor ? undefined : captureAnchor(this.root, this.mountedPages, this.currentRendering);
      const index = findPageIndex(sources, cursor?.line ?? (anchor ? mapAnchor(anchor, snapshot).line : 1));
      // After an edit, the neighbouring pages keep their old content until they are rendered.
      const offsets = cursor ? [0] : [0, 1, -1];
      return offsets.map((offset) => index + offset).find((index) => sources[index] && !pages.has(index));
    };
    for (let index; !isObsolete() && (index = findMissingIndex()) !== undefined;) {
      const page = await renderPage(sources[index] as PageSource);
      pages.set(index, page);
      if (!cursor)
        await Promise.race([
          loadOverlay(page, snapshot),
          new Promise((resolve) => setTimeout(resolve, OVERLAY_TIMEOUT_MS)),
        ]);
    }
    if (isObsolete()) return;
    this.preserveScrollPosition(() => {
      this.setRendering(rendering);
      for (const [index, page] of pages) this.mountPage(rendering, index, page);
      // Estimates the height of the pages that have never been rendered.
      const aspectRatio = [...pages.values()][0]?.element.style.aspectRatio ?? "";
      for (const container of this.root.querySelectorAll<HTMLElement>(".page"))
        container.style.aspectRatio ||= aspectRatio;
    });
    if (cursor) this.setCursor(cursor);
    else this.markNotes();
    void this.scheduleRender();
  }

  clear(): void {
    this.cursor = this.pendingRevealLine = undefined;
    this.playingLocations = [];
    this.repeatGroups.length = 0;
    this.staffNumber = 1;
    this.setRendering(undefined);
  }

  setCursor(cursor: NoteLocation): void {
    this.cursor = cursor;
    if (this.playingLocations.length === 0) this.pendingRevealLine = cursor.line;
    this.markNotes();
    void this.scheduleRender();
  }

  /** `locations` refer to the text of the current rendering. */
  highlightNotes(locations: NoteLocation[]): void {
    this.playingLocations = locations;
    this.pendingRevealLine = locations.at(-1)?.line;
    this.markNotes();
    void this.scheduleRender();
  }

  getLayerState(diagnostics: NoteDiagnostic[]): LayerState {
    return { visibility: preferences, staffNumber: this.staffNumber, diagnostics, repeatGroups: this.repeatGroups };
  }

  redrawLayers(): void {
    this.preserveScrollPosition(() => {
      for (const { rendering, page } of this.mountedPages.values())
        page?.draw(this.getLayerState(rendering.snapshot.diagnostics));
    });
  }

  /** Returns the snapshot that the page containing `element` was rendered from. */
  findSnapshot(element: Element): Snapshot | undefined {
    return this.mountedPages.get(element.closest(".page") ?? element)?.rendering.snapshot;
  }

  /** Marks the note at the cursor and the playing notes, and scrolls to them if that is pending. */
  private markNotes(): void {
    const playingElements = this.playingLocations.flatMap(
      (location) => this.findPageAtLine(location.line)?.findNote(location) ?? [],
    );
    const cursorNotes = this.findCursorNotes();
    const cursorElement = cursorNotes[0]?.element;
    setExclusiveClass(this.root, "playing", playingElements);
    setExclusiveClass(
      this.root,
      "at-cursor",
      cursorNotes.map(({ element }) => element),
    );
    if (cursorElement && getStaffNumber(cursorElement) !== this.staffNumber) {
      this.staffNumber = getStaffNumber(cursorElement);
      this.redrawLayers();
    }
    if (this.pendingRevealLine === undefined || !this.isCurrent(this.getContainerAtLine(this.pendingRevealLine)))
      return;
    this.pendingRevealLine = undefined;
    if (this.playingLocations.length === 0) scrollIntoViewIfNeeded(cursorElement, this.root);
    // A system can be taller than the viewport, so following each staff's notes would scroll back and forth.
    else if (!playingElements.some((element) => isInViewport(element, this.root)))
      scrollIntoViewIfNeeded(playingElements.at(-1), this.root);
  }

  private findCursorNotes(): RenderedNote[] {
    const { cursor } = this;
    if (!cursor) return [];
    const notes = this.findPageAtLine(cursor.line)?.notes ?? [];
    // A global comment or a blank line is in no spine, so the cursor stays on its staff.
    const isInSpine = /^(?!!!)./.test(this.currentRendering?.snapshot.lines[cursor.line - 1] ?? "");
    const staffNotes = isInSpine ? [] : notes.filter(({ element }) => getStaffNumber(element) === this.staffNumber);
    const nextStaffNote = staffNotes.find(({ location }) => location.line > cursor.line) ?? staffNotes.at(-1);
    return findNearestNotes(notes, nextStaffNote?.location ?? cursor);
  }

  private getContainerAtLine(line: number): Element | undefined {
    return this.root.children[findPageIndex(this.currentRendering?.sources ?? [], line)];
  }

  private isCurrent(container: Element | undefined): container is Element {
    return container !== undefined && this.mountedPages.get(container)?.rendering === this.currentRendering;
  }

  private findPageAtLine(line: number): ScorePage | undefined {
    const container = this.getContainerAtLine(line);
    return this.isCurrent(container) ? this.mountedPages.get(container)?.page : undefined;
  }

  /** Keeps the container, and thus the content and height, of each page that begins where it did before. */
  private setRendering(rendering: Rendering | undefined): void {
    const [previous, previousContainers] = [this.currentRendering, [...this.root.children]];
    const breakLines = previous && rendering ? mapBreakLines(previous, rendering.snapshot, rendering.width) : [];
    const containersByLine = new Map(breakLines.map((line, index) => [line, previousContainers[index]]));
    const containers = new Set(
      (rendering?.sources ?? []).map(
        ({ firstLine }) => containersByLine.get(firstLine) ?? createHtml("div", { class: "page" }),
      ),
    );
    for (const container of previousContainers.filter((container) => !containers.has(container))) {
      this.observer.unobserve(container);
      this.nearbyContainers.delete(container);
      this.mountedPages.delete(container);
      container.remove();
    }
    let nextElement = this.root.firstElementChild;
    for (const container of containers) {
      if (container === nextElement) nextElement = container.nextElementSibling;
      else this.observer.observe(this.root.insertBefore(container, nextElement));
    }
    this.currentRendering = rendering;
  }

  private handleIntersection({
    target: container,
    isIntersecting,
    boundingClientRect,
  }: IntersectionObserverEntry): void {
    if (isIntersecting && container.isConnected) {
      this.nearbyContainers.add(container);
      void this.scheduleRender();
    } else if (this.nearbyContainers.delete(container) && boundingClientRect.height > 0) {
      this.unmountPage(container);
    }
  }

  /** Selects the next container after each render, so that pages that have left the viewport are skipped. */
  private async renderPendingPages(): Promise<void> {
    for (let rendering; (rendering = this.currentRendering);) {
      const revealedContainer =
        this.pendingRevealLine === undefined ? [] : (this.getContainerAtLine(this.pendingRevealLine) ?? []);
      const visibleContainers = [...this.nearbyContainers].filter((container) => isInViewport(container, this.root));
      const container = [revealedContainer, visibleContainers, [...this.nearbyContainers]]
        .flat()
        .find((container): boolean => !this.isCurrent(container));
      if (!container) return;
      const index = [...this.root.children].indexOf(container);
      const page = await renderPage(rendering.sources[index] as PageSource).catch(getErrorMessage);
      if (rendering !== this.currentRendering) continue;
      const currentRendering = rendering;
      this.preserveScrollPosition(() => this.mountPage(currentRendering, index, page));
      this.markNotes();
    }
  }

  /** `page` is an error message if it failed to render. */
  private mountPage(rendering: Rendering, index: number, page: ScorePage | string): void {
    const container = this.root.children[index] as HTMLElement;
    container.style.aspectRatio = "auto";
    if (typeof page === "string") {
      container.replaceChildren(createHtml("p", {}, page));
      this.mountedPages.set(container, { rendering });
      return;
    }
    const previous = this.mountedPages.get(container);
    // The previous overlay stands in until the new one arrives.
    page.overlay ??=
      previous?.page?.overlay &&
      mapOverlay(previous.page.overlay, createLineMap(previous.rendering.snapshot.lines, rendering.snapshot.lines));
    container.replaceChildren(page.element);
    this.mountedPages.set(container, { rendering, page });
    page.draw(this.getLayerState(rendering.snapshot.diagnostics));
    void this.updateOverlay(rendering, page);
  }

  private unmountPage(container: Element): void {
    const { width, height } = container.getBoundingClientRect();
    (container as HTMLElement).style.aspectRatio = `${width} / ${height}`;
    container.replaceChildren();
    this.mountedPages.delete(container);
  }

  private async fetchOverlays(): Promise<void> {
    for (const { rendering, page } of [...this.mountedPages.values()]) {
      if (page && rendering === this.currentRendering) await this.updateOverlay(rendering, page);
    }
  }

  private async updateOverlay({ snapshot }: Rendering, page: ScorePage): Promise<void> {
    await loadOverlay(page, snapshot);
    if (page.svg.isConnected) this.preserveScrollPosition(() => page.draw(this.getLayerState(snapshot.diagnostics)));
  }

  private preserveScrollPosition(mutate: () => void): void {
    const { root } = this;
    const anchor = root.scrollTop > 0 ? captureAnchor(this.root, this.mountedPages, this.currentRendering) : undefined;
    const previousRendering = this.currentRendering;
    // The estimated height of a page can be too small, which would hide the end that the user has scrolled to.
    const isAtUnrenderedEnd =
      root.scrollTop + root.clientHeight >= root.scrollHeight - 1 &&
      !this.mountedPages.has(root.lastElementChild ?? root);
    mutate();
    if (!anchor || !this.currentRendering) return;
    if (isAtUnrenderedEnd) {
      root.scrollTo(0, root.scrollHeight);
      return;
    }
    const isValid =
      anchor.element.isConnected && (previousRendering === this.currentRendering || !anchor.element.matches(".page"));
    const location = mapAnchor(anchor, this.currentRendering.snapshot);
    const page = this.findPageAtLine(location.line);
    const element = isValid
      ? anchor.element
      : (page?.findNote(location) ??
        findNearestNotes(page?.notes ?? [], location)[0]?.element ??
        this.getContainerAtLine(location.line));
    if (element) root.scrollBy(0, getAnchorTop(element) - anchor.top);
  }
}

async function renderPage(source: PageSource): Promise<ScorePage> {
  return new ScorePage(await source.renderSvg(), source);
}

async function loadOverlay(page: ScorePage, snapshot: Snapshot): Promise<void> {
  const lines = page.getLineRange();
  // An edit cancels the request. The analysis of the next version then triggers another.
  page.overlay = (lines && (await fetchOverlay(lines, snapshot).catch(() => undefined))) ?? page.overlay;
}
