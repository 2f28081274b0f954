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
/** By the id of the launch that started each. */
const debugSessions = new Map<number, clscope.DebugSession>();

type Callable = (...args: unknown[]) => unknown;

async function answer(job: () => unknown): Promise<unknown> {
  try {
    return await job();
  } catch (thrown) {
    const error = thrown instanceof Error ? thrown : new Error(String(thrown));
    const { diagnostics } = error as Partial<clscope.CLError>;
    // eslint-disable-next-line @typescript-eslint/only-throw-error
    throw { name: error.name, message: error.message, diagnostics } satisfies WorkerFailure;
  }
}

/** Calls `call` with the {@link Followers} that `launchId` stands for added to its last argument, the options. */
function followed(launchId: number, call: Callable, args: unknown[]): Promise<unknown> {
  const controller = new AbortController();
  launches.set(launchId, controller);
  const followers: Followers = {
    signal: controller.signal,
    onProgress: (progress) => void page.reportProgress(launchId, progress),
    onOutput: (...output) => void page.reportOutput(launchId, ...output),
  };
  const options = { ...(args.at(-1) as object), ...followers };
  return answer(() => call(...args.slice(0, -1), options)).finally(() => launches.delete(launchId));
}

const functions = {
  /** With a `launchId`, the call can be followed and cancelled. */
  call(name: keyof Engine, args: unknown[], launchId?: number): Promise<unknown> {
    const call = clscope[name] as Callable;
    return launchId ? followed(launchId, call, args) : answer(() => call(...args));
  },

  async startDebugger(args: unknown[], launchId: number): Promise<void> {
    debugSessions.set(launchId, (await functions.call("debug", args, launchId)) as clscope.DebugSession);
  },

  /** Calls a method of a debugger's session as `call` would, or reads a property. */
  askDebugger(
    sessionId: number,
    name: keyof clscope.DebugSession,
    args: unknown[],
    launchId?: number,
  ): Promise<unknown> {
    const session = debugSessions.get(sessionId);
    if (name === "dispose") debugSessions.delete(sessionId);
    const call: Callable = (...given) => {
      if (!session) throw new Error("The debugger has stopped.");
      const member = session[name];
      return typeof member === "function" ? (member as Callable).apply(session, given) : member;
    };
    return launchId ? followed(launchId, call, args) : answer(() => call(...args));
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
