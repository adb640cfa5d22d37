/** Draws the structure diagram: a tree, the row of notes, and the surprisal curve. */

import type { NoteLocation, StructureNote, TreeNode } from "../../shared/protocol.ts";
import { createSvg, createTooltip, setExclusiveClass } from "../core/dom.ts";
import { formatSurprisal, getSurprisalBand } from "../core/surprisal.ts";
import { layoutTree, type TreePosition } from "./tree.ts";

const MARGIN = 48;
const LEVEL_HEIGHT = 48;
const CURVE_HEIGHT = 150;
const CHARACTER_WIDTH = 7.4;
const BITS_PER_GRIDLINE = 4;

export interface NoteColumn {
  element: Element;
  location: NoteLocation;
}

export function drawDiagram(
  notes: StructureNote[],
  nodes: TreeNode[],
  zoom: number,
  revealToken: (location: NoteLocation) => void,
) {
  const layoutNodes = layoutTree(nodes, notes.length);
  const columnWidth = Math.max(3, ...notes.map(({ text }) => Math.min(text.length, 8))) * CHARACTER_WIDTH + 4;
  const notesY = (Math.max(0, ...layoutNodes.map(({ level }) => level)) + 0.8) * LEVEL_HEIGHT;
  const toPixelX = (x: number) => MARGIN + (x + 0.5) * columnWidth;
  const toPixelY = ({ level }: TreePosition) => notesY - level * LEVEL_HEIGHT;
  const [width, height] = [toPixelX(notes.length), notesY + CURVE_HEIGHT + 48];
  const element = createSvg("svg", { viewBox: `0 0 ${width} ${height}`, width: width * zoom, height: height * zoom });

  const columns = notes.map(({ place: location, text, surprisal }, index): NoteColumn => {
    const column = createSvg(
      "g",
      { class: "note-column", "data-band": getSurprisalBand(surprisal) },
      createSvg("rect", {
        x: toPixelX(index - 0.5),
        y: notesY - 12,
        width: columnWidth,
        height: CURVE_HEIGHT + 48,
        rx: 3,
      }),
      createSvg("text", { x: toPixelX(index), y: notesY }, text),
      createTooltip(`${text} ${formatSurprisal(surprisal)}`),
    );
    column.onclick = () => revealToken(location);
    return { element: column, location };
  });

  const groups = layoutNodes.map((layoutNode) => {
    const { node, children, x } = layoutNode;
    const edges = children.map(
      (child) => `M${toPixelX(x)} ${toPixelY(layoutNode) + 8} L${toPixelX(child.x)} ${toPixelY(child) - 10}`,
    );
    const group = createSvg(
      "g",
      { class: "tree-node" },
      createSvg("path", { d: edges.join(" ") }),
      createSvg("text", { x: toPixelX(x), y: toPixelY(layoutNode) }, node.label),
      createTooltip(`${node.label}: ${node.detail}`),
    );
    const firstNote = notes[node.first];
    const hasSameLabel = (_: unknown, index: number) => layoutNodes[index]?.node.label === node.label;
    group.onpointerenter = () => setExclusiveClass(element, "same-label", groups.filter(hasSameLabel));
    group.onpointerleave = () => setExclusiveClass(element, "same-label", []);
    group.onclick = () => firstNote && revealToken(firstNote.place);
    return group;
  });

  element.append(
    ...columns.map((column) => column.element),
    ...groups,
    drawSurprisalCurve(notes, toPixelX, notesY + 24 + CURVE_HEIGHT),
  );
  return { element, columns };
}

function drawSurprisalCurve(notes: StructureNote[], toPixelX: (x: number) => number, baseline: number): SVGElement {
  const gridlineCount = Math.ceil(Math.max(8, ...notes.map(({ surprisal }) => surprisal)) / BITS_PER_GRIDLINE);
  const toPixelY = (bits: number) => baseline - (bits / (gridlineCount * BITS_PER_GRIDLINE)) * CURVE_HEIGHT;
  const grid = Array.from({ length: gridlineCount + 1 }, (_, line) => line * BITS_PER_GRIDLINE).flatMap((bits) => [
    createSvg("path", { class: "gridline", d: `M${MARGIN} ${toPixelY(bits)} H${toPixelX(notes.length - 0.5)}` }),
    createSvg("text", { x: MARGIN - 4, y: toPixelY(bits) }, `${bits} bits`),
  ]);
  const points = notes.map(({ surprisal }, index) => ({
    cx: toPixelX(index),
    cy: toPixelY(surprisal),
    "data-band": getSurprisalBand(surprisal),
  }));
  return createSvg(
    "g",
    { class: "surprisal-curve" },
    ...grid,
    createSvg("polyline", { points: points.map(({ cx, cy }) => `${cx},${cy}`).join(" ") }),
    ...points.map((point) => createSvg("circle", { ...point, r: 3 })),
  );
}
