// What a launch should give. `src/launch/expect` reads it. These types are not generated, because they allow typed arrays.

import type { FindingKind } from "./bindings/data.js";
import type { LaunchValue } from "./launch-arguments.js";

/** What a launch should give. It needs at least one key besides `tolerance`. */
export interface Expectation {
  /** What buffers and images must hold, by a parameter's name or index, or by a name in the launch's `buffers`. */
  args?: Readonly<Record<string, ExpectedBuffer>>;
  /** A source that gives the right outputs on the same inputs, with its only kernel or that of the same name. */
  reference?: string;
  /** For `reference`, and for each entry of `args` that has none. */
  tolerance?: number;
  /** The lines that the kernels must print, in any order. */
  printf?: string;
  /** The lines that the kernels must print, in this order. */
  stdout?: string;
  /** Whether to run the checker, and fail on any error that it finds. */
  clean?: boolean;
  /** What the checker must find. Unless one of them is an error, it must find no error. */
  findings?: readonly ExpectedFinding[];
  /** The most that all dispatches together may cost, as the checker counts it. */
  budget?: { transactions?: number; bankConflicts?: number };
}

/** What one buffer or image must hold after a launch. */
export interface ExpectedBuffer {
  /** All its elements, written as an argument's are. An object checks the fields that it names. */
  data?: LaunchValue;
  /** Some elements, by index. */
  at?: Readonly<Record<string, LaunchValue>>;
  /** A number matches within `tolerance × max(1, |expected|)`. The default is 0. */
  tolerance?: number;
}

/** A finding that the checker must report. */
export interface ExpectedFinding {
  /** Without it, any error will do. */
  kind?: FindingKind;
  /** It must be on one of these. Without them, any line will do. */
  lines?: readonly number[];
}
