// Generated from the Rust types. To refresh: UPDATE_EXPECT=1 cargo test --features typescript --test typescript

import type { BufferArgument, ImageArgument, LaunchArgument, NamedArgument, TypedArray } from "../launch-arguments.js";
import type { Expectation } from "../launch-expectation.js";
import type { DeviceName, Diagnostic, Finding, Language, Trace } from "./data.js";

/**
 * The elements of a buffer or image after a launch. JavaScript gets `half`s in a `Float32Array`.
 */
export type BufferContents = { data: TypedArray; shape?: number[] };

/**
 * A program, its inputs and its NDRange, as plain data that `run` and `check` take and a JSON file can hold.
 *
 * Give the program as `source` or `file`. To run one kernel, give `global` and `args`, and if needed `kernel`,
 * `local`, `offset` and `repeat`. To run several kernels in order, put those fields in each of `steps` instead, and
 * the memory that the steps share in `buffers`.
 */
export type Launch = {
  /**
   * The program's text, in OpenCL C, WGSL or CUDA.
   */
  source?: string;
  /**
   * The path of the program, in place of `source`. It is relative to the launch.
   */
  file?: string;
  /**
   * What diagnostics call `source`.
   */
  fileName?: string;
  /**
   * By default it follows from the program's name and text.
   */
  language?: Language;
  /**
   * Build options, as for `clBuildProgram`.
   */
  options?: string;
  /**
   * The text of headers, by path.
   */
  includes?: Record<string, string>;
  /**
   * Further sources of OpenCL C, which are compiled apart and linked with the program.
   */
  link?: Array<LinkedUnit>;
  /**
   * The values of WGSL's `override`s, by name or `@id`.
   */
  overrides?: Record<string, number | boolean>;
  /**
   * Instances of CUDA's template kernels, such as `reduce<float, 256>`. By default, those that the launch runs.
   */
  instantiate?: Array<string>;
  /**
   * The bytes of CUDA's `extern __shared__`.
   */
  shared?: number;
  /**
   * Buffers and images, by the names that arguments give in `use`.
   */
  buffers?: Record<string, BufferArgument | ImageArgument>;
  /**
   * The contents of CUDA's `__device__` and `__constant__` variables, by name.
   */
  variables?: Record<string, NamedArgument>;
  /**
   * The kernels to run, in order.
   */
  steps?: Array<LaunchStep>;
  /**
   * The kernel's name. It may be left out if the program has one kernel.
   */
  kernel?: string;
  /**
   * The number of work-items in each of one to three dimensions.
   */
  global?: Array<number>;
  /**
   * The work-group's size. By default the kernel's required size, or else a size that divides `global`.
   */
  local?: Array<number>;
  /**
   * The number of work-groups in each dimension, in place of `global`. It needs `block`.
   */
  grid?: Array<number>;
  /**
   * CUDA's name for `local`.
   */
  block?: Array<number>;
  /**
   * The global id of the first work-item. The default is 0.
   */
  offset?: Array<number>;
  /**
   * A value for each of the kernel's arguments. In WGSL, for each binding in order of group and binding.
   */
  args?: LaunchArgument[];
  /**
   * How many times to run the kernel. The default is 1. With 0, the result holds the inputs.
   */
  repeat?: number;
  /**
   * The version of this format.
   */
  version?: 1;
  /**
   * What the launch should give. The result then has a `verdict`.
   */
  expect?: Expectation;
  /**
   * The fields that `suggestLaunch` chose, such as `args.n`. The result repeats them.
   */
  guessed?: Array<string>;
  /**
   * What `suggestLaunch` could not work out. Each becomes a warning.
   */
  needs?: Array<LaunchNeed>;
  /**
   * The parameters that `tune` searches. Anything else uses their baseline.
   */
  tune?: TuningSpace;
};

/**
 * A field of a suggested launch that the user must choose.
 */
export type LaunchNeed = {
  /**
   * Such as `args.indices` or `local`.
   */
  field: string;
  message: string;
};

/**
 * What a launch gave: the final contents of its buffers and images, its printed text and its time.
 */
export type LaunchResult = {
  /**
   * The version of this format.
   */
  version: 1;
  /**
   * The device that ran the launch. It is the simulator if WebGPU could not.
   */
  device: DeviceName;
  /**
   * For each argument, the contents of the `buffer` or `image` that it declares, or else null. Empty for a launch
   * with `steps`.
   */
  args: Array<BufferContents | null>;
  /**
   * The contents of the launch's `buffers` and of CUDA's variables, by name, and of the buffers that pointers inside
   * values lead to, by a path such as `A.elements`. Absent if there are none.
   */
  buffers?: Record<string, BufferContents>;
  /**
   * All that the kernels printed.
   */
  printf: string;
  /**
   * The time in all dispatches, in milliseconds. On the simulator it says nothing of a GPU.
   */
  kernelMs: number;
  /**
   * How many pieces of work `kernelMs` is the sum of. Present only if a long dispatch ran in slices.
   */
  slices?: number;
  /**
   * The warnings and notes of the build, the arguments and the run, each once.
   */
  diagnostics: Array<Diagnostic>;
  /**
   * The faults and slow patterns that the checker found, in `check` or for an `expect` that needs it.
   */
  findings?: Array<Finding>;
  /**
   * How the last dispatch used memory and lanes, from `check`.
   */
  trace?: Trace;
  /**
   * Why `check` ended the launch early, if a fault kept it from going on.
   */
  stopped?: string;
  /**
   * How the result compares with `expect`, if there is one.
   */
  verdict?: Verdict;
  /**
   * With a `verdict`: how the launch fared on its own input, and on each of `expect.inputs`.
   */
  marks?: Array<Mark>;
  /**
   * The launch's own `guessed`.
   */
  guessed?: Array<string>;
};

/**
 * One kernel of a launch, with its NDRange and arguments.
 */
export type LaunchStep = {
  /**
   * The kernel's name. It may be left out if the program has one kernel.
   */
  kernel?: string;
  /**
   * The number of work-items in each of one to three dimensions.
   */
  global?: Array<number>;
  /**
   * The work-group's size. By default the kernel's required size, or else a size that divides `global`.
   */
  local?: Array<number>;
  /**
   * The number of work-groups in each dimension, in place of `global`. It needs `block`.
   */
  grid?: Array<number>;
  /**
   * CUDA's name for `local`.
   */
  block?: Array<number>;
  /**
   * The global id of the first work-item. The default is 0.
   */
  offset?: Array<number>;
  /**
   * A value for each of the kernel's arguments. In WGSL, for each binding in order of group and binding.
   */
  args?: LaunchArgument[];
  /**
   * How many times to run the kernel. The default is 1. With 0, the step is only validated.
   */
  repeat?: number;
};

/**
 * A source of OpenCL C that is compiled by itself, and linked with the launch's program.
 */
export type LinkedUnit = {
  source: string;
  /**
   * What diagnostics call `source`.
   */
  fileName?: string;
  /**
   * Options, as for `clCompileProgram`.
   */
  options?: string;
  /**
   * The text of headers, by path.
   */
  includes?: Record<string, string>;
};

/**
 * How a launch fared on one input.
 */
export type Mark = {
  /**
   * Such as `Input 2, a size that does not divide (n = 97)`. The launch's own is `Input 1`.
   */
  input: string;
  passed: boolean;
  /**
   * Empty if it passed, or was not tried because the program did not finish on an earlier input.
   */
  failures: Array<string>;
  /**
   * What to look at.
   */
  hints: Array<string>;
  /**
   * The line of the first fault, or else the one that costs most of a budget that is exceeded.
   */
  line?: number;
  /**
   * The first wrong element.
   */
  element?: MarkedElement;
  /**
   * Present if the checker ran.
   */
  costs?: MarkedCosts;
  /**
   * The predicted time, if there is a budget for it and nothing else has failed.
   */
  ms?: number;
};

/**
 * What a checked launch cost in all its dispatches.
 */
export type MarkedCosts = {
  /**
   * Of global memory.
   */
  transactions: number;
  /**
   * The cycles of local memory beyond those of the best layout.
   */
  bankConflicts: number;
  /**
   * The atomic operations on global memory, one for each work-item that makes one.
   */
  atomics: number;
  /**
   * The share of lanes that sit idle while their sub-group runs an instruction, from 0 to 1.
   */
  idleLanes: number;
};

/**
 * An element of a buffer.
 */
export type MarkedElement = { name: string; index: number };

/**
 * What `tune` searches.
 */
export type TuningSpace = {
  /**
   * The values to try, by the name of a macro, a constant, an override or a template argument. A string in place of
   * the list is an expression, such as `range(32, 257, 32)`.
   */
  parameters: Record<string, readonly (number | boolean | string)[] | string>;
  /**
   * Expressions of the parameters that must all hold, such as `BX * TX <= 128`.
   */
  restrictions?: Array<string>;
  /**
   * The values that `run` and `predict` use, and whose output is taken to be right.
   */
  baseline?: Record<string, number | boolean | string>;
  /**
   * The most candidates to try. The default is 500.
   */
  budget?: number;
  /**
   * The search starts no candidate after this long.
   */
  seconds?: number;
  /**
   * Decides which part of a space above the budget is tried. The default is 0.
   */
  seed?: number;
  /**
   * With `false`, a measured candidate is kept even if its output differs from the baseline's.
   */
  verify?: boolean;
};

/**
 * Whether a launch gave what was expected of it.
 */
export type Verdict = {
  passed: boolean;
  /**
   * A sentence for each way in which the result is not as expected.
   */
  failures: Array<string>;
};
