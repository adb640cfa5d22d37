/** The webview entry point: three views of the document snapshot that the extension host sends. */

import type { EditorSelection, ViewName } from "../shared/previewApi.ts";
import { requireElement } from "./core/dom.ts";
import { host, preferences, registerWebviewMethods, saveDocumentUri, savePreferences } from "./core/host.ts";
import { suppressChordDefaults } from "./core/keyboard.ts";
import { createSnapshot, type Snapshot } from "./core/snapshot.ts";
import { showStatusMessage } from "./core/statusMessage.ts";
import { createLegend } from "./core/surprisal.ts";
import { NotationViewController } from "./notation/view.ts";
import { DocumentPlayback } from "./playback/documentPlayback.ts";
import { Player } from "./playback/player.ts";
import { VerovioClient } from "./renderer/verovioClient.ts";
import { StructureViewController } from "./structure/view.ts";
import { VariantsViewController } from "./variants/view.ts";

const MAX_ZOOM_STEPS = 5;

const loopCheckbox = requireElement("loop") as HTMLInputElement;
const tempoInput = requireElement("tempo") as HTMLInputElement;
const renderer = new VerovioClient();
/** A separate worker, because an export can take minutes and must not block rendering. */
const exportRenderer = new VerovioClient();
const player = new Player(loopCheckbox);
const notation = new NotationViewController(requireElement("notation"), renderer);
const structure = new StructureViewController(requireElement("structure"));
const variants = new VariantsViewController(requireElement("variants"), renderer, player);
const views = { notation, structure, variants };
const playback = new DocumentPlayback(player, requireElement("play"), (locations) => {
  notation.highlightNotes(locations);
  structure.highlightNotes(locations, snapshot?.version);
});
let snapshot: Snapshot | undefined;
let selection: EditorSelection = { cursor: { line: 1, field: 1, member: 0 }, lines: null };

function showView(activeView: ViewName): void {
  document.body.dataset.view = activeView;
  showStatusMessage("");
  for (const [name, view] of Object.entries(views)) {
    requireElement(`tab-${name}`).ariaSelected = String(name === activeView);
    view.setVisible(name === activeView);
  }
}

function togglePlayback(): void {
  if (document.body.dataset.view === "variants") showView("notation");
  playback.togglePlayback(selection);
}

function changeZoom(steps: number): void {
  savePreferences({ zoom: Math.max(-MAX_ZOOM_STEPS, Math.min(MAX_ZOOM_STEPS, preferences.zoom + steps)) });
  for (const view of Object.values(views)) void view.scheduleRender();
}

/** An empty or invalid value restores the previous tempo. */
function changeTempo(): void {
  const clampedPercent = Math.max(Number(tempoInput.min), Math.min(Number(tempoInput.max), tempoInput.valueAsNumber));
  savePreferences({ tempoPercent: Math.round(clampedPercent) || preferences.tempoPercent });
  tempoInput.valueAsNumber = preferences.tempoPercent;
  player.applySettings();
}

for (const name of Object.keys(views) as ViewName[]) requireElement(`tab-${name}`).onclick = () => showView(name);
requireElement("tab-variants").addEventListener("click", () => variants.requestVariantsIfEmpty());
requireElement("play").onclick = togglePlayback;
loopCheckbox.onchange = () => player.applySettings();
tempoInput.valueAsNumber = preferences.tempoPercent;
tempoInput.onchange = changeTempo;
requireElement("zoom-out").onclick = () => changeZoom(-1);
requireElement("zoom-in").onclick = () => changeZoom(1);
for (const format of ["midi", "svg", "mei"] as const) {
  requireElement(`export-${format}`).onclick = () => host.notify("exportScore", format);
}
requireElement("legend").append(...createLegend());
for (const layer of ["phrases", "repeats", "allVoices", "diagnostics", "surprisal"] as const) {
  const checkbox = requireElement(`show-${layer}`) as HTMLInputElement;
  checkbox.checked = preferences[layer];
  checkbox.onchange = () => {
    savePreferences({ [layer]: checkbox.checked });
    notation.redrawLayers();
  };
}
suppressChordDefaults();
showView("notation");

registerWebviewMethods({
  setSnapshot(documentSnapshot, newSelection) {
    [snapshot, selection] = [createSnapshot(documentSnapshot), newSelection];
    saveDocumentUri(snapshot.uri);
    notation.setSnapshot(snapshot, selection);
    structure.setCursor(selection.cursor);
    playback.setSnapshot(snapshot);
  },
  setSelection(newSelection) {
    selection = newSelection;
    notation.setSelection(selection);
    structure.setCursor(selection.cursor);
  },
  refreshAnalysis(diagnostics) {
    if (snapshot) [snapshot.diagnostics, snapshot.isAnalyzed] = [diagnostics, true];
    notation.refreshAnalysis();
    void structure.scheduleRender();
  },
  showView,
  setVariants: (list) => variants.setVariants(list),
  focusVariant: (index) => variants.focusVariant(index),
  togglePlayback,
  startLoop() {
    loopCheckbox.checked = true;
    player.stop();
    togglePlayback();
  },
  renderExport: (format) => notation.renderExport(format, exportRenderer),
  cancelExport: () => exportRenderer.terminateWorker(new Error("The export was cancelled.")),
});
