/** Converts Verovio's SVG to DOM nodes. A score can inject markup into the SVG, so it is sanitized first. */

import DOMPurify from "dompurify";
import { parseNoteId } from "../../shared/noteLocation.ts";
import type { NoteLocation } from "../../shared/protocol.ts";
import { decodeBase64 } from "../core/base64.ts";
import { createSvg } from "../core/dom.ts";

const STYLE_ELEMENT = /<style[^>]*>[^]*?<\/style>/g;
const EMBEDDED_FONT = /font-family: '(\w+)';\s*src: url\([^)]*?base64,([\w+/=]+)\)/g;
/** The Base64-encoded WOFF2 data of each font that a page has embedded, by family. */
const loadedFonts = new Map<string, string>();

/**
 * Merges `svgPages` into one SVG element in Verovio's user units. The systems of different pages overlap until the
 * caller positions them.
 */
export function parseSvgPages(svgPages: string[]): SVGSVGElement {
  const fragments = svgPages.map((markup) => {
    loadFonts(markup);
    return sanitizeSvg(markup.replace(STYLE_ELEMENT, ""));
  });
  const selectAll = (selector: string) => fragments.flatMap((fragment) => [...fragment.querySelectorAll(selector)]);
  const svg = fragments[0]?.querySelector<SVGSVGElement>("svg.definition-scale");
  const content = svg?.querySelector(".page-margin");
  if (!svg || !content) throw new Error("The notation cannot be shown.");
  // Later pages have a page number in place of the title.
  const systems = selectAll(".page-margin > .system");
  content.replaceChildren(...content.querySelectorAll(":scope > .pgHead"), ...systems);
  const glyphs = new Map(selectAll("defs > *").map((glyph) => [glyph.id, glyph]));
  svg.prepend(createSvg("defs", {}, ...glyphs.values()));
  // The caller adds the vertical margins.
  content.setAttribute("transform", content.getAttribute("transform")?.replace(/,.*/, ")") ?? "");
  svg.removeAttribute("color");
  return svg;
}

/** Returns the `@font-face` rules of the music fonts that the text in `svg` uses. */
export function formatFontRules(svg: SVGSVGElement): string {
  return [...loadedFonts]
    .filter(([family]) => svg.querySelector(`[font-family="${family}"]`))
    .map(([family, data]) => `@font-face { font-family: ${family}; src: url(data:font/woff2;base64,${data}); }`)
    .join("\n");
}

function sanitizeSvg(markup: string): DocumentFragment {
  const fragment = DOMPurify.sanitize(markup, {
    USE_PROFILES: { svg: true },
    ADD_TAGS: ["use"],
    FORBID_TAGS: ["a", "image", "style"],
    FORBID_ATTR: ["style"],
    RETURN_DOM_FRAGMENT: true,
  });
  if (!fragment) throw new Error("The notation cannot be shown.");
  for (const use of fragment.querySelectorAll("use")) if (!use.href.baseVal.startsWith("#")) use.remove();
  return fragment;
}

export interface RenderedNote {
  element: SVGGraphicsElement;
  location: NoteLocation;
}

/** Returns the notes and rests under `root`. */
export function getRenderedNotes(root: Element): RenderedNote[] {
  return [...root.querySelectorAll<SVGGraphicsElement>(".note, .rest, .mRest")].flatMap((element) => {
    const location = parseNoteId(element.id);
    return location ? [{ element, location }] : [];
  });
}

/** Tempo marks and dynamics use a music font, embedded in a style element that the Content Security Policy blocks. */
function loadFonts(markup: string): void {
  for (const [, family = "", data = ""] of markup.matchAll(EMBEDDED_FONT)) {
    if (loadedFonts.has(family)) continue;
    loadedFonts.set(family, data);
    document.fonts.add(new FontFace(family, decodeBase64(data)));
  }
}
