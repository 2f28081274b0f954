// Generated from the Rust types. To refresh: UPDATE_EXPECT=1 cargo test --features typescript --test typescript

import type { NamedLaunch } from "../derived-types.js";
import type { DeviceName, Diagnostic, FindingKind, FindingSite, Severity } from "./data.js";
import type { Verdict } from "./launch.js";

/**
 * Where a copy's bytes came from and went. They are in the order of `cudaMemcpyKind`.
 */
export type CopyDirection = "host-to-host" | "host-to-device" | "device-to-host" | "device-to-device";

/**
 * A finding in a kernel, or in host code. One in host code has an empty `kernel`, and its `workItem` means nothing.
 */
export type ProgramFinding = {
  /**
   * The first of `launches` in which it happened.
   */
  launch?: number;
  kind: FindingKind;
  severity: Severity;
  /**
   * The name of the kernel that was running.
   */
  kernel: string;
  /**
   * In a launch of several steps or repeats, the dispatch in which it first happened. Absent for the first, 0.
   */
  dispatch?: number;
  /**
   * How often it happened at this place.
   */
  count: number;
  /**
   * The other side of a race, or the barrier where the rest of a group waits.
   */
  related: Array<FindingSite>;
  /**
   * The finding as a compiler would print it, with excerpts of the source.
   */
  rendered: string;
  file: string;
  line: number;
  column: number;
  endLine: number;
  endColumn: number;
  /**
   * The work-item's global id.
   */
  workItem: [number, number, number];
  message: string;
};

/**
 * One launch that a program asked for.
 */
export type ProgramLaunch = {
  kernel: string;
  /**
   * The mangled name.
   */
  symbol?: string;
  grid: [number, number, number];
  block: [number, number, number];
  /**
   * The bytes of `extern __shared__`.
   */
  shared: number;
  file: string;
  line: number;
  /**
   * The id of the device that ran it.
   */
  device: string;
  /**
   * The name of a `cudaError_t`, if it did not start or did not end well.
   */
  error?: string;
};

/**
 * What a whole program printed and did.
 */
export type ProgramResult = {
  /**
   * The version of this format.
   */
  version: 1;
  /**
   * The device that the program saw. Each launch says where it ran.
   */
  device: DeviceName;
  stdout: string;
  stderr: string;
  /**
   * As a shell gives it: 139 after a wild access, 134 after `abort`, and 137 past one of clscope's limits.
   */
  exitCode: number;
  /**
   * Why the program did not end by itself.
   */
  stopped?: string;
  launches: Array<ProgramLaunch>;
  /**
   * In the order of the calls.
   */
  timeline: Array<TimelineEntry>;
  /**
   * How many later calls the timeline has no room for.
   */
  timelineOmitted: number;
  /**
   * The mistakes that `check` found in the host's code and in the kernels. Empty without it.
   */
  findings: Array<ProgramFinding>;
  /**
   * The warnings and notes of the build and the run. Without `check`, they include the mistakes that a plain run sees.
   */
  diagnostics: Array<Diagnostic>;
  /**
   * How the result compares with `expect`, if there is one.
   */
  verdict?: Verdict;
  /**
   * The files that the program wrote, by path.
   */
  files: Record<string, Uint8Array>;
  /**
   * The launch that `capture` names, with its arguments as they were just before it.
   */
  captured?: NamedLaunch;
};

/**
 * Where a duration comes from: a model of the GPU, WebGPU, or the simulator, whose own times say nothing of a GPU.
 */
export type TimeOrigin = "predicted" | "measured" | "simulated";

/**
 * One call that allocates, moves or fills memory, launches a kernel, or waits.
 */
export type TimelineEntry = {
  kind: TimelineKind;
  /**
   * The function, such as `cudaMemcpy`, or the kernel.
   */
  call: string;
  file: string;
  line: number;
  /**
   * 0 is the default stream. The others count from 1.
   */
  stream: number;
  bytes?: number;
  direction?: CopyDirection;
  /**
   * The pointer that the device memory was first stored in.
   */
  name?: string;
  /**
   * An index into `launches`.
   */
  launch?: number;
  /**
   * In milliseconds since the program began, on the clock that the program reads.
   */
  start: number;
  /**
   * In milliseconds. It is 0 for allocating and freeing, whose times are not modelled.
   */
  duration: number;
  origin: TimeOrigin;
  /**
   * Why a launch did not run on WebGPU, or why the call failed.
   */
  note?: string;
  /**
   * The name of a `cudaError_t`.
   */
  error?: string;
};

/**
 * The kind of an entry in a program's timeline.
 */
export type TimelineKind = "allocate" | "free" | "copy" | "set" | "launch" | "synchronize";
