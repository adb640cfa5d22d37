/** The variants view: one card per variant, with its changed notes highlighted, and play and insert buttons. */

import { coalesceCalls } from "../../shared/coalesce.ts";
import { getErrorMessage } from "../../shared/errors.ts";
import { type LineRange, PLACEMENT_LABELS, type VariantList } from "../../shared/previewApi.ts";
import type { NoteLocation, PagesParams } from "../../shared/protocol.ts";
import { createHtml, requireElement, setExclusiveClass } from "../core/dom.ts";
import { host } from "../core/host.ts";
import { createExcerptSources, findPageIndex, type PageSource } from "../notation/pageSources.ts";
import { NO_LAYERS, ScorePage } from "../notation/scorePage.ts";
import type { Player } from "../playback/player.ts";
import { computePageWidth, type VerovioClient } from "../renderer/verovioClient.ts";

const CARD_MARGIN = 10;

type ListedVariant = VariantList["variants"][number];

interface VariantCard {
  variant: ListedVariant;
  element: HTMLElement;
  notation: HTMLElement;
  /** The page of `variant` that contains its first changed note. */
  page?: ScorePage;
  /** The lines of `page`, if it is not the whole variant. */
  lines?: LineRange;
  renderedWidth?: number;
}

export class VariantsViewController {
  private readonly caption = requireElement("variants-caption");
  private list: VariantList | null = null;
  private cards: VariantCard[] = [];
  private focusedCard: VariantCard | undefined;
  private isVisible = false;

  readonly scheduleRender = coalesceCalls(() => this.render());

  constructor(
    private readonly root: HTMLElement,
    private readonly renderer: VerovioClient,
    private readonly player: Player,
  ) {
    requireElement("more-variants").onclick = () => this.requestMoreVariants();
    new ResizeObserver(() => void this.scheduleRender()).observe(root);
  }

  setVisible(isVisible: boolean): void {
    if (this.isVisible && !isVisible) this.player.stop();
    this.isVisible = isVisible;
    void this.scheduleRender();
  }

  setVariants(list: VariantList | null): void {
    if (list?.id !== this.list?.id) {
      if (this.isVisible) this.player.stop();
      this.cards = list?.variants.map((variant, index) => this.createCard(list.id, index, variant)) ?? [];
      this.root.replaceChildren(...this.cards.map((card) => card.element));
      void this.scheduleRender();
    }
    this.list = list;
    for (const button of this.root.querySelectorAll<HTMLButtonElement>(".edits-document")) {
      button.disabled = list?.isStale ?? true;
    }
    this.caption.textContent = list?.isStale ? "The text has changed since these were made." : "";
  }

  focusVariant(index: number): void {
    this.focusedCard = this.cards[index];
    setExclusiveClass(this.root, "focused", [this.focusedCard?.element]);
    this.scrollToFocusedCard();
  }

  requestVariantsIfEmpty(): void {
    if (!this.list) this.requestMoreVariants();
  }

  /** Aligns the card with the bottom of the view, because the quick pick covers the top. */
  private scrollToFocusedCard(): void {
    const cardBox = this.focusedCard?.element.getBoundingClientRect();
    const viewBox = this.root.getBoundingClientRect();
    if (cardBox) {
      this.root.scrollBy(0, Math.min(cardBox.top - viewBox.top, cardBox.bottom - viewBox.bottom + CARD_MARGIN));
    }
  }

  private requestMoreVariants(): void {
    host.call("generateMoreVariants").catch((error: unknown) => this.showError(error));
  }

  private showError(error: unknown): void {
    this.caption.textContent = getErrorMessage(error);
  }

  private createCard(listId: number, index: number, variant: ListedVariant): VariantCard {
    const notation = createHtml("div", { class: "rendered-score" });
    const playButton = createHtml("button", {}, "Play");
    const insertButtons = variant.placements.map((placement) => {
      const button = createHtml(
        "button",
        { class: placement === "document" ? "secondary" : "secondary edits-document" },
        PLACEMENT_LABELS[placement],
      );
      button.onclick = () => host.notify("insertVariant", listId, index, placement);
      return button;
    });
    const heading = createHtml("h2", {}, variant.title, createHtml("small", {}, variant.summary));
    const element = createHtml(
      "article",
      {},
      heading,
      notation,
      createHtml("div", { class: "actions" }, playButton, ...insertButtons),
    );
    const card = { variant, element, notation };
    playButton.onclick = () => this.togglePlayback(playButton, card).catch((error: unknown) => this.showError(error));
    return card;
  }

  private async render(): Promise<void> {
    for (const card of this.cards) {
      const width = computePageWidth(this.root);
      if (!this.isVisible || !card.element.isConnected || card.renderedWidth === width) continue;
      try {
        const { text, changed } = card.variant;
        const services = {
          getPages: (params: PagesParams) => host.call("getPages", params),
          excerptRenderer: this.renderer,
        };
        const sources = await createExcerptSources(services, text, width);
        const source = sources[findPageIndex(sources, changed[0]?.line ?? 1)] as PageSource;
        card.page = new ScorePage(await source.renderSvg(), source);
        card.notation.replaceChildren(card.page.element);
        card.page.draw(NO_LAYERS);
        for (const location of changed) card.page.findNote(location)?.classList.add("changed");
        card.lines = sources.length > 1 ? card.page.getLineRange() : undefined;
        card.renderedWidth = width;
      } catch (error) {
        card.notation.textContent = getErrorMessage(error);
      }
      this.scrollToFocusedCard();
    }
  }

  /** Plays what the card shows. */
  private togglePlayback(button: HTMLElement, card: VariantCard): Promise<void> {
    const highlightNotes = (locations: NoteLocation[]) =>
      setExclusiveClass(
        card.notation,
        "playing",
        locations.map((location) => card.page?.findNote(location)),
      );
    return this.player.togglePlayback({
      text: card.variant.text,
      startLine: 1,
      lines: card.lines ?? null,
      button,
      highlightNotes,
    });
  }
}
