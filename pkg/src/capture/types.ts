// The public types. They stand apart, so that their declarations need neither WebGPU's nor the DOM's.

import type { NamedLaunch } from "../derived-types.js";
import type { NamedArgument } from "../launch-arguments.js";
import type { Expectation } from "../launch-expectation.js";

/** Which dispatches to record, and how much to keep. */
export interface CaptureOptions {
  /**
   * Records only dispatches with a label that holds this text or matches this pattern: that of the pipeline, the shader
   * module, the pass, the encoder or a debug group, or the entry point's name.
   */
  label?: string | RegExp;
  /** Records only these frames: the first and the last, counted from 0. A frame with no dispatch is not counted. */
  frames?: readonly [number, number];
  /** The most bytes of copies, inputs and outputs together. The default is 512 MiB. */
  maxBytes?: number;
  /** The default is 10,000. */
  maxDispatches?: number;
}

/** A dispatch that has run. */
export interface CapturedDispatch {
  /** The most particular of its labels, or `""`. */
  label: string;
  /** All that {@link CaptureOptions.label} is compared with. */
  labels: string[];
  frame: number;
  /** In each of three dimensions. An indirect dispatch that ran nothing has zeros. */
  workgroups: number[];
  /** The memory that its copies take. */
  bytes: number;
  /** Its time on the GPU, if the device has `timestamp-query`. Browsers round timestamps, so a short one may take 0. */
  ms?: { value: number; origin: "measured" };
  /** Rejects with the reason if no launch can express it. */
  launch(): Promise<CapturedLaunch>;
  /** What it left in the buffers and textures that it may write, as an `expect` for its launch. */
  outputs(): Promise<CapturedOutputs>;
}

/** Submitted dispatches that passed the filter, and that have no launch. */
export interface DroppedDispatches {
  reason: string;
  count: number;
  /** That of the first. */
  label: string;
}

/** A launch with the bytes that its dispatch was given. It is plain JSON. */
export interface CapturedLaunch extends NamedLaunch {
  version: 1;
  source: string;
  fileName: string;
  kernel: string;
  global: number[];
  local: number[];
  args: Record<string, NamedArgument>;
}

/** The options of `showPanel`. */
export interface PanelOptions {
  /** The address of the playground that dispatches are opened in. Without it, the panel asks for one. */
  playground?: string;
}

/** What a dispatch left in memory, as the `expect` of its launch. */
export type CapturedOutputs = Required<Pick<Expectation, "args">>;
