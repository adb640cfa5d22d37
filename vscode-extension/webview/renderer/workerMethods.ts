/** Every call of Verovio. It uses no worker API, so tests run it in Node. */

import type { VerovioOptions } from "verovio";
import type { VerovioToolkit } from "verovio/esm";
import { remapElementIds, toScoreLine } from "../../shared/noteLocation.ts";
import type { Page } from "../../shared/protocol.ts";
import { restoreGesturalAccidentals } from "./mei.ts";
import type { WorkerMethods } from "./workerApi.ts";

const BASE_OPTIONS: VerovioOptions = {
  inputFrom: "humdrum",
  adjustPageHeight: true,
  breaks: "auto",
  header: "none",
  footer: "none",
  minLastJustification: 0.6,
  pageMarginLeft: 70,
  pageMarginRight: 30,
  svgAdditionalAttribute: ["staff@n"],
  svgFormatRaw: true,
  svgViewBox: true,
};
/** Holds about two piano systems, so that one page can be laid out again within the time budget of an edit. */
const LAZY_PAGE_HEIGHT = 1000;
const MAX_PAGE_HEIGHT = 60_000;
const A4_WIDTH = 2100;
/** Exceeds the number of pages near the viewport. The SVG of one is about 150 kB. */
const MAX_CACHED_PAGE_COUNT = 16;

export function createWorkerMethods(createToolkit: () => VerovioToolkit): WorkerMethods {
  const toolkit = createToolkit();
  let layouts: { piece: Page; toolkit: VerovioToolkit }[] = [];
  /** The results of `renderPage`, least recently used first. An edit leaves most pages unchanged. */
  const pageCache = new Map<string, string[]>();
  const renderAllPages = (page: Page, options: VerovioOptions) => {
    loadPage(toolkit, page, { pageHeight: MAX_PAGE_HEIGHT, ...options });
    const svgPages = Array.from({ length: toolkit.getPageCount() }, (_, index) => toolkit.renderToSVG(index + 1));
    // `loadData` succeeds even for an empty file.
    if (!svgPages.some((svgPage) => / class="(note|rest|mRest|multiRest)\b/.test(svgPage))) {
      throw new Error("There are no notes to draw yet.");
    }
    return svgPages.map((svgPage) => remapElementIds(svgPage, page));
  };
  return {
    renderPage(page, { width, hasNextPage }) {
      const key = JSON.stringify([page, width, hasNextPage]);
      const svgPages =
        pageCache.get(key) ??
        renderAllPages(page, { pageWidth: width, ...(hasNextPage && { minLastJustification: 0 }) });
      pageCache.delete(key);
      pageCache.set(key, svgPages);
      for (const evictedKey of [...pageCache.keys()].slice(0, -MAX_CACHED_PAGE_COUNT)) pageCache.delete(evictedKey);
      return svgPages;
    },
    layOutPieces(pieces, width) {
      for (const layout of layouts) layout.toolkit.destroy();
      layouts = pieces.map((piece) => ({ piece, toolkit: createToolkit() }));
      return layouts.map(({ piece, toolkit }) => {
        loadPage(toolkit, piece, { pageWidth: width, pageHeight: LAZY_PAGE_HEIGHT });
        return findFirstLines(toolkit, piece);
      });
    },
    renderLaidOutPage(pieceIndex, pageIndex) {
      const layout = layouts[pieceIndex];
      if (!layout) throw new Error(`There is no layout with pieceIndex ${pieceIndex}.`);
      return [remapElementIds(layout.toolkit.renderToSVG(pageIndex + 1), layout.piece)];
    },
    renderForExport: (piece) => renderAllPages(piece, { pageWidth: A4_WIDTH, header: "auto" }),
    renderMei(piece) {
      loadPage(toolkit, piece, { breaks: "none" });
      return restoreGesturalAccidentals(toolkit.getMEI({ scoreBased: true }), piece.text);
    },
  };
}

function loadPage(toolkit: VerovioToolkit, page: Page, options: VerovioOptions): void {
  // A file can set Verovio options, which must not apply to the next file.
  toolkit.resetOptions();
  toolkit.setOptions({ ...BASE_OPTIONS, ...options });
  let cause;
  try {
    if (toolkit.loadData(page.text)) return;
  } catch (error) {
    cause = error;
  }
  throw new Error("This text cannot be read as music.", { cause });
}

/** Finds the barline that begins each page by binary search, because each lookup traverses the whole document. */
function findFirstLines(toolkit: VerovioToolkit, piece: Page): number[] {
  const barlineLines = piece.text.split("\n").flatMap((line, index) => (line.startsWith("=") ? [index + 1] : []));
  const firstLines = [piece.firstLine];
  for (let pageNumber = 2, low = 0; pageNumber <= toolkit.getPageCount(); pageNumber++) {
    for (let high = barlineLines.length; low < high;) {
      const middle = (low + high) >> 1;
      const middlePageNumber = toolkit.getPageWithElement(`measure-L${barlineLines[middle] ?? 0}`);
      if (middlePageNumber === 0) {
        // This barline begins no measure.
        barlineLines.splice(middle, 1);
        high--;
      } else if (middlePageNumber < pageNumber) low = middle + 1;
      else high = middle;
    }
    const line = barlineLines[low];
    if (line === undefined) throw new Error(`No barline begins the page with pageNumber ${pageNumber}.`);
    // The lines before a hidden barline, which is not in the score, belong to the previous page.
    firstLines.push(toScoreLine(line, piece) + (piece.addedLines.includes(line) ? 1 : 0));
  }
  return firstLines;
}
