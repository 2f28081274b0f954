// An engine whose calls are answered by `worker.ts`. birpc carries the calls; this file starts and replaces the worker.

import { createBirpc, type BirpcReturn } from "birpc";
import { ENGINE_CALLS, type Engine, type Stepper } from "clscope/element";
import type { Followers, PageFunctions, WorkerFailure, WorkerFunctions } from "./worker.js";

/** A launch may take as long as the user lets it. */
const NO_TIMEOUT = -1;
/** Sends a call to the worker. With a `launchId`, its last argument gets {@link Followers} there. */
type Send = (args: unknown[], launchId?: number) => Promise<unknown>;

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

  call(name: keyof Engine, args: unknown[]): Promise<unknown> {
    if (name === "debug") return this.#startDebugger(args[0], args[1] as Followers | undefined);
    return this.#send((...sent) => this.#remote.call(name, ...sent), args);
  }

  /** The session stays in the worker, and what is returned passes each call on to it. */
  async #startDebugger(launch: unknown, options: Followers = {}): Promise<Stepper> {
    let id = 0;
    const { signal = new AbortController().signal, onProgress } = options;
    await this.#send(
      (args, launchId) => this.#remote.startDebugger(args, (id = launchId!)),
      [launch, { ...options, signal }],
    );
    // Its moves report their progress to the same function as its start.
    this.#followers.set(id, { onProgress });
    const ask = (name: keyof Stepper, args: unknown[]): Promise<unknown> => {
      if (name === "dispose") this.#followers.delete(id);
      return this.#send((...sent) => this.#remote.askDebugger(id, name, ...sent), args);
    };
    return new Proxy({} as Stepper, {
      get(_, name: keyof Stepper | "then") {
        // With a `then`, it would be taken for a promise.
        if (name === "then") return undefined;
        return name === "state" ? ask(name, []) : (...args: unknown[]) => ask(name, args);
      },
    });
  }

  async #send(send: Send, args: unknown[]): Promise<unknown> {
    try {
      const { signal, onProgress, onOutput } = Object(args.at(-1)) as Followers;
      return await (signal || onProgress || onOutput ? this.#sendFollowed(send, args) : send(args));
    } catch (thrown) {
      if (thrown instanceof Error) throw thrown;
      const failure = thrown as WorkerFailure;
      // A browser never asks again for a script that it has failed to import, but a new worker does.
      if (failure.name === "CL_COMPILER_NOT_AVAILABLE") this.#close(failure.message);
      throw Object.assign(new Error(), failure);
    }
  }

  /** The last argument has {@link Followers}, which stay in the page. */
  async #sendFollowed(send: Send, args: unknown[]): Promise<unknown> {
    const { signal, onProgress, onOutput, ...sendable } = args.at(-1) as Followers;
    signal?.throwIfAborted();
    const launchId = ++this.#lastLaunchId;
    const cancel = (): void => void this.#remote.cancel(launchId);
    signal?.addEventListener("abort", cancel);
    this.#followers.set(launchId, { onProgress, onOutput });
    try {
      return await send([...args.slice(0, -1), sendable], launchId);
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
  const calls: unknown = Object.fromEntries(
    ENGINE_CALLS.map((name) => [name, (...args: unknown[]) => call(name, args)]),
  );
  return calls as Engine;
}
