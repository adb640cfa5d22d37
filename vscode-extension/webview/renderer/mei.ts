/**
 * Verovio 6.3.0 omits `accid.ges` when it converts Humdrum, so a note whose accidental is not drawn would be natural in
 * the MEI. This module restores the attribute from the kern token that the note's ID names.
 */

import { parseNoteId } from "../../shared/noteLocation.ts";

const STEP_NAMES = "cdefgab";
const STEP_SEMITONES = [0, 2, 4, 5, 7, 9, 11];
/** Indexed by the alteration in semitones, plus 3. */
const GESTURAL_ACCIDENTALS = ["tf", "ff", "f", "n", "s", "ss", "ts"];
/** Matches a `staffDef` or `staff` start tag, or a whole `note` element. */
const ELEMENT = /<staff(?:Def)? [^>]*>|<note [^>]*\/>|<note [^]*?<\/note>/g;

export function restoreGesturalAccidentals(mei: string, kernText: string): string {
  const lines = kernText.split("\n");
  /** The semitones from written to sounding pitch, by staff number. */
  const transpositions = new Map<string | undefined, number>();
  let staffNumber: string | undefined;
  return mei.replace(ELEMENT, (element) => {
    if (!element.startsWith("<note")) {
      staffNumber = getAttribute(element, "n");
      const semitones = getAttribute(element, "trans.semi");
      if (semitones !== undefined) transpositions.set(staffNumber, Number(semitones));
      return element;
    }
    const location = parseNoteId(getAttribute(element, "xml:id") ?? "");
    const stepName = getAttribute(element, "pname");
    if (!location || !stepName || element.includes(" accid.ges=")) return element;
    const token = lines[location.line - 1]?.split(/\t+/)[location.field - 1];
    const kernNote = token?.split(/ +/)[Math.max(0, location.member - 1)] ?? "";
    const alteration = computeAlteration(kernNote, stepName, transpositions.get(staffNumber) ?? 0);
    const accidental = alteration === undefined ? undefined : GESTURAL_ACCIDENTALS[alteration + 3];
    if (!accidental || element.includes(" accid=")) return element;
    return element.replace("<note ", `<note accid.ges="${accidental}" `);
  });
}

/** Returns the semitones from the natural written step `stepName` to the pitch of `kernNote` as written. */
function computeAlteration(kernNote: string, stepName: string, transposition: number): number | undefined {
  const kernStepName = /[a-g]/i.exec(kernNote)?.[0].toLowerCase();
  if (!kernStepName) return undefined;
  const countCharacter = (character: string) => kernNote.split(character).length - 1;
  const alteration = countCharacter("#") - countCharacter("-");
  // The steps differ only under `*ITr`, where the kern is at sounding pitch. Under `*Tr` it is at written pitch.
  if (kernStepName === stepName) return alteration;
  const getSemitones = (name: string) => STEP_SEMITONES[STEP_NAMES.indexOf(name)] ?? 0;
  const difference = getSemitones(kernStepName) + alteration - transposition - getSemitones(stepName);
  return difference - 12 * Math.round(difference / 12);
}

function getAttribute(element: string, name: string): string | undefined {
  return element.slice(0, element.indexOf(">")).split(` ${name}="`)[1]?.split('"')[0];
}
