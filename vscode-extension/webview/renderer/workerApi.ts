/** The RPC interface of the Verovio worker. Element IDs in results use score line numbers. */

import type { Page } from "../../shared/protocol.ts";

export interface PageLayout {
  /** In Verovio's units, in which a staff is 72 high. */
  width: number;
  /** Whether the piece continues on another page. If so, the last system is justified to the full width. */
  hasNextPage: boolean;
}

export interface WorkerMethods {
  /** Lays out `page` alone, and returns one SVG element for each page of Verovio's layout. */
  renderPage(page: Page, layout: PageLayout): string[];
  /** Lays out `pieces` in place of those of the last call. Returns the first score line of each page of each piece. */
  layOutPieces(pieces: Page[], width: number): number[][];
  /** Renders a page from the last call of `layOutPieces`. */
  renderLaidOutPage(pieceIndex: number, pageIndex: number): string[];
  /** Like `renderPage`, at the width of A4 paper and with the title. */
  renderForExport(piece: Page): string[];
  renderMei(piece: Page): string;
}
