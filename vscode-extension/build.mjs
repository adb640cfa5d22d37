import { cpSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { build } from "esbuild";

rmSync("dist", { recursive: true, force: true });
// The bundles run in the Node and Chromium of VS Code, which are older than the Node that builds them.
const target = ["node20", "chrome132"];
const commonOptions = { bundle: true, minify: true, keepNames: true, metafile: true, outdir: "dist", target };
const bundles = await Promise.all([
  build({
    ...commonOptions,
    entryPoints: ["src/extension.ts"],
    platform: "node",
    external: ["vscode"],
    outExtension: { ".js": ".cjs" },
  }),
  build({
    ...commonOptions,
    entryPoints: { preview: "webview/main.ts", worker: "webview/renderer/worker.ts", style: "webview/style.css" },
    format: "esm",
  }),
]);

// Verovio is under the LGPL, so it ships unbundled and a user can replace it.
for (const file of ["verovio.mjs", "verovio-module-hum.mjs"]) {
  cpSync(`node_modules/verovio/dist/${file}`, `dist/verovio/${file}`);
}
cpSync("webview/page.html", "dist/page.html");
cpSync("../examples", "dist/examples", { recursive: true });
writeFileSync("dist/LICENSES.txt", [".."].concat(getBundledPackages()).flatMap(readLicenceTexts).join("\n\n"));

function getBundledPackages() {
  const inputs = bundles.flatMap((bundle) => Object.keys(bundle.metafile.inputs));
  return [...new Set(inputs.flatMap((input) => input.match(/^.*node_modules\/(?:@[^/]+\/)?[^/]+/) ?? []))].sort();
}

function readLicenceTexts(directory) {
  const name = directory === ".." ? "kern-lsp" : directory.split("node_modules/").at(-1);
  return readdirSync(directory)
    .filter((file) => /^licen[cs]e/i.test(file))
    .map((file) => `== ${name}: ${file} ==\n\n${readFileSync(`${directory}/${file}`, "utf8")}`);
}
