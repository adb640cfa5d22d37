/**
 * Decides where each page's notation comes from. Verovio takes seconds to lay out a sonata, so an edit is first shown
 * as excerpts, which are laid out one at a time, and then from the layout of the whole piece. It uses no DOM.
 */

import type { Page, PagesParams } from "../../shared/protocol.ts";
import type { WorkerMethods } from "../renderer/workerApi.ts";

/** The approximate size of an excerpt. */
const NOTES_PER_EXCERPT = 200;
/** The total text length that is laid out as whole pieces. A concerto movement of 1.7 MB would take minutes. */
const MAX_LAYOUT_LENGTH = 500_000;

export interface PageSource {
  firstLine: number;
  /** The number of `**kern` spines in its piece. */
  staffCount: number;
  isPieceEnd: boolean;
  renderSvg(): Promise<string[]>;
}

export interface Renderer {
  call<Name extends keyof WorkerMethods>(
    method: Name,
    ...args: Parameters<WorkerMethods[Name]>
  ): Promise<ReturnType<WorkerMethods[Name]>>;
}

export interface PageServices {
  getPages: (params: PagesParams) => Promise<Page[]>;
  excerptRenderer: Renderer;
  /** A separate worker, so that a layout never delays an excerpt. */
  layoutRenderer: Renderer;
}

/** Pages begin at `breakLines` where possible, so that the systems break as they did before an edit. */
export async function createExcerptSources(
  { getPages, excerptRenderer }: Omit<PageServices, "layoutRenderer">,
  text: string,
  width: number,
  breakLines: number[] = [],
): Promise<PageSource[]> {
  const pages = await getPages({ text, notes: NOTES_PER_EXCERPT, breakLines });
  if (pages.length === 0) throw new Error("There are no notes to draw yet.");
  return pages.map((page, index) => {
    const nextPage = pages[index + 1];
    const hasNextPage = nextPage !== undefined && !nextPage.isPieceStart;
    return {
      firstLine: page.firstLine,
      staffCount: countStaves(page),
      isPieceEnd: !hasNextPage,
      renderSvg: () => excerptRenderer.call("renderPage", page, { width, hasNextPage }),
    };
  });
}

/**
 * Replaces the `excerpts` of each piece that has several with the pages of its whole layout. If the pieces exceed
 * `MAX_LAYOUT_LENGTH`, those nearest to `cursorLine` take priority. Returns `excerpts` itself if none is replaced.
 */
export async function createSettledSources(
  { getPages, layoutRenderer }: PageServices,
  text: string,
  width: number,
  excerpts: PageSource[],
  cursorLine: number,
  isObsolete = () => false,
): Promise<PageSource[]> {
  if (excerpts.every(({ isPieceEnd }) => isPieceEnd)) return excerpts;
  const pieces = await getPages({ text });
  const sourcesByPiece = pieces.map((): PageSource[] => []);
  for (const excerpt of excerpts) sourcesByPiece[findPageIndex(pieces, excerpt.firstLine)]?.push(excerpt);
  const cursorIndex = findPageIndex(pieces, cursorLine);
  let remainingLength = MAX_LAYOUT_LENGTH;
  const selectedPieces = pieces
    .map((piece, index) => ({ piece, index }))
    .sort((left, right) => Math.abs(left.index - cursorIndex) - Math.abs(right.index - cursorIndex))
    .filter(({ piece, index }) => {
      if (sourcesByPiece[index]?.length === 1 || piece.text.length > remainingLength) return false;
      remainingLength -= piece.text.length;
      return true;
    });
  // An obsolete call would replace the worker's newer layout.
  if (selectedPieces.length === 0 || isObsolete()) return excerpts;
  const firstLinesByPiece = await layoutRenderer.call(
    "layOutPieces",
    selectedPieces.map(({ piece }) => piece),
    width,
  );
  selectedPieces.forEach(({ piece, index }, layoutIndex) => {
    const staffCount = countStaves(piece);
    sourcesByPiece[index] = (firstLinesByPiece[layoutIndex] ?? []).map((firstLine, pageIndex, firstLines) => ({
      firstLine,
      staffCount,
      isPieceEnd: pageIndex + 1 === firstLines.length,
      renderSvg: () => layoutRenderer.call("renderLaidOutPage", layoutIndex, pageIndex),
    }));
  });
  return sourcesByPiece.flat();
}

export function findPageIndex(pages: { firstLine: number }[], line: number): number {
  return Math.max(
    0,
    pages.findLastIndex((page) => page.firstLine <= line),
  );
}

export function countStaves({ text }: Page): number {
  const header = /^\*\*.*/m.exec(text)?.[0] ?? "";
  return header.split("\t").filter((field) => field.startsWith("**kern")).length;
}
