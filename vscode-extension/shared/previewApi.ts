/** The RPC interfaces between the extension host and the preview webview. */

import type {
  NoteLocation,
  Overlay,
  Page,
  PagesParams,
  Playback,
  StructureView,
  VariantItem,
  Versioned,
} from "./protocol.ts";

export interface DocumentSnapshot {
  uri: string;
  version: number;
  text: string;
}

/** An inclusive range of 1-based lines. */
export interface LineRange {
  firstLine: number;
  lastLine: number;
}

export interface EditorSelection {
  cursor: NoteLocation;
  /** `null` unless the selection spans several lines. */
  lines: LineRange | null;
}

export type Severity = "error" | "warning" | "information" | "hint";

export interface NoteDiagnostic {
  severity: Severity;
  message: string;
  /** The first line of its range. */
  line: number;
  /** The tokens, or notes of a chord, in its range. */
  locations: NoteLocation[];
}

export const DEFAULT_PREFERENCES = {
  zoom: 0,
  tempoPercent: 100,
  phrases: true,
  repeats: true,
  surprisal: true,
  diagnostics: true,
  allVoices: false,
};
/** The state of the preview's controls, which outlives the panel. */
export type Preferences = typeof DEFAULT_PREFERENCES;

export type ViewName = "notation" | "structure" | "variants";
/** The formats that the webview produces with Verovio. */
export type NotationFormat = "svg" | "mei";
export type ExportFormat = NotationFormat | "midi";

export const PLACEMENT_LABELS = {
  replace: "Replace the original",
  beside: "Add as a new spine",
  after: "Add after the original",
  document: "Open as a new document",
};
export type Placement = keyof typeof PLACEMENT_LABELS;

export interface VariantList {
  id: number;
  /** Whether the document has changed since the variants were generated. */
  isStale: boolean;
  variants: (Omit<VariantItem, "edits"> & { placements: Placement[] })[];
}

export interface WebviewMethods {
  setSnapshot(snapshot: DocumentSnapshot, selection: EditorSelection): void;
  setSelection(selection: EditorSelection): void;
  showView(view: ViewName): void;
  setVariants(list: VariantList | null): void;
  /** An `index` of -1 clears the focus. */
  focusVariant(index: number): void;
  /** Signals that the server has reanalysed the current snapshot. `diagnostics` is sorted by severity, errors first. */
  refreshAnalysis(diagnostics: NoteDiagnostic[]): void;
  togglePlayback(): void;
  startLoop(): void;
  /** Returns the content of the file. */
  renderExport(format: NotationFormat): Promise<string>;
  cancelExport(): void;
}

export interface HostMethods {
  markReady(): void;
  getPreferences(): Preferences;
  savePreferences(preferences: Preferences): void;
  getPages(params: PagesParams): Promise<Page[]>;
  getPlayback(text: string, line: number): Promise<Playback>;
  /** `uri` names the document, because the preview can switch to another during an export. */
  getOverlay(uri: string, firstLine: number, lastLine: number): Promise<Versioned<Overlay>>;
  getStructure(): Promise<Versioned<StructureView>>;
  revealToken(location: NoteLocation): Promise<void>;
  exportScore(format: ExportFormat): Promise<void>;
  generateMoreVariants(): Promise<void>;
  insertVariant(listId: number, index: number, placement: Placement): Promise<void>;
}
