/** One page of notation. It stacks Verovio's systems itself, so that the layers have room outside them. */

import { formatLocation } from "../../shared/noteLocation.ts";
import { listOverlayNotes } from "../../shared/overlay.ts";
import type { LineRange, NoteDiagnostic, Preferences } from "../../shared/previewApi.ts";
import type { NoteLocation, Overlay } from "../../shared/protocol.ts";
import { createHtml, createSvg } from "../core/dom.ts";
import { formatSurprisal, getSurprisalBand } from "../core/surprisal.ts";
import { getRenderedNotes, parseSvgPages, type RenderedNote } from "../renderer/svg.ts";
import {
  buildVoiceLayers,
  computeLaneHeight,
  type LaneOptions,
  type VoiceElements,
  type VoiceLayers,
} from "./analysisLayers.ts";
import { buildDiagnosticMarks } from "./diagnosticLayer.ts";
import { type Box, getStaffNumber, measureBox, STAFF_SPACE } from "./geometry.ts";
import type { PageSource } from "./pageSources.ts";

/** Above and below each system and its lanes. */
const SYSTEM_MARGIN = 1.2 * STAFF_SPACE;

export interface LayerState {
  visibility: Pick<Preferences, "phrases" | "repeats" | "surprisal" | "diagnostics" | "allVoices">;
  /** The staff of the voice at the cursor. */
  staffNumber: number;
  diagnostics: NoteDiagnostic[];
  repeatGroups: number[];
}

export const NO_LAYERS: LayerState = {
  visibility: { phrases: false, repeats: false, surprisal: false, diagnostics: false, allVoices: false },
  staffNumber: 1,
  diagnostics: [],
  repeatGroups: [],
};

/** A system or the title, with the bounding box of its notation. */
interface Block {
  element: SVGGraphicsElement;
  box: Box;
}

export class ScorePage {
  /** Contains `svg` and has the height of its content. */
  readonly element: HTMLElement;
  readonly svg: SVGSVGElement;
  readonly notes: RenderedNote[];
  private readonly notesByLocation: Map<string, SVGGraphicsElement>;
  overlay: Overlay | undefined;

  constructor(
    svgPages: string[],
    private readonly source: Pick<PageSource, "staffCount" | "isPieceEnd">,
    /** If given, only the systems with a note on these lines are kept. */
    lines?: LineRange | null,
  ) {
    this.svg = parseSvgPages(svgPages);
    // Resizing `svg` would lay out all of its content again, so the content overflows a fixed height.
    this.svg.setAttribute("viewBox", `0 0 ${this.svg.viewBox.baseVal.width} ${STAFF_SPACE}`);
    this.element = createHtml("div", {}, this.svg);
    if (lines) removeBlocksOutside(this.svg, lines);
    this.notes = getRenderedNotes(this.svg);
    this.notesByLocation = new Map(this.notes.map(({ element, location }) => [formatLocation(location), element]));
  }

  findNote(location: NoteLocation): SVGGraphicsElement | undefined {
    return this.notesByLocation.get(formatLocation(location));
  }

  /** Returns `undefined` if the page has no notes. */
  getLineRange(): LineRange | undefined {
    const lines = this.notes.map(({ location }) => location.line).sort((left, right) => left - right);
    const [firstLine, lastLine] = [lines[0], lines.at(-1)];
    return firstLine && lastLine ? { firstLine, lastLine } : undefined;
  }

  /** Redraws the layers and positions the systems. `svg` must be in the document, or it cannot be measured. */
  draw({ visibility, staffNumber, diagnostics, repeatGroups }: LayerState): void {
    for (const element of this.svg.querySelectorAll(".overlay")) element.remove();
    const { staffCount, isPieceEnd } = this.source;
    const showsAllVoices = visibility.allVoices && staffCount > 1;
    const laneOptions: LaneOptions = {
      hasPhrases: visibility.phrases,
      hasRepeats: visibility.repeats,
      hasVoiceName: staffCount > 2 && (visibility.phrases || visibility.repeats),
      repeatGroups,
    };
    const laneHeight = computeLaneHeight(laneOptions);
    const voices = (this.overlay?.voices ?? []).map((voice) => ({
      voice,
      elements: voice.notes.map(({ places }) => this.findNotes(places)),
    }));

    // All measurements precede all mutations, because interleaving them would force a reflow each time.
    const marks = buildDiagnosticMarks(this.svg, this.notesByLocation, visibility.diagnostics ? diagnostics : []);
    const blocks = this.measureBlocks().map((block) => {
      const [above, below]: [VoiceLayers[], VoiceLayers[]] = [[], []];
      const systemVoices = voices
        .map((entry) => ({ ...entry, staff: findStaffNumber(block.element, entry.elements) }))
        .filter(({ staff }) => staff > 0)
        .sort((left, right) => left.staff - right.staff);
      const atCursor = systemVoices.filter(({ staff }) => staff === Math.min(staffNumber, Math.max(1, staffCount)));
      // With the cursor in an accompaniment, the one lane serves the melody.
      const melody = [...atCursor, ...systemVoices].find(({ voice }) => visibility.phrases && voice.phrases.length > 0);
      const shownVoices = showsAllVoices ? systemVoices : melody ? [melody] : atCursor;
      for (const [index, { voice, elements, staff }] of shownVoices.entries()) {
        const isBelow = staff > Math.ceil(staffCount / 2);
        const position = { direction: isBelow ? 1 : -1, isFirst: index === 0 } as const;
        (isBelow ? below : above).push(buildVoiceLayers(block.element, voice, elements, position, laneOptions));
      }
      return { ...block, above: above.reverse(), below };
    });

    let y = 0;
    for (const { element, box, above, below } of blocks) {
      // With one voice, each gap between systems has room for one lane, which serves the system on either side. The
      // notation therefore does not move when the overlay arrives or the cursor changes staff.
      const reservedLaneCount = showsAllVoices || !element.matches(".system") ? 0 : 1;
      y += SYSTEM_MARGIN + Math.max(reservedLaneCount, above.length) * laneHeight;
      element.setAttribute("transform", `translate(0 ${Math.round(y - box.top)})`);
      y += box.bottom - box.top + SYSTEM_MARGIN + Math.max(0, below.length - reservedLaneCount) * laneHeight;
      const attachLayers = ({ lane, shading }: VoiceLayers, laneY: number) => {
        lane.setAttribute("transform", `translate(0 ${Math.round(laneY)})`);
        element.prepend(...shading);
        element.append(lane);
      };
      above.forEach((layers, index) => attachLayers(layers, box.top - index * laneHeight));
      below.forEach((layers, index) => attachLayers(layers, box.bottom + index * laneHeight));
    }
    if (isPieceEnd && staffCount > 1 && !showsAllVoices) y += laneHeight;
    this.element.style.aspectRatio = `${this.svg.viewBox.baseVal.width} / ${Math.ceil(y)}`;

    const tooltipLines = new Map(marks.map(({ target, messages }) => [target, [...messages]]));
    for (const { target, shape } of marks)
      target.closest(".system")?.querySelector(":scope > :not(.overlay)")?.before(shape);
    for (const { element } of this.notes) delete element.dataset.band;
    for (const { places, surprisal } of visibility.surprisal && this.overlay ? listOverlayNotes(this.overlay) : []) {
      for (const element of this.findNotes(places)) {
        element.dataset.band = String(getSurprisalBand(surprisal));
        tooltipLines.set(element, [
          ...(tooltipLines.get(element) ?? []),
          `${formatSurprisal(surprisal)} (${this.overlay?.model ?? ""})`,
        ]);
      }
    }
    for (const [element, lines] of tooltipLines)
      element.append(createSvg("title", { class: "overlay" }, lines.join("\n")));
  }

  private findNotes(locations: NoteLocation[]): SVGGraphicsElement[] {
    return locations.flatMap((location) => this.findNote(location) ?? []);
  }

  private measureBlocks(): Block[] {
    return getBlockElements(this.svg).map((element) => ({ element, box: measureBox(element) }));
  }
}

function getBlockElements(svg: SVGSVGElement): SVGGraphicsElement[] {
  return [...svg.querySelectorAll<SVGGraphicsElement>(".page-margin > g")];
}

function removeBlocksOutside(svg: SVGSVGElement, { firstLine, lastLine }: LineRange): void {
  for (const block of getBlockElements(svg)) {
    if (!getRenderedNotes(block).some(({ location: { line } }) => firstLine <= line && line <= lastLine))
      block.remove();
  }
}

/** Returns 0 if the voice has no note in `system`. */
function findStaffNumber(system: Element, elements: VoiceElements): number {
  const note = elements.flat().find((element) => system.contains(element));
  return note ? getStaffNumber(note) : 0;
}
