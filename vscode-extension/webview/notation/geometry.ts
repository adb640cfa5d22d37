/** Measurements in the user units of Verovio's SVG. */

/** The distance between staff lines. */
export const STAFF_SPACE = 180;

export interface Box {
  left: number;
  right: number;
  top: number;
  bottom: number;
}

/** The box excludes the transform of `element` itself. No ancestor below the system has a transform. */
export function measureBox(element: SVGGraphicsElement): Box {
  const { x, y, width, height } = element.getBBox();
  return { left: x, right: x + width, top: y, bottom: y + height };
}

export function measureNotehead(note: SVGGraphicsElement): Box {
  return measureBox(note.querySelector<SVGGraphicsElement>(".notehead") ?? note);
}

/** Returns `undefined` if the lines of `staff` are not drawn. */
export function measureStaffLines(staff: Element | null | undefined): Box | undefined {
  const lines = [...(staff?.querySelectorAll<SVGGraphicsElement>(":scope > path") ?? [])];
  return lines.length > 0 ? uniteBoxes(lines.map(measureBox)) : undefined;
}

export function uniteBoxes(boxes: Box[]): Box {
  return {
    left: Math.min(...boxes.map(({ left }) => left)),
    right: Math.max(...boxes.map(({ right }) => right)),
    top: Math.min(...boxes.map(({ top }) => top)),
    bottom: Math.max(...boxes.map(({ bottom }) => bottom)),
  };
}

/** Returns the attributes of a rounded `rect` that surrounds `box` at a distance of `margin`. */
export function toRectAttributes({ left, right, top, bottom }: Box, margin: number) {
  return {
    x: left - margin,
    y: top - margin,
    width: right - left + 2 * margin,
    height: bottom - top + 2 * margin,
    rx: margin,
  };
}

/** Returns the 1-based number, from the top, of the staff that `element` belongs to. */
export function getStaffNumber(element: Element): number {
  return Number(element.closest<SVGElement>(".staff")?.dataset.n ?? 1);
}
