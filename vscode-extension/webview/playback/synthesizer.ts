/** Additive synthesis, so that the extension needs no audio samples. Each part has a timbre and a stereo position. */

import type { Playback } from "../../shared/protocol.ts";
import { getTimbre, type Timbre } from "./timbres.ts";

type Note = Playback["notes"][number];

/** At a velocity of 127. */
const MAX_GAIN = 0.45;
const MAX_PAN = 0.6;
const RELEASE_SECONDS = 0.03;
const PERCUSSION_TIMBRE: Timbre = { harmonics: [1], attackSeconds: 0.002, decaySeconds: 0.05, sustainLevel: 0 };
const NOISE_SECONDS = 0.5;

interface PartChannel {
  timbre: Timbre;
  /** `undefined` for percussion. */
  wave: PeriodicWave | undefined;
  input: AudioNode;
}

export class Synthesizer {
  private readonly output: GainNode;
  private readonly channels: PartChannel[];
  private noise: AudioBuffer | undefined;

  constructor(
    private readonly context: AudioContext,
    parts: Playback["parts"],
  ) {
    this.output = new GainNode(context);
    // Prevents clipping when many notes play at once. The threshold is high, so that dynamics remain audible.
    const limiter = new DynamicsCompressorNode(context, { threshold: -6, knee: 6, ratio: 20 });
    this.output.connect(limiter).connect(context.destination);
    this.channels = parts.map(({ program, isPercussion }, index) => {
      const timbre = isPercussion ? PERCUSSION_TIMBRE : getTimbre(program);
      const pan = parts.length > 1 ? MAX_PAN * ((2 * index) / (parts.length - 1) - 1) : 0;
      const input = new StereoPannerNode(context, { pan });
      input.connect(new GainNode(context, { gain: parts.length ** -0.4 })).connect(this.output);
      return {
        timbre,
        input,
        wave: isPercussion ? undefined : new PeriodicWave(context, { imag: [0, ...timbre.harmonics] }),
      };
    });
  }

  /** The times of `note` are on the clock of the audio context. */
  scheduleNote({ start, duration, pitch, velocity, part }: Note): void {
    const channel = this.channels[part];
    if (!channel) return;
    const { attackSeconds, decaySeconds, sustainLevel } = channel.timbre;
    const frequency = 440 * 2 ** ((pitch - 69) / 12);
    // The square law of the General MIDI recommendation: 40 log(velocity / 127) dB.
    const peakGain = MAX_GAIN * (velocity / 127) ** 2;
    const attackEnd = start + Math.min(attackSeconds, duration / 2);
    const releaseTime = Math.max(attackEnd, start + duration - RELEASE_SECONDS);
    const envelope = new GainNode(this.context, { gain: 0 });
    envelope.gain
      .setValueAtTime(0, start)
      .linearRampToValueAtTime(peakGain, attackEnd)
      .setTargetAtTime(peakGain * sustainLevel, attackEnd, decaySeconds)
      .setTargetAtTime(0, releaseTime, RELEASE_SECONDS);
    envelope.connect(channel.input);
    let source: AudioScheduledSourceNode;
    if (channel.wave) {
      source = new OscillatorNode(this.context, { frequency, periodicWave: channel.wave });
      source.connect(envelope);
    } else {
      source = new AudioBufferSourceNode(this.context, { buffer: this.getNoise() });
      source
        .connect(new BiquadFilterNode(this.context, { frequency: Math.min(16_000, 32 * frequency) }))
        .connect(envelope);
    }
    source.start(start);
    source.stop(releaseTime + 8 * RELEASE_SECONDS);
  }

  /** Fades out the sounding notes, and mutes the scheduled ones. */
  mute(): void {
    this.output.gain.setTargetAtTime(0, this.context.currentTime, RELEASE_SECONDS / 3);
    setTimeout(() => this.output.disconnect(), 4000 * RELEASE_SECONDS);
  }

  private getNoise(): AudioBuffer {
    if (!this.noise) {
      const { sampleRate } = this.context;
      this.noise = new AudioBuffer({ sampleRate, length: Math.ceil(NOISE_SECONDS * sampleRate) });
      this.noise.copyToChannel(
        Float32Array.from({ length: this.noise.length }, () => 2 * Math.random() - 1),
        0,
      );
    }
    return this.noise;
  }
}
