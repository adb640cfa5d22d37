/** Plays the document. The sound keeps to the text that it started with, and the highlights follow later edits. */

import { getErrorMessage } from "../../shared/errors.ts";
import { composeLineMaps, createLineMap, type LineMap, mapLocations } from "../../shared/lineMap.ts";
import type { EditorSelection } from "../../shared/previewApi.ts";
import type { NoteLocation } from "../../shared/protocol.ts";
import type { Snapshot } from "../core/snapshot.ts";
import { showStatusMessage } from "../core/statusMessage.ts";
import type { Player } from "./player.ts";

export class DocumentPlayback {
  private snapshot: Snapshot | undefined;
  /** From the text being played to `snapshot`. */
  private mapLine: LineMap = (line) => line;
  private playedLocations: NoteLocation[] = [];

  constructor(
    private readonly player: Player,
    private readonly button: HTMLElement,
    /** Receives locations in the latest snapshot. */
    private readonly highlightNotes: (locations: NoteLocation[]) => void,
  ) {}

  setSnapshot(snapshot: Snapshot): void {
    const previous = this.snapshot;
    this.snapshot = snapshot;
    if (previous?.uri !== snapshot.uri) this.player.stop();
    else if (this.player.isPlaying(this.button)) {
      this.mapLine = composeLineMaps(this.mapLine, createLineMap(previous.lines, snapshot.lines));
      this.updateHighlights(this.playedLocations);
    }
  }

  togglePlayback({ cursor, lines }: EditorSelection): void {
    this.mapLine = (line) => line;
    const highlightNotes = (locations: NoteLocation[]) => this.updateHighlights(locations);
    this.player
      .togglePlayback({
        text: this.snapshot?.text ?? "",
        startLine: cursor.line,
        lines,
        button: this.button,
        highlightNotes,
      })
      .catch((error: unknown) => showStatusMessage(getErrorMessage(error)));
  }

  private updateHighlights(playedLocations: NoteLocation[]): void {
    this.playedLocations = playedLocations;
    this.highlightNotes(mapLocations(playedLocations, this.mapLine));
  }
}
