// The launch that a session's kernel would run with: what the user gave, and the core's suggestion for the rest.
//
// Suggesting needs the full wasm module and trial runs. So it starts only when a run or a view asks, and after an edit it
// waits for a pause.

import { messageOf } from "../errors.js";
import type { KernelReport, SuggestedLaunch } from "../index.js";
import { localEngine, type Engine } from "./engine.js";
import { parametersOf } from "./project/follow.js";
import { isSame } from "./project/records.js";
import type { Setup } from "./setup.js";

const PAUSE_MS = 200;

/** The launch that runs `kernel` with what `setup` gives and suggested values for the rest, for `run` or `check`. */
export async function launchOf(setup: Setup, kernel: KernelReport, engine = localEngine): Promise<SuggestedLaunch> {
  if (typeof setup.source !== "string")
    throw new Error("A code object holds machine code: it can be inspected, not run.");
  return (await import("./run/complete.js")).completeLaunch(setup, kernel, engine);
}

/** What a launch does not depend on is left out. */
const launchPart = (setup: Setup): Setup => ({
  ...setup,
  registers: undefined,
  ptxasLog: undefined,
  expect: undefined,
});

export class Suggestion {
  failure?: string;
  #asked?: { setup: Setup; launch: Promise<SuggestedLaunch> };
  #newest?: { kernel: KernelReport; launch: SuggestedLaunch };
  #waitingFor?: Setup;
  #timer?: ReturnType<typeof setTimeout>;

  constructor(
    private readonly engine: Engine,
    private readonly onArrival: () => void,
  ) {}

  /** The newest launch that was made for a kernel of this name and signature. An edit may have outdated it. */
  newest(kernel: KernelReport): SuggestedLaunch | undefined {
    const { kernel: other, launch } = this.#newest ?? {};
    return other?.name === kernel.name && isSame(parametersOf(other), parametersOf(kernel)) ? launch : undefined;
  }

  /** Asks for the launch of `setup`, unless another setup comes very soon. */
  soon(setup: Setup, kernel: KernelReport): void {
    if (setup === this.#waitingFor) return;
    this.#waitingFor = setup;
    clearTimeout(this.#timer);
    // `failure` has the reason.
    this.#timer = setTimeout(() => void this.now(setup, kernel).catch(() => {}), this.#asked ? PAUSE_MS : 0);
  }

  now(setup: Setup, kernel: KernelReport): Promise<SuggestedLaunch> {
    clearTimeout(this.#timer);
    const key = { ...launchPart(setup), kernel: kernel.name };
    // A failure may have been the network's, so it is not kept.
    if (this.#asked && !this.failure && isSame(this.#asked.setup, key)) return this.#asked.launch;
    const asked = (this.#asked = { setup: key, launch: launchOf(setup, kernel, this.engine) });
    const settle = (launch?: SuggestedLaunch, failure?: string): void => {
      if (asked !== this.#asked) return;
      [this.#newest, this.failure] = [launch && { kernel, launch }, failure];
      this.onArrival();
    };
    asked.launch.then(settle, (error) => settle(undefined, messageOf(error)));
    return asked.launch;
  }

  clear(): void {
    clearTimeout(this.#timer);
    this.#asked = this.#newest = this.#waitingFor = this.failure = undefined;
  }
}
