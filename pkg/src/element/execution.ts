// Runs and checks a session's kernel, one launch at a time. Nothing here starts unless the user asks.

import { EXPECT_FIELDS } from "../bindings/launch-format.js";
import { messageOf } from "../errors.js";
import type {
  CLError,
  Diagnostic,
  NamedCheckResult,
  Expectation,
  KernelReport,
  NamedResult,
  RunOptions,
  SuggestedLaunch,
} from "../index.js";
import type { Engine } from "./engine.js";
import type { ProgramRun } from "./program/program-run.js";
import type { Inspected, Project } from "./project/project.js";
import { isRecord } from "./project/records.js";
import type { Setup } from "./setup.js";

/** Long enough for an idle GPU to raise its clock. */
const WARM_UP_MS = 400;

/** An `expect` with none of the known fields says nothing of what is right. */
export const isMarkable = (expect: Expectation | undefined): expect is Expectation =>
  isRecord(expect) && EXPECT_FIELDS.some((name) => name in expect);

export type Action = "run" | "check" | "tune" | "program" | "check-program" | "open-launch";

export interface Outcome<Result> {
  /** What was launched, to tell whether the user has changed it since. */
  setup: Setup;
  kernel: KernelReport;
  launch: SuggestedLaunch;
  result: Result;
}

/** What an execution needs of the `Session` that owns it. */
interface Owner {
  readonly engine: Engine;
  readonly project: Project;
  readonly compiled?: Setup;
  readonly current?: Inspected;
  readonly device: Setup["device"];
  launch(): Promise<SuggestedLaunch>;
  notify(): void;
  refresh(): void;
  settled(): Promise<void>;
}

/** A field whose text was refused. The project holds an earlier value, which the user no longer sees. */
export interface RejectedField {
  /** What is wrong with it, or "" if it has been corrected or has gone. */
  problem(): string;
  /** Lets the field show the project's value again. */
  forget(): void;
}

/** The launch in progress, and the results of the last ones. */
export class Execution {
  /** `progress` goes from 0 to 1. */
  active?: { action: Action; progress: number; controller: AbortController };
  failure?: { action: Action; name: string; message: string; diagnostics: Diagnostic[] };
  /** @internal The newest run of the source's `main`. */
  program?: ProgramRun;
  /** @internal Whether the user wants a program's kernels on the GPU. By default that follows from the device. */
  programOnGpu?: boolean;
  /** Whether the page picked the model, and not the user. Programs then do not run as it unless they are told to. */
  isDeviceUsual = false;
  ran?: Outcome<NamedResult>;
  checked?: Outcome<NamedCheckResult>;
  /** Whether the user wants the simulator although there is a GPU. */
  simulate = false;
  /** By label. Nothing is launched while one of them has a problem. */
  readonly rejected = new Map<string, RejectedField>();

  constructor(private readonly session: Owner) {}

  /** Runs on the live adapter if it can. Without one, the simulator has the limits of the session's device. */
  run(): Promise<void> {
    const { engine } = this.session;
    return this.perform("run", async (subject, options) => {
      const { project } = this.session;
      const onGpu = !this.simulate && (await engine.webgpuStatus()).available;
      // With no device named, the simulator takes what WebGPU cannot run.
      const where = onGpu && { device: undefined, warmUpMs: WARM_UP_MS };
      const { expect } = subject.setup;
      const launch = isMarkable(expect)
        ? (await import("./run/exercise.js")).markedLaunch(subject.launch, expect, project)
        : subject.launch;
      const result = await engine.run(launch, { ...options, ...where });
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

  /** Does `job` on the shown kernel's launch. Its `options` have a signal, progress and the device to simulate. */
  perform(
    action: Action,
    job: (subject: Omit<Outcome<never>, "result">, options: RunOptions) => Promise<void>,
  ): Promise<void> {
    return this.track(action, async (options) => {
      const { subject, device } = await this.prepare();
      options.signal.throwIfAborted();
      await job(subject, { device, ...options });
    });
  }

  /** @internal The shown kernel's launch, and the device to simulate it as. Rejects if it cannot be launched. */
  async prepare(): Promise<{ subject: Omit<Outcome<never>, "result">; device: Setup["device"] }> {
    const { session } = this;
    for (const [label, field] of this.rejected)
      if (field.problem()) throw new Error(`Nothing ran, since "${label}" cannot be read. ${field.problem()}`);
    await session.settled();
    const { compiled: setup, current } = session;
    const launch = await session.launch();
    if (!setup || !current) throw new Error("There is no kernel to run until the source compiles.");
    // A GPU that only a log names has no id by which to simulate it.
    const isModel = current.device.kind !== "live" && !(setup.ptxasLog && !setup.device);
    // A kernel whose tiles are too large for the model still runs, with a warning, as it does on a GPU.
    const isTooLarge = launch.guessed.includes("local") && launch.needs?.some(({ field }) => field === "local");
    const device = isModel && !isTooLarge ? session.device : "simulator";
    return { subject: { setup, kernel: current.kernel, launch }, device };
  }

  /** @internal Cancels any job in progress, does `job`, and keeps its progress and its failure. */
  async track(
    action: Action,
    job: (options: Required<Pick<RunOptions, "signal" | "onProgress">>) => Promise<void>,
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
      await job({ signal, onProgress });
    } catch (error) {
      const { name = "Error", diagnostics = [] } = Object(error) as Partial<CLError>;
      if (!signal.aborted) this.#fail({ action, name, message: messageOf(error), diagnostics });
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
    this.rejected.forEach((field) => field.forget());
    this.rejected.clear();
    this.failure = this.ran = this.checked = undefined;
    this.cancel();
  }
}
