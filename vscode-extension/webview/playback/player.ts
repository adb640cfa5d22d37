/** Plays one performance from `kern/playback` at a time, and reports the written notes that are being played. */

import type { LineRange } from "../../shared/previewApi.ts";
import type { NoteLocation, Playback } from "../../shared/protocol.ts";
import { host, preferences } from "../core/host.ts";
import { findLineStart, findSelectedPassage, getWholePassage, type Passage } from "./passage.ts";
import { Sequencer } from "./sequencer.ts";
import { Synthesizer } from "./synthesizer.ts";

const TICK_MS = 25;
/** Above one second, because the timers of a hidden webview are throttled to one call per second. */
const LOOKAHEAD_SECONDS = 1.5;
const START_DELAY_SECONDS = 0.1;
/** Lets the last notes decay before the audio context closes. */
const END_DELAY_SECONDS = 0.3;
const RESUME_TIMEOUT_MS = 2000;

export interface PlaybackRequest {
  text: string;
  /** The line to start at, unless `lines` is given. */
  startLine: number;
  /** If given, only these lines are played. */
  lines: LineRange | null;
  /** Its label is "Stop" during this playback. */
  button: HTMLElement;
  /** Receives locations in `text`. */
  highlightNotes(locations: NoteLocation[]): void;
}

interface Session {
  request: PlaybackRequest;
  context: AudioContext;
  /** `undefined` until the performance has arrived. */
  scheduler?: { playback: Playback; passage: Passage; sequencer: Sequencer; synthesizer: Synthesizer; timer: number };
}

export class Player {
  private session: Session | undefined;

  constructor(private readonly loopCheckbox: HTMLInputElement) {}

  isPlaying(button: HTMLElement): boolean {
    return this.session?.request.button === button;
  }

  /** Stops the current playback, and starts a new one unless the same button started the current one. */
  async togglePlayback(request: PlaybackRequest): Promise<void> {
    const wasPlaying = this.isPlaying(request.button);
    this.stop();
    if (wasPlaying) return;
    const session = { request, context: new AudioContext() };
    this.session = session;
    request.button.textContent = "Stop";
    try {
      const { text, startLine, lines } = request;
      const [playback] = await Promise.all([
        host.call("getPlayback", text, lines?.firstLine ?? startLine),
        resumeAudioContext(session.context),
      ]);
      if (this.session !== session) return;
      const passage = lines ? findSelectedPassage(playback.highlights, lines) : getWholePassage(playback);
      if (!passage?.end)
        throw new Error(lines ? "The selection has no notes to play." : "There are no notes to play yet.");
      this.startScheduler(
        session,
        playback,
        passage,
        lines ? passage.start : findLineStart(playback.highlights, startLine),
      );
    } catch (error) {
      if (this.session !== session) return;
      this.stop();
      throw error;
    }
  }

  /** Continues from the current position with the current tempo and loop settings. */
  applySettings(): void {
    const { session } = this;
    if (!session?.scheduler) return;
    const { playback, passage, sequencer, synthesizer, timer } = session.scheduler;
    clearInterval(timer);
    synthesizer.mute();
    this.startScheduler(session, playback, passage, sequencer.getPosition(session.context.currentTime));
  }

  stop(): void {
    if (!this.session) return;
    const { request, context, scheduler } = this.session;
    this.session = undefined;
    clearInterval(scheduler?.timer);
    void context.close();
    request.button.textContent = "Play";
    request.highlightNotes([]);
  }

  private startScheduler(session: Session, playback: Playback, passage: Passage, position: number): void {
    const { context, request } = session;
    const speed = preferences.tempoPercent / 100;
    const clockTime = context.currentTime + START_DELAY_SECONDS;
    const sequencer = new Sequencer(playback, {
      passage,
      position,
      clockTime,
      speed,
      isLooping: this.loopCheckbox.checked,
    });
    const synthesizer = new Synthesizer(context, playback.parts);
    let previousHighlights: NoteLocation[] = [];
    const runTick = () => {
      const { currentTime } = context;
      for (const note of sequencer.takeNotesBefore(currentTime + LOOKAHEAD_SECONDS)) synthesizer.scheduleNote(note);
      const highlights = sequencer.getHighlights(currentTime);
      if (
        highlights.length !== previousHighlights.length ||
        highlights.some((highlight, index) => highlight !== previousHighlights[index])
      ) {
        request.highlightNotes(highlights);
      }
      previousHighlights = highlights;
      if (sequencer.getPosition(currentTime) > passage.end + END_DELAY_SECONDS * speed) this.stop();
    };
    session.scheduler = { playback, passage, sequencer, synthesizer, timer: window.setInterval(runTick, TICK_MS) };
    runTick();
  }
}

/** The browser's autoplay policy may keep `context` suspended until the first user gesture. */
async function resumeAudioContext(context: AudioContext): Promise<void> {
  await Promise.race([context.resume(), new Promise((resolve) => setTimeout(resolve, RESUME_TIMEOUT_MS))]);
  if (context.state === "suspended" && !navigator.userActivation.hasBeenActive) {
    throw new Error("Click Play once to allow sound.");
  }
}
