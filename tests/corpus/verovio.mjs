// Loads each kern file of a directory in Verovio, and prints its name and how many notes Verovio found.

import { readdirSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { pathToFileURL } from "node:url";

const { resolve } = createRequire(new URL("../../vscode-extension/package.json", import.meta.url));
const importModule = (name) => import(pathToFileURL(resolve(name)));
const { VerovioToolkit } = await importModule("verovio/esm");
const { default: createModule } = await importModule("verovio/wasm-hum");

const toolkit = new VerovioToolkit(await createModule());
toolkit.setOptions({ inputFrom: "humdrum", breaks: "none", header: "none", footer: "none" });
const directory = process.argv[2];
for (const name of readdirSync(directory)) {
  const isLoaded = toolkit.loadData(readFileSync(join(directory, name), "utf8"));
  const notes = isLoaded ? (toolkit.getMEI().match(/<note /g) ?? []).length : 0;
  console.log(`${name}\t${notes}`);
}
