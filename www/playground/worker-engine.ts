// An engine whose calls are answered by a worker.

import type { RunOptions } from "clscope";
import { ENGINE_CALLS, type Engine } from "clscope/element";
import { isLaunch, type Reply, type Request } from "./rpc.js";

interface Pending {
  resolve: (value: unknown) => void;
  reject: (error: Error) => void;
  onProgress?: (progress: number) => void;
}

/** If the worker at `url` fails or is killed, the calls under way reject and the next call starts another. */
export function workerEngine(url: URL): Engine {
  const pending = new Map<number, Pending>();
  let worker: Worker | undefined;
  let lastId = 0;

  function receive(sender: Worker, reply: Reply): void {
    // No event tells of a worker that is killed, but its lock is then free.
    if ("lock" in reply) return void navigator.locks.request(reply.lock, () => fail(sender, "its worker was ended"));
    const caller = pending.get(reply.id);
    if ("progress" in reply) return caller?.onProgress?.(reply.progress);
    pending.delete(reply.id);
    if ("value" in reply) return caller?.resolve(reply.value);
    caller?.reject(Object.assign(new Error(), reply.error));
    // A browser never asks again for a script that it has failed to import, but a new worker does.
    if (reply.error.name === "CL_COMPILER_NOT_AVAILABLE") fail(sender, reply.error.message);
  }

  function fail(failed: Worker, reason: string): void {
    if (failed !== worker) return;
    worker.terminate();
    worker = undefined;
    pending.forEach(({ reject }) => reject(new Error(`The compiler stopped: ${reason}.`)));
    pending.clear();
  }

  function start(): Worker {
    const started = new Worker(url, { type: "module" });
    started.onmessage = ({ data }: MessageEvent<Reply>) => receive(started, data);
    started.onerror = ({ message }) => fail(started, message || "it could not be loaded");
    return started;
  }

  const send = (request: Request): void => (worker ??= start()).postMessage(request);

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
