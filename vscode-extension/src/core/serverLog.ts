/** Shows the server's log at its own levels. The client library would show every line as an error. */

import { createInterface } from "node:readline";
import type { Readable } from "node:stream";
import type { LogOutputChannel } from "vscode";

export function forwardLog(input: Readable, channel: LogOutputChannel): void {
  createInterface({ input }).on("line", (line) => {
    const { level, message } = parseLogLine(line);
    channel[level](message);
  });
}

export function parseLogLine(line: string): { level: "info" | "warn" | "error"; message: string } {
  const [, level, message = line] = /^ *(DEBUG|INFO|WARN|ERROR) (.*)/.exec(line) ?? [];
  // The channel hides its debug level by default, and `KERN_LSP_LOG` has already selected these lines.
  if (level === "DEBUG" || level === "INFO") return { level: "info", message };
  return { level: level === "WARN" ? "warn" : "error", message };
}
