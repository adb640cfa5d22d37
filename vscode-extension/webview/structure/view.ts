/** The structure view: the transform or grammar tree of the voice at the cursor. */

import { coalesceCalls } from "../../shared/coalesce.ts";
import { getErrorMessage } from "../../shared/errors.ts";
import { findNearestNotes, formatNoteId } from "../../shared/noteLocation.ts";
import type { NoteLocation } from "../../shared/protocol.ts";
import { requireElement, scrollIntoViewIfNeeded, setExclusiveClass } from "../core/dom.ts";
import { host } from "../core/host.ts";
import { getZoomFactor } from "../renderer/verovioClient.ts";
import { drawDiagram, type NoteColumn } from "./diagram.ts";

export class StructureViewController {
  private readonly grammarRadio = requireElement("tree-grammar") as HTMLInputElement;
  private readonly caption = requireElement("structure-caption");
  private cursor: NoteLocation | undefined;
  private columns: NoteColumn[] = [];
  /** The version of the document that `columns` refer to. */
  private version: number | undefined;
  private renderKey = "";
  private isVisible = false;

  readonly scheduleRender = coalesceCalls(() => this.render());

  constructor(private readonly root: HTMLElement) {
    this.grammarRadio.onchange = requireElement("tree-transform").onchange = this.scheduleRender;
  }

  setVisible(isVisible: boolean): void {
    this.isVisible = isVisible;
    void this.scheduleRender();
  }

  setCursor(cursor: NoteLocation): void {
    this.cursor = cursor;
    void this.scheduleRender();
  }

  /** `locations` refer to the text at `version`. */
  highlightNotes(locations: NoteLocation[], version: number | undefined): void {
    if (!this.isVisible) return;
    const noteIds = version === this.version ? locations.map(formatNoteId) : [];
    this.highlightColumns(
      "playing",
      this.columns.filter(({ location }) => noteIds.includes(formatNoteId(location))),
    );
  }

  private async render(): Promise<void> {
    if (!this.isVisible || !this.cursor) return;
    try {
      const structure = await host.call("getStructure");
      const tree = this.grammarRadio.checked ? structure.grammar : structure.transform;
      const renderKey = JSON.stringify([structure.notes, tree, getZoomFactor()]);
      if (renderKey !== this.renderKey) {
        const diagram = drawDiagram(structure.notes, tree, getZoomFactor(), (location) =>
          host.notify("revealToken", location),
        );
        this.root.replaceChildren(diagram.element);
        [this.columns, this.renderKey] = [diagram.columns, renderKey];
      }
      this.version = structure.version;
      this.caption.textContent = tree.length > 0 ? structure.voice : `${structure.voice}: no structure found yet.`;
      this.highlightColumns("at-cursor", findNearestNotes(this.columns, this.cursor));
    } catch (error) {
      this.root.replaceChildren();
      [this.columns, this.renderKey] = [[], ""];
      this.caption.textContent = getErrorMessage(error);
    }
  }

  private highlightColumns(className: string, columns: NoteColumn[]): void {
    setExclusiveClass(
      this.root,
      className,
      columns.map(({ element }) => element),
    );
    scrollIntoViewIfNeeded(columns[0]?.element, this.root);
  }
}
