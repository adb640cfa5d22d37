/** Holds the current set of variants, which the quick pick and the preview both display. */

import { EventEmitter, Range, type TextDocument, window } from "vscode";
import { type Placement, PLACEMENT_LABELS } from "../../shared/previewApi.ts";
import type { VariantItem, VariantsParams } from "../../shared/protocol.ts";
import {
  applyEdits,
  findVisibleEditor,
  fromLspRange,
  openUntitledDocument,
  showDocument,
  toDocumentParams,
  toLspRange,
} from "./documents.ts";
import type { ServerConnection } from "./server.ts";
import { getSettings } from "./settings.ts";

/** The server's upper limit for `count`. */
const MAX_VARIANT_COUNT = 1000;

export type VariantOptions = Omit<VariantsParams, "textDocument" | "range" | "workDoneToken">;

export interface VariantSet {
  id: number;
  document: TextDocument;
  version: number;
  range: Range;
  options: VariantOptions;
  variants: VariantItem[];
}

export class VariantStore {
  private readonly changedEmitter = new EventEmitter<void>();
  private nextSetId = 0;

  readonly onChanged = this.changedEmitter.event;
  currentSet: VariantSet | undefined;

  constructor(private readonly server: ServerConnection) {}

  async generateVariants(document: TextDocument, range: Range, options: VariantOptions): Promise<VariantSet> {
    const params = { ...toDocumentParams(document), range: toLspRange(range), ...options };
    const { version, variants, isTruncated } = await this.server.sendRequestWithProgress(
      "Making variants",
      "kern/variants",
      params,
    );
    if (isTruncated) {
      void window.showInformationMessage(`The size of this piece limits the number of variants to ${variants.length}.`);
    }
    this.currentSet = { id: this.nextSetId++, document, version, range, options, variants };
    this.changedEmitter.fire();
    return this.currentSet;
  }

  /**
   * Repeats the request with the next seed, or with twice the `count` for controlled variants. If the document has
   * changed, the current selection replaces the stale `range`.
   */
  generateMoreVariants(
    { document, version, range, options, variants }: VariantSet,
    stray = options.stray,
  ): Promise<VariantSet> {
    const targetRange =
      document.version === version ? range : (findVisibleEditor(document)?.selection ?? new Range(0, 0, 0, 0));
    const overrides =
      options.kind === "controlled"
        ? { count: Math.min(2 * variants.length, MAX_VARIANT_COUNT) }
        : { seed: (options.seed ?? getSettings().get("variants.seed", 1)) + 1 };
    return this.generateVariants(document, targetRange, { ...options, ...overrides, stray });
  }

  async insertVariant({ document, version }: VariantSet, variant: VariantItem, placement: Placement): Promise<void> {
    const edits = placement === "document" ? undefined : variant.edits[placement];
    if (!edits) return openUntitledDocument(variant.text);
    await applyEdits(document, version, edits);
    await showDocument(document, edits[0] && fromLspRange({ start: edits[0].range.start, end: edits[0].range.start }));
  }
}

export function getPlacements(variant: VariantItem): Placement[] {
  const placements = Object.keys(PLACEMENT_LABELS) as Placement[];
  return placements.filter((placement) => placement === "document" || variant.edits[placement]);
}
