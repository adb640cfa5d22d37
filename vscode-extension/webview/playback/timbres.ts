/** One timbre for each family of General MIDI instruments. */

export interface Timbre {
  /** The amplitudes of the harmonics, from the fundamental. */
  harmonics: number[];
  attackSeconds: number;
  /** The time constant of the decay to `sustainLevel`. */
  decaySeconds: number;
  /** A fraction of the peak gain. */
  sustainLevel: number;
}

const PIANO = { harmonics: [1, 0.35, 0.18, 0.06, 0.03], attackSeconds: 0.008, decaySeconds: 0.5, sustainLevel: 0.2 };
const PLUCKED = {
  harmonics: [1, 0.7, 0.55, 0.4, 0.3, 0.2, 0.12, 0.08],
  attackSeconds: 0.004,
  decaySeconds: 0.3,
  sustainLevel: 0.05,
};
const MALLET = { harmonics: [1, 0, 0.05, 0.3], attackSeconds: 0.003, decaySeconds: 0.25, sustainLevel: 0 };
const ORGAN = {
  harmonics: [1, 0.6, 0.25, 0.35, 0, 0.12, 0, 0.15],
  attackSeconds: 0.02,
  decaySeconds: 0.05,
  sustainLevel: 0.6,
};
const STRINGS = {
  harmonics: [1, 0.55, 0.38, 0.26, 0.2, 0.12, 0.08, 0.05],
  attackSeconds: 0.05,
  decaySeconds: 0.2,
  sustainLevel: 0.65,
};
const VOICE = { harmonics: [1, 0.5, 0.3, 0.06, 0.02], attackSeconds: 0.05, decaySeconds: 0.2, sustainLevel: 0.65 };
const BRASS = {
  harmonics: [0.7, 1, 0.8, 0.55, 0.35, 0.2, 0.1],
  attackSeconds: 0.03,
  decaySeconds: 0.1,
  sustainLevel: 0.65,
};
const DOUBLE_REED = {
  harmonics: [0.5, 0.7, 1, 0.4, 0.3, 0.1],
  attackSeconds: 0.025,
  decaySeconds: 0.1,
  sustainLevel: 0.6,
};
const CLARINET = {
  harmonics: [1, 0.04, 0.55, 0.05, 0.25, 0, 0.1],
  attackSeconds: 0.03,
  decaySeconds: 0.1,
  sustainLevel: 0.6,
};
const FLUTE = { harmonics: [1, 0.15, 0.05], attackSeconds: 0.04, decaySeconds: 0.1, sustainLevel: 0.65 };

/** The first zero-based program of each range, in ascending order. */
const TIMBRES_BY_PROGRAM: [number, Timbre][] = [
  [0, PIANO],
  [6, PLUCKED],
  [8, MALLET],
  [16, ORGAN],
  [24, PLUCKED],
  [40, STRINGS],
  [45, PLUCKED],
  [47, MALLET],
  [48, STRINGS],
  [52, VOICE],
  [55, BRASS],
  [64, DOUBLE_REED],
  [71, CLARINET],
  [72, FLUTE],
  [80, ORGAN],
  [104, PLUCKED],
  [108, MALLET],
  [109, DOUBLE_REED],
  [110, STRINGS],
  [111, DOUBLE_REED],
  [112, MALLET],
];

export function getTimbre(program: number): Timbre {
  return TIMBRES_BY_PROGRAM.findLast(([firstProgram]) => firstProgram <= program)?.[1] ?? PIANO;
}
