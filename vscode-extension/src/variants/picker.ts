/** The variant quick pick. It focuses the active item in the preview, and prompts for a placement. */

import { CancellationTokenSource, type QuickPickItem, window } from "vscode";
import { PLACEMENT_LABELS } from "../../shared/previewApi.ts";
import { escapeLabel } from "../core/escapeLabel.ts";
import { requireInput } from "../core/registerCommand.ts";
import { updateSetting } from "../core/settings.ts";
import { getPlacements, type VariantSet, type VariantStore } from "../core/variantStore.ts";
import type { PreviewManager } from "../preview/preview.ts";

const MORE_VARIANTS_ITEM = { label: "$(refresh) More variants" };
const STRAY_SETTING_ITEM = { label: "$(settings) Stray more or less…" };
const STRAY_PRESETS = Object.entries({
  "Very little": 0.1,
  "A little": 0.3,
  "A good way": 0.6,
  "As far as possible": 1,
});

export async function promptForVariant(
  variantSet: VariantSet,
  variantStore: VariantStore,
  preview: PreviewManager,
): Promise<void> {
  const items: QuickPickItem[] = variantSet.variants.map(({ title, summary, notes }) => ({
    label: escapeLabel(title),
    description: escapeLabel(summary),
    detail: escapeLabel(notes),
  }));
  const selectedItem = await showVariantPicker([...items, MORE_VARIANTS_ITEM, STRAY_SETTING_ITEM], preview);
  const variant = variantSet.variants[items.indexOf(selectedItem)];
  if (variant) {
    const placementItems = getPlacements(variant).map((placement) => ({
      label: PLACEMENT_LABELS[placement],
      placement,
    }));
    const { placement } = await requireInput(window.showQuickPick(placementItems, { title: "Where should it go?" }));
    return variantStore.insertVariant(variantSet, variant, placement);
  }
  // `stray` is also passed in the request, because the server receives the updated setting asynchronously.
  const stray = selectedItem === STRAY_SETTING_ITEM ? await promptForStray() : undefined;
  return promptForVariant(await variantStore.generateMoreVariants(variantSet, stray), variantStore, preview);
}

/** The quick pick stays open during playback in the preview, and closes on `onVariantsUsed`. */
async function showVariantPicker(items: QuickPickItem[], preview: PreviewManager): Promise<QuickPickItem> {
  const cancellation = new CancellationTokenSource();
  const subscription = preview.onVariantsUsed(() => cancellation.cancel());
  const options = {
    title: "Choose a variant",
    placeHolder: "Each is shown in the preview, where you can also play it",
    ignoreFocusOut: true,
    onDidSelectItem: (item: QuickPickItem) => preview.focusVariant(items.indexOf(item)),
  };
  try {
    return await requireInput(window.showQuickPick(items, options, cancellation.token));
  } finally {
    subscription.dispose();
    cancellation.dispose();
  }
}

async function promptForStray(): Promise<number> {
  const items = STRAY_PRESETS.map(([label, stray]) => ({ label, description: String(stray), stray }));
  const { stray } = await requireInput(window.showQuickPick(items, { title: "How far should variants stray?" }));
  await updateSetting("variants.stray", stray);
  return stray;
}
