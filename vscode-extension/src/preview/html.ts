import { randomUUID } from "node:crypto";
import { readFileSync } from "node:fs";
import { Uri, type Webview } from "vscode";

/** The HTML contains no document text, which the webview receives only through messages. */
export function loadWebviewHtml(webview: Webview, extensionUri: Uri): void {
  const distUri = Uri.joinPath(extensionUri, "dist");
  webview.options = { enableScripts: true, enableForms: false, localResourceRoots: [distUri] };
  webview.html = readFileSync(Uri.joinPath(distUri, "page.html").fsPath, "utf8")
    .replaceAll("{{nonce}}", randomUUID())
    .replaceAll("{{cspSource}}", webview.cspSource)
    .replaceAll("{{dist}}", webview.asWebviewUri(distUri).toString());
}
