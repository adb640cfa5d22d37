/** DOM helpers. String children become text nodes and are never parsed as markup. */

type Attributes = Record<string, string | number>;
type Children = (Node | string)[];

export function createHtml<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  attributes: Attributes,
  ...children: Children
) {
  return populateElement(document.createElement(tag), attributes, children);
}

export function createSvg<Tag extends keyof SVGElementTagNameMap>(
  tag: Tag,
  attributes: Attributes,
  ...children: Children
) {
  return populateElement(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

export function createTooltip(text: string): SVGTitleElement {
  return createSvg("title", {}, text);
}

export function requireElement(id: string): HTMLElement {
  const element = document.getElementById(id);
  if (!element) throw new Error(`The page has no #${id}.`);
  return element;
}

/** Adds `className` to `elements`, and removes it from all other descendants of `root`. */
export function setExclusiveClass(
  root: Element,
  className: string,
  elements: Iterable<Element | null | undefined>,
): void {
  for (const element of root.querySelectorAll(`.${className}`)) element.classList.remove(className);
  for (const element of elements) element?.classList.add(className);
}

/** Whether any of the height of `element` is within that of `container`. */
export function isInViewport(element: Element, container: Element): boolean {
  const [box, viewport] = [element.getBoundingClientRect(), container.getBoundingClientRect()];
  return box.bottom > viewport.top && box.top < viewport.bottom;
}

/** Centres `element` in `container`, but only along an axis on which it is not fully visible. */
export function scrollIntoViewIfNeeded(element: Element | null | undefined, container: Element): void {
  if (!element) return;
  const [elementBox, containerBox] = [element.getBoundingClientRect(), container.getBoundingClientRect()];
  // `scrollIntoView` would also scroll the webview's ancestor iframes.
  const computeScrollOffset = (start: "top" | "left", end: "bottom" | "right") =>
    elementBox[start] < containerBox[start] || elementBox[end] > containerBox[end]
      ? (elementBox[start] + elementBox[end] - containerBox[start] - containerBox[end]) / 2
      : 0;
  container.scrollBy(computeScrollOffset("left", "right"), computeScrollOffset("top", "bottom"));
}

function populateElement<T extends Element>(element: T, attributes: Attributes, children: Children): T {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  element.append(...children);
  return element;
}
