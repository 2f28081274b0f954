// Compiles and runs for the page, so that typing never waits. It has its own wasm instance and GPU device.
// `worker-engine.ts` is the page's end of the connection.

import { createBirpc } from "birpc";
import * as clscope from "clscope";
import type { Engine } from "clscope/element";

/** What the worker can call in the page. */
export interface PageFunctions {
  reportProgress(launchId: number, progress: number): void;
  reportOutput(launchId: number, ...output: Parameters<NonNullable<Followers["onOutput"]>>): void;
}

/** The options that cannot be sent. */
export type Followers = Pick<clscope.RunOptions, "signal" | "onProgress"> & Pick<clscope.ProgramOptions, "onOutput">;

/** How a call fails. An `Error` would lose its `name` on the way to the page. */
export interface WorkerFailure {
  name: string;
  message: string;
  diagnostics?: clscope.Diagnostic[];
}

const launches = new Map<number, AbortController>();

const functions = {
  async call(name: keyof Engine, args: unknown[]): Promise<unknown> {
    try {
      return await (clscope[name] as (...args: unknown[]) => Promise<unknown>)(...args);
    } catch (thrown) {
      const error = thrown instanceof Error ? thrown : new Error(String(thrown));
      const { diagnostics } = error as Partial<clscope.CLError>;
      // eslint-disable-next-line @typescript-eslint/only-throw-error
      throw { name: error.name, message: error.message, diagnostics } satisfies WorkerFailure;
    }
  },

  /** `call` with {@link Followers}, for which `launchId` stands. */
  launch(launchId: number, name: keyof Engine, launch: unknown, options: object): Promise<unknown> {
    const controller = new AbortController();
    launches.set(launchId, controller);
    const followers: Followers = {
      signal: controller.signal,
      onProgress: (progress) => void page.reportProgress(launchId, progress),
      onOutput: (...output) => void page.reportOutput(launchId, ...output),
    };
    return functions.call(name, [launch, { ...options, ...followers }]).finally(() => launches.delete(launchId));
  },

  cancel(launchId: number): void {
    launches.get(launchId)?.abort();
  },

  /** Takes a lock of that name, and holds it for as long as the worker lives. */
  holdLock(name: string): Promise<void> {
    return new Promise((resolve, reject) => {
      const holdForEver = (): Promise<never> => new Promise(() => resolve());
      navigator.locks.request(name, holdForEver).catch(reject);
    });
  },
};

export type WorkerFunctions = typeof functions;

const page = createBirpc<PageFunctions, object>(functions, {
  post: (message) => postMessage(message),
  on: (receive) => addEventListener("message", ({ data }) => void receive(data)),
  eventNames: ["reportProgress", "reportOutput"],
});
