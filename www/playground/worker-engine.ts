// An engine whose calls are answered by a worker.

import type { RunOptions } from "clscope";
import { ENGINE_CALLS, type Engine } from "clscope/element";
import { isLaunch, type Reply, type Request } from "./rpc.js";

interface Pending {
  resolve: (value: unknown) => void;
  reject: (error: Error) => void;
  onProgress?: (progress: number) => void;
}

/** If the worker at `url` fails, the calls under way reject and the next call starts another. */
export function workerEngine(url: URL): Engine {
  const pending = new Map<number, Pending>();
  let worker: Worker | undefined;
  let lastId = 0;

  function receive({ data: reply }: MessageEvent<Reply>): void {
    const caller = pending.get(reply.id);
    if ("progress" in reply) return caller?.onProgress?.(reply.progress);
    pending.delete(reply.id);
    if ("error" in reply) caller?.reject(Object.assign(new Error(), reply.error));
    else caller?.resolve(reply.value);
  }

  function fail({ message }: ErrorEvent): void {
    worker?.terminate();
    worker = undefined;
    pending.forEach(({ reject }) => reject(new Error(`The compiler stopped: ${message || "it could not be loaded"}.`)));
    pending.clear();
  }

  function send(request: Request): void {
    worker ??= Object.assign(new Worker(url, { type: "module" }), { onmessage: receive, onerror: fail });
    worker.postMessage(request);
  }

  function ask(call: keyof Engine, args: unknown[]): Promise<unknown> {
    const id = ++lastId;
    const { signal, onProgress, ...options } = isLaunch(call) ? ((args[1] ?? {}) as RunOptions) : ({} as RunOptions);
    const abort = (): void => send({ id, abort: true });
    return new Promise((resolve, reject) => {
      signal?.throwIfAborted();
      signal?.addEventListener("abort", abort);
      send({ id, call, args: isLaunch(call) ? [args[0], options] : args });
      pending.set(id, { resolve, reject, onProgress });
    }).finally(() => signal?.removeEventListener("abort", abort));
  }

  return Object.fromEntries(ENGINE_CALLS.map((call) => [call, (...args: unknown[]) => ask(call, args)])) as Engine;
}
