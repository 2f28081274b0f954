// An engine whose calls are answered by `worker.ts`. birpc carries the calls; this file starts and replaces the worker.

import { createBirpc, type BirpcReturn } from "birpc";
import { ENGINE_CALLS, type Engine } from "clscope/element";
import type { Followers, PageFunctions, WorkerFailure, WorkerFunctions } from "./worker.js";

/** A launch may take as long as the user lets it. */
const NO_TIMEOUT = -1;
/** The calls that take {@link Followers}. */
const CANCELLABLE: (keyof Engine)[] = ["run", "check", "runProgram", "tune"];

/** One worker, from its start until it fails or is killed. */
class Connection {
  readonly #worker: Worker;
  readonly #remote: BirpcReturn<WorkerFunctions, PageFunctions>;
  readonly #followers = new Map<number, Followers>();
  #lastLaunchId = 0;

  constructor(url: URL) {
    const worker = (this.#worker = new Worker(url, { type: "module" }));
    this.#remote = createBirpc<WorkerFunctions, PageFunctions>(
      {
        reportProgress: (launchId, progress) => this.#followers.get(launchId)?.onProgress?.(progress),
        reportOutput: (launchId, ...output) => this.#followers.get(launchId)?.onOutput?.(...output),
      },
      {
        post: (message) => worker.postMessage(message),
        on: (receive) => worker.addEventListener("message", ({ data }) => void receive(data)),
        eventNames: ["cancel"],
        timeout: NO_TIMEOUT,
      },
    );
    worker.onerror = ({ message }) => this.#close(message || "it could not be loaded");
    // Only a secure page has locks.
    if (navigator.locks) this.#watchForDeath();
  }

  get isClosed(): boolean {
    return this.#remote.$closed;
  }

  async call(name: keyof Engine, args: unknown[]): Promise<unknown> {
    try {
      if (!CANCELLABLE.includes(name)) return await this.#remote.call(name, args);
      return await this.#launch(name, args[0], args[1] as Followers | undefined);
    } catch (thrown) {
      if (thrown instanceof Error) throw thrown;
      const failure = thrown as WorkerFailure;
      // A browser never asks again for a script that it has failed to import, but a new worker does.
      if (failure.name === "CL_COMPILER_NOT_AVAILABLE") this.#close(failure.message);
      throw Object.assign(new Error(), failure);
    }
  }

  async #launch(name: keyof Engine, launch: unknown, options: Followers = {}): Promise<unknown> {
    const { signal, onProgress, onOutput, ...sendable } = options;
    signal?.throwIfAborted();
    const launchId = ++this.#lastLaunchId;
    const cancel = (): void => void this.#remote.cancel(launchId);
    signal?.addEventListener("abort", cancel);
    this.#followers.set(launchId, { onProgress, onOutput });
    try {
      return await this.#remote.launch(launchId, name, launch, sendable);
    } finally {
      signal?.removeEventListener("abort", cancel);
      this.#followers.delete(launchId);
    }
  }

  /** No event tells of a worker that is killed, but a lock that it held is then free. */
  #watchForDeath(): void {
    const lock = `clscope worker ${crypto.randomUUID()}`;
    this.#remote
      .holdLock(lock)
      .then(() => navigator.locks.request(lock, () => this.#close("its worker was ended")))
      // The worker has failed already, or the user has blocked storage, and locks with it.
      .catch(() => {});
  }

  #close(reason: string): void {
    this.#worker.terminate();
    this.#remote.$close(new Error(`The compiler stopped: ${reason}.`));
  }
}

/** If the worker at `url` fails or is killed, the calls under way reject and the next call starts another. */
export function workerEngine(url: URL): Engine {
  let connection: Connection | undefined;
  const call = (name: keyof Engine, args: unknown[]): Promise<unknown> => {
    if (!connection || connection.isClosed) connection = new Connection(url);
    return connection.call(name, args);
  };
  return Object.fromEntries(ENGINE_CALLS.map((name) => [name, (...args: unknown[]) => call(name, args)])) as Engine;
}
