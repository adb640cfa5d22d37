/** Finds the server executable. Only absolute paths are run, so that a workspace cannot supply the executable. */

import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import path from "node:path";
import { promisify } from "node:util";
import { getErrorMessage } from "../../shared/errors.ts";

const EXECUTABLE_NAME = process.platform === "win32" ? "kern-lsp.exe" : "kern-lsp";

export interface ServerLookupResult {
  executable?: string;
  /** One message for each rejected candidate, in lookup order. */
  failures: string[];
}

export async function findServer(
  configuredPath: string,
  extensionPath: string,
  searchPath: string,
): Promise<ServerLookupResult> {
  const executableOnPath = searchPath
    .split(path.delimiter)
    .map((directory) => path.join(directory, EXECUTABLE_NAME))
    .find((file) => path.isAbsolute(file) && existsSync(file));
  const candidates = [
    ...(configuredPath
      ? [{ origin: "The setting kernLsp.server.path", executable: expandHomeDirectory(configuredPath) }]
      : []),
    { origin: "The bundled server", executable: path.join(extensionPath, "bin", EXECUTABLE_NAME) },
    ...(executableOnPath ? [{ origin: "The server on PATH", executable: executableOnPath }] : []),
  ];
  const failures = [];
  for (const { origin, executable } of candidates) {
    const failure = await checkExecutable(executable);
    if (!failure) return { executable, failures };
    failures.push(`${origin} (${executable}) ${failure}.`);
  }
  return { failures: executableOnPath ? failures : [...failures, `There is no ${EXECUTABLE_NAME} on PATH.`] };
}

function expandHomeDirectory(file: string): string {
  return file.replace(/^~(?=[/\\])/, homedir);
}

/** Returns the reason that `executable` is unusable, or `undefined` if it is the server. */
async function checkExecutable(executable: string): Promise<string | undefined> {
  if (!path.isAbsolute(executable)) return "is not a full path";
  if (!existsSync(executable)) return "does not exist";
  try {
    const { stdout } = await promisify(execFile)(executable, ["--version"], { timeout: 20_000 });
    return stdout.startsWith("kern-lsp") ? undefined : "is some other program";
  } catch (error) {
    return `does not run: ${getErrorMessage(error).trim()}`;
  }
}
