/** The notation view. It keeps the last error-free rendering while the document has errors. */

import { coalesceCalls } from "../../shared/coalesce.ts";
import { getErrorMessage } from "../../shared/errors.ts";
import { createLineMap, mapLocations } from "../../shared/lineMap.ts";
import { parseNoteId } from "../../shared/noteLocation.ts";
import type { EditorSelection, NotationFormat } from "../../shared/previewApi.ts";
import type { NoteLocation, PagesParams } from "../../shared/protocol.ts";
import { host } from "../core/host.ts";
import { formatFirstError, isPresumedValid, type Snapshot } from "../core/snapshot.ts";
import { showStatusMessage } from "../core/statusMessage.ts";
import { computePageWidth, VerovioClient } from "../renderer/verovioClient.ts";
import { PageList } from "./pageList.ts";
import { createExcerptSources, createSettledSources, findPageIndex } from "./pageSources.ts";
import { mapBreakLines, type Rendering } from "./rendering.ts";
import { renderSvgFile } from "./svgExport.ts";

/** The pause in typing after which the whole piece is laid out. */
const LAYOUT_DELAY_MS = 400;

export class NotationViewController {
  private readonly pageList: PageList;
  private readonly services;
  private snapshot: Snapshot | undefined;
  /** The last displayed snapshot that had no errors when a newer one arrived. */
  private lastValidSnapshot: Snapshot | undefined;
  private selection: EditorSelection = { cursor: { line: 1, field: 1, member: 0 }, lines: null };
  /** The playing notes, as locations in `snapshot`. */
  private playingLocations: NoteLocation[] = [];
  private layoutTimer: number | undefined;
  private isVisible = true;

  readonly scheduleRender = coalesceCalls(() => this.render());

  constructor(
    private readonly root: HTMLElement,
    excerptRenderer: VerovioClient,
  ) {
    const getPages = (params: PagesParams) => host.call("getPages", params);
    this.services = { getPages, excerptRenderer, layoutRenderer: new VerovioClient() };
    this.pageList = new PageList(root);
    new ResizeObserver(() => void this.scheduleRender()).observe(root);
    root.onclick = (event) => {
      const element = (event.target as Element).closest(".note, .rest, .mRest");
      if (element) this.revealNote(element);
    };
  }

  setSnapshot(snapshot: Snapshot, selection: EditorSelection): void {
    const displayedSnapshot = this.pageList.rendering?.snapshot;
    if (displayedSnapshot && isPresumedValid(displayedSnapshot, this.lastValidSnapshot)) {
      this.lastValidSnapshot = displayedSnapshot;
    }
    if (this.lastValidSnapshot?.uri !== snapshot.uri) this.lastValidSnapshot = undefined;
    [this.snapshot, this.selection] = [snapshot, selection];
    void this.scheduleRender();
  }

  setSelection(selection: EditorSelection): void {
    this.selection = selection;
    if (this.pageList.rendering?.snapshot === this.snapshot) this.pageList.setCursor(selection.cursor);
  }

  setVisible(isVisible: boolean): void {
    this.isVisible = isVisible;
    void this.scheduleRender();
  }

  refreshAnalysis(): void {
    // The pages of a newer snapshot fetch their overlays when they are mounted.
    if (this.pageList.rendering?.snapshot === this.snapshot) void this.pageList.refreshOverlays();
    void this.scheduleRender();
  }

  redrawLayers(): void {
    this.pageList.redrawLayers();
  }

  /** `locations` refer to the current snapshot, which can be newer than the picture. */
  highlightNotes(locations: NoteLocation[]): void {
    this.playingLocations = locations;
    const [snapshot, rendering] = [this.snapshot, this.pageList.rendering];
    if (!snapshot || !rendering) return;
    this.pageList.highlightNotes(
      snapshot === rendering.snapshot
        ? locations
        : mapLocations(locations, createLineMap(snapshot.lines, rendering.snapshot.lines)),
    );
  }

  /** Exports the piece at the cursor. */
  async renderExport(format: NotationFormat, exportRenderer: VerovioClient): Promise<string> {
    const { snapshot, selection } = this;
    const layers = this.pageList.getLayerState(snapshot?.diagnostics ?? []);
    const pieces = await host.call("getPages", { text: snapshot?.text ?? "" });
    const piece = pieces[findPageIndex(pieces, selection.lines?.firstLine ?? selection.cursor.line)];
    if (!snapshot || !piece) throw new Error("There are no notes to export yet.");
    if (format === "mei") return exportRenderer.call("renderMei", piece);
    const svgPages = await exportRenderer.call("renderForExport", piece);
    return renderSvgFile(svgPages, piece, selection.lines, snapshot, layers);
  }

  private revealNote(element: Element): void {
    const [location, pageSnapshot] = [parseNoteId(element.id), this.pageList.findSnapshot(element)];
    if (!location || !pageSnapshot || !this.snapshot) return;
    const [currentLocation] = mapLocations([location], createLineMap(pageSnapshot.lines, this.snapshot.lines));
    if (currentLocation) host.notify("revealToken", currentLocation);
    else showStatusMessage("The picture is older than the text, so this note cannot be found there.");
  }

  /** Returns the snapshot that should be displayed. */
  private selectSnapshot(): Snapshot | undefined {
    const { snapshot, lastValidSnapshot } = this;
    return snapshot && formatFirstError(snapshot) ? (lastValidSnapshot ?? snapshot) : snapshot;
  }

  private async render(): Promise<void> {
    const [latestSnapshot, snapshot] = [this.snapshot, this.selectSnapshot()];
    if (!latestSnapshot || !snapshot || !this.isVisible || this.root.offsetWidth === 0) return;
    if (this.pageList.rendering?.snapshot.uri !== snapshot.uri) {
      this.pageList.clear();
      showStatusMessage("Drawing…");
    }
    const width = computePageWidth(this.root);
    let renderError;
    try {
      const { rendering } = this.pageList;
      if (rendering?.snapshot !== snapshot || rendering.width !== width) await this.showExcerpts(snapshot, width);
    } catch (error) {
      renderError = getErrorMessage(error);
    }
    this.showErrors(latestSnapshot, renderError);
  }

  private showErrors(latestSnapshot: Snapshot, renderError: string | undefined): void {
    if (!this.isVisible) return;
    const displayedSnapshot = this.pageList.rendering?.snapshot;
    const messages = [renderError, formatFirstError(latestSnapshot)].filter((message) => message !== undefined);
    if (messages.length > 0 && displayedSnapshot && displayedSnapshot !== latestSnapshot)
      messages.unshift("Showing the last good picture.");
    showStatusMessage(messages.join(" "));
  }

  private async showExcerpts(snapshot: Snapshot, width: number): Promise<void> {
    const previous = this.pageList.rendering;
    const sources = await createExcerptSources(
      this.services,
      snapshot.text,
      width,
      previous && mapBreakLines(previous, snapshot, width),
    );
    const rendering = { snapshot, width, sources };
    // Only a new text moves the view to the cursor. A new width keeps the position.
    const isNewText = snapshot !== previous?.snapshot && snapshot === this.snapshot;
    const { selection } = this;
    await this.pageList.showRendering(rendering, isNewText ? selection.cursor : undefined, () =>
      this.hasNewError(snapshot),
    );
    if (this.pageList.rendering !== rendering) return;
    if (selection !== this.selection) this.setSelection(this.selection);
    if (this.playingLocations.length > 0) this.highlightNotes(this.playingLocations);
    this.root.ariaBusy = "true";
    this.root.dataset.uri = snapshot.uri;
    clearTimeout(this.layoutTimer);
    this.layoutTimer = window.setTimeout(() => void this.showWholeLayout(rendering), previous ? LAYOUT_DELAY_MS : 0);
  }

  /** Whether an error has been reported for `snapshot` while it was rendered, and there is a valid one to keep. */
  private hasNewError(snapshot: Snapshot): boolean {
    return (
      this.lastValidSnapshot !== undefined &&
      snapshot !== this.lastValidSnapshot &&
      formatFirstError(snapshot) !== undefined
    );
  }

  private async showWholeLayout(excerpts: Rendering): Promise<void> {
    const { snapshot, width } = excerpts;
    const isObsolete = () => this.pageList.rendering !== excerpts;
    if (isObsolete()) return;
    this.services.layoutRenderer.cancelLayout();
    try {
      const sources = await createSettledSources(
        this.services,
        snapshot.text,
        width,
        excerpts.sources,
        this.selection.cursor.line,
        isObsolete,
      );
      const rendering = sources === excerpts.sources ? excerpts : { snapshot, width, sources };
      if (rendering !== excerpts) await this.pageList.showRendering(rendering, undefined, isObsolete);
      if (this.pageList.rendering === rendering) this.root.ariaBusy = "false";
    } catch (error) {
      if (isObsolete()) return;
      this.root.ariaBusy = "false";
      showStatusMessage(`The piece is drawn in separate pages, because its layout failed. ${getErrorMessage(error)}`);
    }
  }
}
