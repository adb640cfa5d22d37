// Prints the seconds that Verovio takes to read the files.

import console from 'node:console';
import { readFileSync } from 'node:fs';
import { performance } from 'node:perf_hooks';
import process from 'node:process';

const dist = '../../../../../vscode-extension/node_modules/verovio/dist';
const { default: createModule } = await import(`${dist}/verovio-module-hum.mjs`);
const { VerovioToolkit } = await import(`${dist}/verovio.mjs`);

const toolkit = new VerovioToolkit(await createModule());
toolkit.setOptions({ inputFrom: 'humdrum', breaks: 'none' });
const texts = process.argv.slice(2).map((path) => readFileSync(path, 'utf8'));
toolkit.loadData(texts[0]);
const start = performance.now();
texts.forEach((text) => toolkit.loadData(text));
console.log((performance.now() - start) / 1000);
