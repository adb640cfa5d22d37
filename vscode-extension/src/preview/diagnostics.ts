/** Converts VS Code's diagnostics to the note locations that the preview draws them at. */

import { type Diagnostic, languages, type TextDocument } from "vscode";
import { findLocationsInColumns } from "../../shared/noteLocation.ts";
import type { NoteDiagnostic } from "../../shared/previewApi.ts";

/** Indexed by `DiagnosticSeverity`. */
const SEVERITIES = ["error", "warning", "information", "hint"] as const;
/** The surprisal layer shows these findings already. */
const SURPRISAL_CODE = "surprisal";

/** The result is sorted by severity, errors first. */
export function collectNoteDiagnostics(document: TextDocument): NoteDiagnostic[] {
  return languages
    .getDiagnostics(document.uri)
    .filter((diagnostic) => getCode(diagnostic) !== SURPRISAL_CODE)
    .toSorted((left, right) => left.severity - right.severity)
    .map(({ severity, message, range }) => {
      const { start, end } = document.validateRange(range);
      const lines = Array.from({ length: end.line - start.line + 1 }, (_, index) => start.line + index);
      const locations = lines.flatMap((line) => {
        const { text } = document.lineAt(line);
        const startColumn = line === start.line ? start.character : 0;
        return findLocationsInColumns(text, line, startColumn, line === end.line ? end.character : text.length);
      });
      return { severity: SEVERITIES[severity], message, line: start.line + 1, locations };
    });
}

function getCode({ code }: Diagnostic): string | number | undefined {
  return typeof code === "object" ? code.value : code;
}
