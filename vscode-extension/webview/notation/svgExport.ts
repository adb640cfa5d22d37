/** Builds a self-contained SVG file of the notation and its visible layers, in colours for white paper. */

import type { DocumentSnapshot, LineRange } from "../../shared/previewApi.ts";
import type { Page } from "../../shared/protocol.ts";
import { createHtml, createSvg } from "../core/dom.ts";
import { getBandLabels } from "../core/surprisal.ts";
import { formatFontRules } from "../renderer/svg.ts";
import { FONT_FAMILY } from "./analysisLayers.ts";
import { fetchOverlay } from "./overlayData.ts";
import { STAFF_SPACE } from "./geometry.ts";
import { countStaves } from "./pageSources.ts";
import { type LayerState, ScorePage } from "./scorePage.ts";

const USER_UNITS_PER_MILLIMETRE = 100;
const MARGIN = 2 * STAFF_SPACE;
const LEGEND_FONT_SIZE = 250;
/** The stylesheet's properties that become presentation attributes, which every SVG reader supports. */
const INLINED_PROPERTIES = ["fill", "fill-opacity", "stroke", "font-style", "font-weight"];

/** With `lines`, the file has only the systems that contain them. `piece` is from `snapshot`. */
export async function renderSvgFile(
  svgPages: string[],
  piece: Page,
  lines: LineRange | null,
  snapshot: DocumentSnapshot,
  layers: LayerState,
): Promise<string> {
  const page = new ScorePage(svgPages, { staffCount: countStaves(piece), isPieceEnd: true }, lines);
  const lineRange = page.getLineRange();
  if (!lineRange) throw new Error("The selection has no notes to export.");
  const { phrases, repeats, surprisal } = layers.visibility;
  if (phrases || repeats || surprisal) {
    page.overlay = await fetchOverlay(lineRange, snapshot);
    if (!page.overlay) throw new Error("The text has changed in the meantime, so nothing was exported. Try again.");
  }
  const { svg } = page;
  const container = document.body.appendChild(createHtml("div", { class: "rendered-score print-layout" }, svg));
  try {
    page.draw(layers);
    if (surprisal) svg.append(createLegend(svg.getBBox()));
    cropToContent(svg);
    inlineStyles(svg);
  } finally {
    container.remove();
  }
  const fontRules = formatFontRules(svg);
  if (fontRules) svg.prepend(createSvg("style", {}, fontRules));
  return `<?xml version="1.0" encoding="UTF-8"?>\n${new XMLSerializer().serializeToString(svg)}\n`;
}

function createLegend(contentBox: DOMRect): SVGElement {
  const y = contentBox.y + contentBox.height + 3 * STAFF_SPACE;
  const entries = getBandLabels().map((label, band) =>
    createSvg("tspan", { "data-band": band, dx: STAFF_SPACE }, `● ${label}`),
  );
  const attributes = { class: "legend", x: contentBox.x, y, "font-family": FONT_FAMILY, "font-size": LEGEND_FONT_SIZE };
  return createSvg("text", attributes, "Surprisal", ...entries);
}

function cropToContent(svg: SVGSVGElement): void {
  const box = svg.getBBox();
  const [width, height] = [Math.ceil(box.width + 2 * MARGIN), Math.ceil(box.height + 2 * MARGIN)];
  svg.setAttribute("viewBox", `${Math.floor(box.x - MARGIN)} ${Math.floor(box.y - MARGIN)} ${width} ${height}`);
  svg.setAttribute("width", `${width / USER_UNITS_PER_MILLIMETRE}mm`);
  svg.setAttribute("height", `${height / USER_UNITS_PER_MILLIMETRE}mm`);
}

/** Sets an attribute wherever a computed value differs from the inherited one. Glyphs inherit from their `use`. */
function inlineStyles(svg: SVGSVGElement): void {
  const attributes: [Element, string, string][] = [];
  const visitElement = (element: Element, inheritedValues: string[]) => {
    const style = getComputedStyle(element);
    const values = INLINED_PROPERTIES.map((property) => style.getPropertyValue(property));
    INLINED_PROPERTIES.forEach((property, index) => {
      const value = values[index] ?? "";
      if (value !== inheritedValues[index] || element.hasAttribute(property))
        attributes.push([element, property, value]);
    });
    for (const child of element.children) if (child.localName !== "defs") visitElement(child, values);
  };
  visitElement(svg, []);
  for (const [element, property, value] of attributes) element.setAttribute(property, value);
}
