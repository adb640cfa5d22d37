/** The colour scale for surprisal. The stylesheet has a colour for each band. */

import { createHtml } from "./dom.ts";

const BAND_LOWER_BOUNDS = [0, 2, 4, 6, 8];

export function getSurprisalBand(bits: number): number {
  return Math.max(
    0,
    BAND_LOWER_BOUNDS.findLastIndex((lowerBound) => bits >= lowerBound),
  );
}

export function formatSurprisal(bits: number): string {
  return `${bits.toFixed(1)} bits`;
}

export function getBandLabels(): string[] {
  return BAND_LOWER_BOUNDS.map((lowerBound, band) => {
    const upperBound = BAND_LOWER_BOUNDS[band + 1];
    return upperBound ? `${lowerBound}–${upperBound}` : `${lowerBound}+ bits`;
  });
}

export function createLegend(): HTMLElement[] {
  return getBandLabels().map((label, band) => createHtml("span", { "data-band": band }, label));
}
