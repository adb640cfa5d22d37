/** Maps line numbers from one version of a text to another. */

/** Takes and returns 1-based line numbers. The result is `undefined` for a line that was changed or deleted. */
export type LineMap = (line: number) => number | undefined;

export function splitLines(text: string): string[] {
  return text.split(/\r\n|\r|\n/);
}

/** Maps the common prefix and suffix, and between them the unchanged lines if the line counts are equal. */
export function createLineMap(oldLines: string[], newLines: string[]): LineMap {
  const maxLength = Math.min(oldLines.length, newLines.length);
  let [prefixLength, suffixLength] = [0, 0];
  while (prefixLength < maxLength && oldLines[prefixLength] === newLines[prefixLength]) prefixLength++;
  while (prefixLength + suffixLength < maxLength && oldLines.at(-1 - suffixLength) === newLines.at(-1 - suffixLength)) {
    suffixLength++;
  }
  const offset = newLines.length - oldLines.length;
  return (line) => {
    if (line <= prefixLength) return line;
    if (line > oldLines.length - suffixLength) return line + offset;
    return offset === 0 && oldLines[line - 1] === newLines[line - 1] ? line : undefined;
  };
}

export function composeLineMaps(first: LineMap, second: LineMap): LineMap {
  return (line) => {
    const intermediateLine = first(line);
    return intermediateLine === undefined ? undefined : second(intermediateLine);
  };
}

/** Omits the `locations` whose lines have no mapping. */
export function mapLocations<T extends { line: number }>(locations: T[], mapLine: LineMap): T[] {
  return locations.flatMap((location) => {
    const line = mapLine(location.line);
    return line === undefined ? [] : [{ ...location, line }];
  });
}
