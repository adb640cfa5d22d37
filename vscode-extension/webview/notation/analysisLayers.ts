/**
 * Builds the form and repeat layers of one voice in one system. Brackets and text go in a lane, which is a horizontal
 * band outside the system's bounding box. Only translucent shading goes on the staff, behind the notes.
 */

import type { OverlayUnit, VoiceOverlay } from "../../shared/protocol.ts";
import { createSvg, createTooltip } from "../core/dom.ts";
import { type Box, measureNotehead, measureStaffLines, STAFF_SPACE, toRectAttributes, uniteBoxes } from "./geometry.ts";

const REPEAT_COLOUR_COUNT = 6;
const SHADING_MARGIN = 0.4 * STAFF_SPACE;
/** Between the system and its lane. */
const LANE_PADDING = 0.5 * STAFF_SPACE;
const LABEL_ROW_HEIGHT = 1.9 * STAFF_SPACE;
const PHRASE_ROW_HEIGHT = 2.6 * STAFF_SPACE;
const LABEL_FONT_SIZE = 250;
const PHRASE_FONT_SIZE = 320;
const SECTION_MARK_HEIGHT = 2.3 * STAFF_SPACE;
export const FONT_FAMILY = "Helvetica, Arial, sans-serif";
const textContext = new OffscreenCanvas(1, 1).getContext("2d");

export interface LaneOptions {
  hasPhrases: boolean;
  hasRepeats: boolean;
  hasVoiceName: boolean;
  /** Accumulates the repeat groups of all pages. The index of a group in it selects the colour. */
  repeatGroups: number[];
}

/** The elements of each note of a voice on a page. A tied note has several. */
export type VoiceElements = SVGGraphicsElement[][];

export interface VoiceLayers {
  /** Its origin is at the edge that faces the system. */
  lane: SVGGElement;
  shading: SVGElement[];
}

/** The part of a section, phrase or repeat that lies in one system. */
interface Segment {
  box: Box;
  staff: Element | null;
  isRangeStart: boolean;
  isRangeEnd: boolean;
}

export function computeLaneHeight({ hasPhrases, hasRepeats, hasVoiceName }: LaneOptions): number {
  if (!hasPhrases && !hasRepeats) return 0;
  return LANE_PADDING + (hasRepeats || hasVoiceName ? LABEL_ROW_HEIGHT : 0) + (hasPhrases ? PHRASE_ROW_HEIGHT : 0);
}

/**
 * `direction` is -1 for a lane above `system`, and 1 for a lane below it. Only the system's first lane names what
 * belongs to all voices. It does not modify the document.
 */
export function buildVoiceLayers(
  system: Element,
  voice: VoiceOverlay,
  elements: VoiceElements,
  { direction, isFirst }: { direction: -1 | 1; isFirst: boolean },
  options: LaneOptions,
): VoiceLayers {
  const lane = createSvg("g", { class: "overlay lane", "font-family": FONT_FAMILY, fill: "currentColor" });
  const shading: SVGElement[] = [];
  const labelY = toBaseline(direction * (LANE_PADDING + LABEL_ROW_HEIGHT / 2), LABEL_FONT_SIZE);
  const labelAttributes = { y: labelY, "font-size": LABEL_FONT_SIZE };
  /** The left edge of the unused part of the label row. The repeats are sorted by their first notes. */
  let freeLeft = -Infinity;
  if (options.hasVoiceName) {
    const x = measureStaffLines(system.querySelector(".staff"))?.left ?? 0;
    lane.append(createSvg("text", { ...labelAttributes, x, class: "voice-name" }, voice.name));
    freeLeft = x + measureTextWidth(voice.name, LABEL_FONT_SIZE) + STAFF_SPACE;
  }
  for (const repeat of options.hasRepeats ? voice.repeats : []) {
    const segment = findSegment(system, repeat, elements);
    if (!segment) continue;
    if (!options.repeatGroups.includes(repeat.group)) options.repeatGroups.push(repeat.group);
    const colour = { "data-colour": options.repeatGroups.indexOf(repeat.group) % REPEAT_COLOUR_COUNT };
    const { top, bottom } = measureStaffLines(segment.staff) ?? segment.box;
    const rect = toRectAttributes({ ...segment.box, top, bottom }, SHADING_MARGIN);
    const tooltip = createTooltip(repeat.label || "Repeated later");
    shading.push(createSvg("rect", { ...rect, ...colour, class: "overlay repeat" }, tooltip));
    const labelWidth = measureTextWidth(repeat.label, LABEL_FONT_SIZE);
    // A passage that begins at the end of a system keeps its label, which then begins earlier.
    const maxLeft = repeat.isPassage && !segment.isRangeEnd ? segment.box.right - labelWidth : Infinity;
    const x = Math.max(Math.min(segment.box.left, maxLeft), freeLeft);
    const labelRight = x + labelWidth;
    const hasLabel = segment.isRangeStart && repeat.label !== "" && (isFirst || !repeat.isPassage);
    if (hasLabel && labelRight <= segment.box.right + 2 * STAFF_SPACE) {
      lane.append(createSvg("text", { ...labelAttributes, ...colour, x, class: "repeat-label" }, repeat.label));
      freeLeft = labelRight + STAFF_SPACE;
    }
  }
  const bracketY = direction * (computeLaneHeight(options) - 0.2 * STAFF_SPACE);
  /** By the index of a section's first note, the width of its mark. */
  const markWidths = new Map<number, number>();
  for (const section of options.hasPhrases && isFirst ? voice.sections : []) {
    const segment = findSegment(system, section, elements);
    if (!segment?.isRangeStart) continue;
    const width = measureTextWidth(section.label, PHRASE_FONT_SIZE) + STAFF_SPACE;
    lane.append(createSectionMark(section.label, segment.box.left, width, bracketY, direction));
    markWidths.set(section.first, width);
  }
  for (const phrase of options.hasPhrases ? voice.phrases : []) {
    const segment = findSegment(system, phrase, elements);
    const indent = markWidths.get(phrase.first) ?? 0;
    if (segment) lane.append(createPhraseBracket(segment, phrase.label, indent, bracketY, direction));
  }
  return { lane, shading };
}

/** A boxed letter, like a rehearsal mark, between the bracket at `y` and the system. */
function createSectionMark(label: string, x: number, width: number, y: number, direction: -1 | 1): SVGElement {
  const centreY = y - (direction * SECTION_MARK_HEIGHT) / 2;
  const box = { x, y: centreY - SECTION_MARK_HEIGHT / 2, width, height: SECTION_MARK_HEIGHT };
  const position = { x: x + width / 2, y: toBaseline(centreY, PHRASE_FONT_SIZE), "text-anchor": "middle" };
  return createSvg(
    "g",
    { class: "section-mark" },
    createSvg("rect", { ...box, fill: "none", stroke: "currentColor", "stroke-width": 36 }),
    createSvg("text", { ...position, "font-size": PHRASE_FONT_SIZE, "font-weight": "bold" }, label),
  );
}

/** The hooks point to the system. The label is between them, `indent` further to the right. */
function createPhraseBracket(
  { box, isRangeStart, isRangeEnd }: Segment,
  label: string,
  indent: number,
  y: number,
  direction: -1 | 1,
): SVGElement {
  const hookLength = -direction * STAFF_SPACE;
  const labelWidth = isRangeStart ? indent + measureTextWidth(label, PHRASE_FONT_SIZE) + STAFF_SPACE : 0;
  const right = Math.max(box.right, box.left + labelWidth);
  const path = `M${box.left} ${y + (isRangeStart ? hookLength : 0)} V${y} H${right} v${isRangeEnd ? hookLength : 0}`;
  const group = createSvg(
    "g",
    { class: "phrase-bracket" },
    createSvg("path", { d: path, fill: "none", "stroke-width": 26 }),
  );
  if (isRangeStart) {
    const position = {
      x: box.left + indent + 0.4 * STAFF_SPACE,
      y: toBaseline(y - direction * 1.2 * STAFF_SPACE, PHRASE_FONT_SIZE),
    };
    group.append(createSvg("text", { ...position, "font-size": PHRASE_FONT_SIZE }, label));
  }
  return group;
}

function findSegment(
  system: Element,
  { first, last }: OverlayUnit,
  elements: VoiceElements,
): Segment | undefined {
  const notes = elements
    .slice(first, last + 1)
    .flat()
    .filter((note) => system.contains(note));
  const [firstNote, lastNote] = [notes[0], notes.at(-1)];
  if (!firstNote || !lastNote) return undefined;
  return {
    box: uniteBoxes([firstNote, lastNote].map(measureNotehead)),
    staff: firstNote.closest(".staff"),
    isRangeStart: firstNote === elements[first]?.[0],
    isRangeEnd: lastNote === elements[last]?.at(-1),
  };
}

/** Returns the baseline that centres capital letters on `centreY`. */
function toBaseline(centreY: number, fontSize: number): number {
  return centreY + 0.35 * fontSize;
}

function measureTextWidth(text: string, fontSize: number): number {
  if (!textContext) return text.length * fontSize;
  textContext.font = `${fontSize}px ${FONT_FAMILY}`;
  return textContext.measureText(text).width;
}
