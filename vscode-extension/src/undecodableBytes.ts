/** Maps each U+FFFD in a saved file back to the bytes that it was decoded from. */

const REPLACEMENT_CHARACTER = "\ufffd";
/** How U+FFFD is saved in UTF-8, Windows-1252 and ISO 8859-2. */
const ENCODED_REPLACEMENTS = ["\xef\xbf\xbd", "\x9d", "&#65533;"];
const CONTEXT_LENGTH = 200;

/** By VS Code encoding ID, the byte sequences that decode to one U+FFFD each, unless the group `valid` matches. */
const UNDECODABLE_PATTERNS: Partial<Record<string, RegExp>> = (() => {
  // Unicode Standard, table 3-7: the first two bytes of the three-byte and four-byte sequences.
  const tail = "[\x80-\xbf]";
  const prefix3 = `(?:\xe0[\xa0-\xbf]|\xed[\x80-\x9f]|[\xe1-\xec\xee\xef]${tail})`;
  const prefix4 = `(?:\xf0[\x90-\xbf]|\xf4[\x80-\x8f]|[\xf1-\xf3]${tail})`;
  const complete = `\xef\xbf\xbd|(?<valid>[\xc2-\xdf]${tail}|${prefix3}${tail}|${prefix4}${tail}{2})`;
  return {
    // TextDecoder replaces a truncated sequence as a whole. After a BOM, iconv-lite replaces each of its bytes.
    utf8: new RegExp(`${complete}|${prefix3}|${prefix4}${tail}?|[\x80-\xff]`, "g"),
    utf8bom: new RegExp(`${complete}|[\x80-\xff]`, "g"),
    windows1252: /[\x81\x8d\x8f\x90\x9d]/g,
    // Every byte is defined, but undoing a reload can restore a U+FFFD, which is escaped before the save.
    iso88592: /&#65533;/g,
  };
})();

/** One U+FFFD. The strings hold one byte per character, apart from other occurrences of U+FFFD in the context. */
interface Occurrence {
  bytes: string;
  before: string;
  after: string;
  /** The enclosing tab-delimited field, with this occurrence marked. Edits to other spines do not change it. */
  field: string;
}

export class UndecodableBytes {
  /** By file name, newest first. Old snapshots are kept because undo can restore text that a save has deleted. */
  private readonly snapshots = new Map<string, Occurrence[][]>();

  recordContent(fileName: string, content: Buffer, encoding: string): void {
    const { occurrences } = scanContent(content, encoding);
    // VS Code does not wait for a slow extension host, so `content` may be the result of the save to be repaired.
    const mayBeLossy = occurrences.every(({ bytes }) => ENCODED_REPLACEMENTS.includes(bytes));
    if (occurrences.length > 0 && !(mayBeLossy && this.snapshots.has(fileName))) {
      this.addSnapshot(fileName, occurrences);
    }
  }

  copySnapshots(sourceFileName: string, targetFileName: string): void {
    for (const snapshot of this.snapshots.get(sourceFileName)?.toReversed() ?? []) {
      this.addSnapshot(targetFileName, snapshot);
    }
  }

  /** Returns `saved` with the recorded bytes in place of each encoded U+FFFD. */
  restoreBytes(fileName: string, saved: Buffer, encoding: string): Buffer {
    const { text, occurrences } = scanContent(saved, encoding);
    if (occurrences.length === 0) return saved;
    const fileSnapshots = this.snapshots.get(fileName) ?? [];
    // A field may have been pasted from another file.
    const indexes = [...fileSnapshots, ...[...this.snapshots.values()].flat()].map(groupByField);
    const fileOccurrences = fileSnapshots.flat();

    for (const [field, group] of groupByField(occurrences)) {
      const sourceGroups = indexes.map((index) => index.get(field)).filter((source) => source !== undefined);
      // Identical fields correspond in order, unless some were added or removed.
      const isAligned = sourceGroups[0]?.length === group.length;
      const candidates = sourceGroups.length > 0 ? sourceGroups.flat() : fileOccurrences;
      group.forEach((occurrence, index) => {
        const source = isAligned ? candidates[index] : findLongestContextMatch(occurrence, candidates);
        if (source) occurrence.bytes = source.bytes;
      });
    }
    const parts = text.split(REPLACEMENT_CHARACTER).map((part, index) => part + (occurrences[index]?.bytes ?? ""));
    return Buffer.from(parts.join(""), "latin1");
  }

  private addSnapshot(fileName: string, occurrences: Occurrence[]): void {
    const signature = computeSignature(occurrences);
    const olderSnapshots =
      this.snapshots.get(fileName)?.filter((snapshot) => computeSignature(snapshot) !== signature) ?? [];
    this.snapshots.set(fileName, [occurrences, ...olderSnapshots]);
  }
}

/** `text` has one character per byte of `content`, but U+FFFD for each sequence that decodes to it. */
function scanContent(content: Buffer, encoding: string): { text: string; occurrences: Occurrence[] } {
  const pattern = UNDECODABLE_PATTERNS[encoding];
  if (!pattern) return { text: "", occurrences: [] };
  const sequences: string[] = [];
  const text = content.toString("latin1").replace(pattern, (sequence: string, valid: unknown) => {
    if (valid === sequence) return sequence;
    sequences.push(sequence);
    return REPLACEMENT_CHARACTER;
  });
  let offset = -1;
  const occurrences = sequences.map((bytes) => {
    offset = text.indexOf(REPLACEMENT_CHARACTER, offset + 1);
    const before = text.slice(Math.max(0, offset - CONTEXT_LENGTH), offset);
    const after = text.slice(offset + 1, offset + 1 + CONTEXT_LENGTH);
    const field = [before.split(/[\t\r\n]/).at(-1), after.split(/[\t\r\n]/, 1)[0]].join("\t");
    return { bytes, before, after, field };
  });
  return { text, occurrences };
}

function computeSignature(occurrences: Occurrence[]): string {
  return occurrences.map(({ field, bytes }) => `${field}\t${bytes}`).join("\n");
}

function groupByField(occurrences: Occurrence[]): Map<string, Occurrence[]> {
  const groups = new Map<string, Occurrence[]>();
  for (const occurrence of occurrences) {
    const group = groups.get(occurrence.field) ?? [];
    group.push(occurrence);
    groups.set(occurrence.field, group);
  }
  return groups;
}

/** Returns the first of `candidates` that shares the most adjacent text with `target`. */
function findLongestContextMatch(target: Occurrence, candidates: Occurrence[]): Occurrence | undefined {
  let bestCandidate: Occurrence | undefined;
  let bestLength = -1;
  for (const candidate of candidates) {
    let [left, right] = [0, 0];
    while (left < target.before.length && target.before.at(-1 - left) === candidate.before.at(-1 - left)) left++;
    while (right < target.after.length && target.after[right] === candidate.after[right]) right++;
    if (left + right > bestLength) [bestCandidate, bestLength] = [candidate, left + right];
  }
  return bestCandidate;
}
