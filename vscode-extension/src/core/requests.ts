/** Types of the requests that the extension sends directly, outside the client library. */

import type { CodeAction, CodeActionParams } from "vscode-languageclient/node";
import type { Requests as KernRequests } from "../../shared/protocol.ts";

export interface Requests extends KernRequests {
  "textDocument/codeAction": { params: CodeActionParams; result: CodeAction[] | null };
  "codeAction/resolve": { params: CodeAction; result: CodeAction };
}

export type RequestParams<Method extends keyof Requests> = Requests[Method]["params"];
export type RequestResult<Method extends keyof Requests> = Requests[Method]["result"];
