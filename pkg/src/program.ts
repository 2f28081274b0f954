// Runs a whole CUDA program: `runProgram`.

import type { program } from "./bindings/exports.js";
import type { Mark } from "./bindings/launch.js";
import type { ProgramResult } from "./bindings/program.js";
import { resolveDevice, type DeviceChoice } from "./device.js";
import { exportProfile } from "./devices.js";
import { invalidValue } from "./errors.js";
import { includeReader, nodeReadFile, toBytes, type ReadFile, type Source } from "./files.js";
import { openBackend } from "./gpu/backend.js";
import { liveDevice } from "./gpu/live.js";
import type { ProgramExpectation } from "./launch-expectation.js";
import { runOnEachInput } from "./program-inputs.js";
import { TURN_MS, afterEvents } from "./turns.js";
import type { Core, ProgramExports } from "./wasm/core.js";
import { loadProgram } from "./wasm/modules.js";

/** What a program is given, where it runs, and how to follow or stop it. */
export interface ProgramOptions {
  /** By default `webgpu` if there is an adapter and nothing is checked, and otherwise `simulator`. */
  device?: DeviceChoice;
  /** Whether to look for mistakes, in the host's code and in the kernels. */
  check?: boolean;
  /** The arguments after the program's name. */
  args?: readonly string[];
  /** Standard input. The chunks of an iterable are asked for only when the program reads. */
  stdin?: Source | AsyncIterable<Source>;
  /** The only files that the program can open, by path. */
  files?: Record<string, Source>;
  /** What diagnostics call the source. */
  fileName?: string;
  /** Build options, such as `-DN=1024`. */
  options?: string;
  /** Headers, by path. */
  includes?: Record<string, Source>;
  /** Asked for headers that are not in `includes`. In Node the default reads from the working directory. */
  readFile?: ReadFile;
  /** What the program should give. The result then has a `verdict` and `marks`. */
  expect?: ProgramExpectation;
  /** An index into `launches`. The result's `captured` is then that launch, for `run`, `check` or `predict`. */
  capture?: number;
  /** The date at the program's start, as `Date.now()` gives it. With the same one, `srand(time(0))` repeats. */
  startTime?: number;
  /** How many steps the host's code may take. The default is 10¹⁰. */
  maxSteps?: number;
  /** Gets what the program prints, as it does. `bytes` is the same before it is decoded. */
  onOutput?: (text: string, stream: "stdout" | "stderr", bytes: Uint8Array) => void;
  /** Rejects the call with its reason, and stops the program. */
  signal?: AbortSignal;
}

/**
 * Compiles a CUDA or HIP program and runs its `main`. A source with errors rejects. A program that crashes or passes a
 * limit does not: its result has `stopped`.
 */
export async function runProgram(
  source: Source,
  options: ProgramOptions = {},
): Promise<ProgramResult & { marks?: Mark[] }> {
  if (!options.expect) return runOnce(source, options);
  const { device = options.device, ...expect } = options.expect;
  if (expect.reference !== undefined && isStream(options.stdin))
    throw invalidValue("`stdin` is read twice for `expect.reference`, so give it whole");
  // Every run has one date, so that `srand(time(0))` gives the reference the same numbers.
  const shared = { ...options, device, startTime: options.startTime ?? Date.now() };
  const unseen = { check: false, capture: undefined, onOutput: undefined };
  return runOnEachInput(source, expect, ({ source, args, stdin, expect, isOwnInput, isReference }) =>
    runOnce(source, {
      ...shared,
      ...(!isOwnInput && { args, stdin }),
      ...((isReference || !isOwnInput) && unseen),
      ...(isReference && {
        device: device ?? "simulator",
        fileName: options.fileName?.replace(/(\.\w+)?$/, ".reference$1"),
      }),
      expect,
    }),
  );
}

async function runOnce(source: Source, options: ProgramOptions): Promise<ProgramResult> {
  const { check, expect, signal, fileName, args, capture, maxSteps, startTime = Date.now() } = options;
  const files = Object.entries(options.files ?? {});
  const contents = files.map(([path, file]) => toBytes(file, `the file ${path}`));
  const [bytes, input] = [toBytes(source), chunksOf(options.stdin)];
  signal?.throwIfAborted();

  const needsChecker = check || expect?.clean || expect?.findings;
  const [core, device] = await Promise.all([
    loadProgram(),
    choose(options.device ?? (needsChecker ? "simulator" : undefined)),
  ]);
  const read = includeReader(options.includes, options.readFile ?? (await nodeReadFile()));
  const backend = "adapter" in device ? await openBackend(core, await liveDevice()) : undefined;
  signal?.throwIfAborted();

  const alarm = new Alarm();
  const paths = files.map(([path]) => path);
  const settings = { fileName, options: options.options, args, paths, check, capture, startTime, maxSteps };
  const expected = expect ? toBytes(JSON.stringify(expect)) : undefined;
  const pending = core.wasm.start_program(bytes, settings, expected, contents, read, device, backend, alarm.ring);
  try {
    await untilEnded(core, pending, alarm, input, options);
  } catch (error) {
    if (!core.failure) core.wasm.cancel_program(pending);
    throw error;
  }
  return core.wasm.finish_program(pending);
}

/** The module reads a profile, but not clinfo's output. */
async function choose(choice: DeviceChoice | undefined): Promise<program.ResolvedDevice> {
  const device = await resolveDevice(choice, "simulator");
  return "profile" in device ? resolveDevice(await exportProfile(choice), "simulator") : device;
}

const isStream = (stdin: ProgramOptions["stdin"]): stdin is AsyncIterable<Source> =>
  typeof stdin === "object" && stdin !== null && Symbol.asyncIterator in stdin;

/** Gives the next chunk of standard input at each call, and `undefined` at its end. */
function chunksOf(stdin: ProgramOptions["stdin"]): () => Promise<Uint8Array | undefined> {
  if (isStream(stdin)) {
    let chunks: AsyncIterator<Source> | undefined;
    return async () => {
      const next = await (chunks ??= stdin[Symbol.asyncIterator]()).next();
      return next.done ? undefined : toBytes(next.value, "a chunk of `stdin`");
    };
  }
  const whole = stdin === undefined ? [] : [toBytes(stdin, "`stdin`")];
  return () => Promise.resolve(whole.pop());
}

/** Ends one wait at a time. */
class Alarm {
  #resolve = (): void => {};
  readonly ring = (): void => this.#resolve();

  /** Settles at the next ring. */
  set(): Promise<void> {
    return new Promise((resolve) => (this.#resolve = resolve));
  }
}

async function untilEnded(
  core: Core<ProgramExports>,
  pending: program.PendingProgram,
  alarm: Alarm,
  input: () => Promise<Uint8Array | undefined>,
  { signal, onOutput }: ProgramOptions,
): Promise<void> {
  const decoders = { stdout: new TextDecoder(), stderr: new TextDecoder() };
  let interrupt = (): void => {};
  const onInterruption = (): void => interrupt();
  const stopListening = core.onFailure(onInterruption);
  signal?.addEventListener("abort", onInterruption);
  /** Settles as `awaited` does, or sooner on an abort or a trap. */
  const waitFor = <T>(awaited: Promise<T>): Promise<T | void> =>
    new Promise((resolve, reject) => {
      interrupt = resolve;
      awaited.then(resolve, reject);
    });
  try {
    for (let turnEnd = performance.now() + TURN_MS; ;) {
      signal?.throwIfAborted();
      // The device may ring while the program is still advancing.
      const rung = alarm.set();
      const { state, output } = core.wasm.advance_program(pending, TURN_MS);
      for (const [stream, bytes] of output) onOutput?.(decoders[stream].decode(bytes, { stream: true }), stream, bytes);
      if (state === "ended") return;
      signal?.throwIfAborted();
      if (state === "device") await waitFor(rung);
      if (state === "input") core.wasm.add_program_input(pending, (await waitFor(input())) ?? undefined);
      if (performance.now() < turnEnd) continue;
      await new Promise<void>(afterEvents);
      turnEnd = performance.now() + TURN_MS;
    }
  } finally {
    stopListening();
    signal?.removeEventListener("abort", onInterruption);
  }
}
