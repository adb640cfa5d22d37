/** Builds the marks that go behind the notes and bars that diagnostics concern. */

import { formatLocation } from "../../shared/noteLocation.ts";
import type { NoteDiagnostic } from "../../shared/previewApi.ts";
import { createSvg, createTooltip } from "../core/dom.ts";
import { getRenderedNotes } from "../renderer/svg.ts";
import { measureNotehead, measureStaffLines, STAFF_SPACE, toRectAttributes, uniteBoxes } from "./geometry.ts";

const MARK_MARGIN = 0.55 * STAFF_SPACE;

export interface DiagnosticMark {
  /** A note, a rest or a measure. */
  target: SVGGraphicsElement;
  shape: SVGElement;
  messages: string[];
}

/**
 * Returns one mark for each target, with the severity of its first diagnostic. A diagnostic on a barline or on the
 * interpretations before a measure's first note concerns that measure. It does not modify the document.
 */
export function buildDiagnosticMarks(
  svg: SVGSVGElement,
  notesByLocation: Map<string, SVGGraphicsElement>,
  diagnostics: NoteDiagnostic[],
): DiagnosticMark[] {
  const measures =
    diagnostics.length === 0
      ? []
      : [...svg.querySelectorAll<SVGGraphicsElement>(".measure")].map((element) => ({
          element,
          // The ID of the first measure has the line of the header, and not that of its barline.
          firstLine: Number(/-L(\d+)/.exec(element.id)?.[1]),
          firstNoteLine: Math.min(...getRenderedNotes(element).map(({ location }) => location.line)),
        }));
  const diagnosticsByTarget = new Map<SVGGraphicsElement, NoteDiagnostic[]>();
  for (const diagnostic of diagnostics) {
    const notes = diagnostic.locations.flatMap((location) => notesByLocation.get(formatLocation(location)) ?? []);
    const measure = measures.find(
      ({ firstLine, firstNoteLine }) =>
        firstLine <= diagnostic.line && diagnostic.line < firstNoteLine && firstNoteLine < Infinity,
    )?.element;
    for (const target of notes.length === 0 && measure ? [measure] : new Set(notes)) {
      diagnosticsByTarget.set(target, [...(diagnosticsByTarget.get(target) ?? []), diagnostic]);
    }
  }
  return [...diagnosticsByTarget].flatMap(([target, targetDiagnostics]) => {
    const isMeasure = target.classList.contains("measure");
    const boxes = isMeasure
      ? [...target.querySelectorAll(".staff")].flatMap((staff) => measureStaffLines(staff) ?? [])
      : [measureNotehead(target)];
    if (boxes.length === 0) return [];
    const messages = targetDiagnostics.map(({ message }) => message);
    const attributes = {
      ...toRectAttributes(uniteBoxes(boxes), isMeasure ? 0 : MARK_MARGIN),
      class: isMeasure ? "overlay diagnostic on-measure" : "overlay diagnostic",
      "data-severity": targetDiagnostics[0]?.severity ?? "hint",
      "stroke-width": 28,
    };
    return [{ target, messages, shape: createSvg("rect", attributes, createTooltip(messages.join("\n"))) }];
  });
}
