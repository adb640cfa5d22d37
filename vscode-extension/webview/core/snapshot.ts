import { splitLines } from "../../shared/lineMap.ts";
import type { DocumentSnapshot, NoteDiagnostic } from "../../shared/previewApi.ts";

export interface Snapshot extends DocumentSnapshot {
  lines: string[];
  /** Empty until the server has analysed this version. */
  diagnostics: NoteDiagnostic[];
  isAnalyzed: boolean;
}

export function createSnapshot(snapshot: DocumentSnapshot): Snapshot {
  return { ...snapshot, lines: splitLines(snapshot.text), diagnostics: [], isAnalyzed: false };
}

/**
 * A `snapshot` without an analysis counts as valid only if its document has a `lastValidSnapshot`. Otherwise two rapid
 * edits of a file that already has an error would stop the preview from updating.
 */
export function isPresumedValid(snapshot: Snapshot, lastValidSnapshot: Snapshot | undefined): boolean {
  return snapshot.isAnalyzed ? formatFirstError(snapshot) === undefined : lastValidSnapshot?.uri === snapshot.uri;
}

export function formatFirstError({ diagnostics }: Snapshot): string | undefined {
  const error = diagnostics.find(({ severity }) => severity === "error");
  return error && `Line ${error.line}: ${error.message}`;
}
