// What a launch should give. `src/launch/expect` reads it. These types are not generated, because they allow typed arrays.

import type { FindingKind } from "./bindings/data.js";
import type { LaunchArgument, LaunchValue, NamedArgument } from "./launch-arguments.js";

/** What a launch should give. It needs at least one key besides `tolerance`. */
export interface Expectation {
  /** What buffers and images must hold, by a parameter's name or index, or by a name in the launch's `buffers`. */
  args?: Readonly<Record<string, ExpectedBuffer>>;
  /** A source that gives the right outputs on the same inputs, with its only kernel or that of the same name. */
  reference?: ReferenceSource;
  /** For `reference`, and for each entry of `args` that has none. */
  tolerance?: number;
  /** The lines that the kernels must print, in any order. */
  printf?: string;
  /** The lines that the kernels must print, in this order. */
  stdout?: string;
  /** Whether to run the checker, and fail on any error that it finds. */
  clean?: boolean;
  /** With `false`, it fails if a comment says that a race is intended. That is the default in an exercise. */
  intendedRaces?: boolean;
  /** What the checker must find. Unless one of them is an error, it must find no error. */
  findings?: readonly ExpectedFinding[];
  /** The most that the launch may cost on its own input. */
  budget?: Budget;
  /** The id of the model that marks, wherever the launch runs. A budget then means the same to everyone. */
  device?: string;
  /** Further inputs that it must get right. With them, `clean` is the default. */
  inputs?: readonly ExpectedInput[];
}

/** A source's text, its path as `file`, or its `source` with a `fileName`. One with a name has its own language. */
export type ReferenceSource = string | { file?: string; source?: string; fileName?: string };

/** The most that all dispatches together may cost. */
export interface Budget {
  /** Of global memory. */
  transactions?: number;
  /** The cycles of local memory beyond those of the best layout. */
  bankConflicts?: number;
  /** The atomic operations on global memory, one for each work-item that makes one. */
  atomics?: number;
  /** The share of lanes that sit idle while their sub-group runs an instruction, from 0 to below 1. */
  idleLanes?: number;
  /** The predicted time on the expectation's `device`. */
  ms?: number;
  /** The larger launch that `ms` is for. It is predicted, and never run. */
  size?: LaunchChanges;
}

/** Other sizes and arguments for one kernel. An object of `args` replaces only the ones that it names. */
export interface StepChanges {
  global?: readonly number[];
  local?: readonly number[];
  grid?: readonly number[];
  block?: readonly number[];
  offset?: readonly number[];
  repeat?: number;
  args?: Readonly<Record<string, NamedArgument>> | readonly LaunchArgument[];
}

/** Other sizes and arguments for a launch. With `steps`, it has an entry for each. */
export interface LaunchChanges extends StepChanges {
  buffers?: Readonly<Record<string, NamedArgument>>;
  steps?: readonly StepChanges[];
}

/** A further input, written as changes to the launch. */
export interface ExpectedInput extends LaunchChanges {
  /** What a failure calls it, such as "a size that does not divide". */
  about?: string;
  /** The id of another model to run it as. */
  device?: string;
  /** What it should give, if no `reference` says so, and what it may cost. */
  expect?: Pick<Expectation, "args" | "printf" | "stdout" | "budget" | "tolerance">;
}

/** What a whole program should give. */
export interface ProgramExpectation extends Pick<
  Expectation,
  "stdout" | "clean" | "intendedRaces" | "findings" | "device"
> {
  /** A program that prints the right output. If it launches a kernel, so must the other. */
  reference?: ReferenceSource;
  /** The fewest kernels that it must launch. */
  launches?: number;
  /** Further inputs that it must get right, with no error. */
  inputs?: readonly ProgramInput[];
}

/** A further input of a whole program. */
export interface ProgramInput {
  about?: string;
  args?: readonly string[];
  stdin?: string;
  /** What it should print, if no `reference` says so. */
  expect?: Pick<ProgramExpectation, "stdout">;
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
