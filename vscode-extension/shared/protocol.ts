/** Result types of the server's custom requests, as specified in docs/protocol.md. */

/** A token's one-based line and field. `member` is the one-based index of a note in its chord, or 0 outside a chord. */
export interface NoteLocation {
  line: number;
  field: number;
  member: number;
}

/** An inclusive range of indexes into a voice's notes, and its label. */
export interface NoteRange {
  first: number;
  last: number;
  label: string;
}

export interface OverlayNote {
  /** A tied note has several locations. */
  places: NoteLocation[];
  surprisal: number | null;
}

export type OverlayPhrase = NoteRange;

export interface OverlayRepeat extends NoteRange {
  group: number;
}

export interface VoiceOverlay {
  name: string;
  notes: OverlayNote[];
  phrases: OverlayPhrase[];
  repeats: OverlayRepeat[];
}

export interface Overlay {
  version: number;
  model: string;
  voices: VoiceOverlay[];
}

export interface TreeNode extends NoteRange {
  detail: string;
  level: number;
}

export interface StructureNote {
  place: NoteLocation;
  text: string;
  surprisal: number | null;
}

export interface StructureView {
  version: number;
  voice: string;
  notes: StructureNote[];
  transform: TreeNode[];
  grammar: TreeNode[];
}

/** The fields of a `VariantItem` other than its edits. */
export interface VariantContent {
  title: string;
  summary: string;
  notes: string;
  text: string;
  changed: NoteLocation[];
}

/** A line range of a score, as a self-contained kern file. */
export interface Page {
  firstLine: number;
  text: string;
  /** The offset from a line number in `text` to its line number in the score. */
  lineOffset: number;
  /** The line numbers in `text` that are not in the score. `lineOffset` does not account for them. */
  addedLines: number[];
}
