// Runs and checks a session's kernel, one launch at a time. Nothing here starts unless the user asks.

import { messageOf } from "../errors.js";
import type { CheckResult, DeviceSummary, KernelReport, Launch, LaunchResult, Report, RunOptions } from "../index.js";
import { launchOf } from "./arguments.js";
import type { Engine } from "./engine.js";
import { WARM_UP_MS, type Timing } from "./run/timing.js";
import type { Setup } from "./setup.js";
import { languageOf } from "./syntax.js";

export type Action = "run" | "check" | "sweep";

export interface Outcome<Result> {
  /** What was launched, to tell whether the user has changed it since. */
  setup: Setup;
  kernel: KernelReport;
  launch: Launch;
  result: Result;
}

/** What an execution needs of the `Session` that owns it. */
interface Owner {
  readonly engine: Engine;
  readonly setup: Setup;
  readonly report?: Report;
  readonly current?: { kernel: KernelReport; device: DeviceSummary };
  readonly stale: boolean;
  readonly device: Setup["device"];
  notify(): void;
  refresh(): void;
  settled(): Promise<void>;
}

/** The launch in progress, and the results of the last ones. */
export class Execution {
  /** `progress` goes from 0 to 1. */
  active?: { action: Action; progress: number; controller: AbortController };
  failure?: { action: Action; name: string; message: string };
  ran?: Outcome<LaunchResult>;
  checked?: Outcome<CheckResult>;
  /** `model` names the device whose occupancy was predicted. */
  swept?: Outcome<Timing[]> & { model: string };
  /** Whether the user wants the simulator although there is a GPU. */
  simulate = false;

  constructor(private readonly session: Owner) {}

  /** Runs on the live adapter if it can. Without one, the simulator has the limits of the session's device. */
  run(): Promise<void> {
    const { engine } = this.session;
    return this.perform("run", async (subject, options) => {
      const onGpu = !this.simulate && (await engine.webgpuStatus()).available;
      // With no device named, the simulator takes what WebGPU cannot run.
      const where = onGpu && { device: undefined, warmUpMs: WARM_UP_MS };
      const result = await engine.run(subject.launch, { ...options, ...where, expect: subject.setup.expect });
      options.signal?.throwIfAborted();
      this.ran = { ...subject, result };
      // A kernel's sub-group size on the live adapter is only known once it has run.
      if (onGpu) this.session.refresh();
    });
  }

  check(): Promise<void> {
    return this.perform("check", async (subject, options) => {
      const result = await this.session.engine.check(subject.launch, options);
      options.signal?.throwIfAborted();
      this.checked = { ...subject, result };
    });
  }

  /** Cancels any job in progress and does `job`. Its `options` have a signal, progress and the device to simulate. */
  async perform(
    action: Action,
    job: (subject: Omit<Outcome<never>, "result">, options: RunOptions) => Promise<void>,
  ): Promise<void> {
    const { session } = this;
    this.cancel();
    const active = (this.active = { action, progress: 0, controller: new AbortController() });
    const { signal } = active.controller;
    const onProgress = (progress: number): void => {
      active.progress = progress;
      session.notify();
    };
    this.failure = undefined;
    session.notify();
    try {
      await session.settled();
      const { setup, current } = session;
      if (!current || session.stale) throw new Error("There is no kernel to run until the source compiles.");
      const device = current.device.kind === "live" ? "simulator" : session.device;
      const launch = { ...launchOf(setup, current.kernel), language: languageOf(session) };
      const subject = { setup, kernel: current.kernel, launch };
      await job(subject, { device, signal, onProgress });
    } catch (error) {
      const name = error instanceof Error ? error.name : "Error";
      if (!signal.aborted) this.#fail({ action, name, message: messageOf(error) });
    }
    if (this.active === active) this.active = undefined;
    session.notify();
  }

  /** Also drops the action's last result, which could be mistaken for that of the launch that failed. */
  #fail(failure: NonNullable<Execution["failure"]>): void {
    this.failure = failure;
    if (failure.action === "run") this.ran = undefined;
    if (failure.action === "check") this.checked = undefined;
  }

  cancel(): void {
    this.active?.controller.abort();
    this.active = undefined;
    this.session.notify();
  }

  clear(): void {
    this.failure = this.ran = this.checked = this.swept = undefined;
    this.cancel();
  }
}
