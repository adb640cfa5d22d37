/** Typed RPC over `postMessage`, between the extension host and the webview, and between the webview and its worker. */

import { getErrorMessage } from "./errors.ts";

export type Message =
  { id: number; method: string; args: unknown[] } | { id: number; result: unknown } | { id: number; error: string };

type Methods<T> = { [Name in keyof T]: (...args: never[]) => unknown };

export class Channel<Remote extends Methods<Remote>> {
  private readonly postMessage: (message: Message) => unknown;
  private readonly handlers: object;
  private readonly pendingCalls = new Map<number, { resolve(result: unknown): void; reject(error: Error): void }>();
  private nextId = 0;

  constructor(postMessage: (message: Message) => unknown, handlers: object = {}) {
    this.postMessage = postMessage;
    this.handlers = handlers;
  }

  call<Name extends keyof Remote & string>(method: Name, ...args: Parameters<Remote[Name]>) {
    const id = this.nextId++;
    return new Promise<Awaited<ReturnType<Remote[Name]>>>((resolve, reject) => {
      this.pendingCalls.set(id, { resolve, reject });
      this.postMessage({ id, method, args });
    });
  }

  /** Calls `method` and ignores its result or error. */
  notify<Name extends keyof Remote & string>(method: Name, ...args: Parameters<Remote[Name]>): void {
    this.postMessage({ id: this.nextId++, method, args });
  }

  async handleMessage(message: Message): Promise<void> {
    const { id } = message;
    if ("method" in message) {
      try {
        this.postMessage({ id, result: await this.invokeHandler(message.method, message.args) });
      } catch (error) {
        this.postMessage({ id, error: getErrorMessage(error) });
      }
      return;
    }
    const pendingCall = this.pendingCalls.get(id);
    this.pendingCalls.delete(id);
    if ("error" in message) pendingCall?.reject(new Error(message.error));
    else pendingCall?.resolve(message.result);
  }

  /** Rejects every pending call with `reason`. Use it when the remote endpoint has closed. */
  rejectPendingCalls(reason: Error): void {
    for (const pendingCall of this.pendingCalls.values()) pendingCall.reject(reason);
    this.pendingCalls.clear();
  }

  private invokeHandler(method: string, args: unknown[]): unknown {
    if (!Object.hasOwn(this.handlers, method)) throw new Error(`There is no method ${method}.`);
    return (Reflect.get(this.handlers, method) as (...args: unknown[]) => unknown)(...args);
  }
}
