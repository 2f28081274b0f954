// Generated from the Rust types. To refresh: UPDATE_EXPECT=1 cargo test --features typescript --test typescript

import type { Bindings, Diagnostic, Language, Position, TypeLayout } from "./data.js";

/**
 * The rest of the interface of a WGSL kernel.
 */
export type AsWritten = {
  /**
   * The bindings that are no buffers: textures, samplers, and the uniform that stands for `var<immediate>`.
   */
  others: Array<OtherBinding>;
  /**
   * The pipeline constants that `-D` set.
   */
  constants: Record<string, number>;
  /**
   * The text for a launch of several dispatches. Its uniform, at `splitBinding` of group 0, has three vectors of four
   * words: the first group, the first invocation, and the groups of the launch.
   */
  split: string | null;
  splitBinding: number;
};

/**
 * The kernels of one source.
 */
export type FunctionFile = {
  language: Language;
  kernels: Array<FunctionKernel>;
  refused: Array<RefusedKernel>;
  /**
   * A WGSL source as one text of standard WGSL.
   */
  wgsl: string | null;
  /**
   * The warnings and notes of the build and the translations, with a warning for each refused kernel.
   */
  diagnostics: Array<Diagnostic>;
};

/**
 * What it takes to call one kernel.
 */
export type FunctionKernel = {
  name: string;
  /**
   * In the order that shaders count arguments in.
   */
  parameters: Array<FunctionParameter>;
  requiredSize: [number, number, number] | null;
  sizeHint: [number, number, number] | null;
  /**
   * The most work-items that a group gets if the caller gives no size.
   */
  usualItems: number;
  /**
   * The first argument of `__launch_bounds__`.
   */
  mostItems: number | null;
  /**
   * Whether it could tell a buffer that is passed twice from two, even if it writes neither.
   */
  comparesPointers: boolean;
  shader: FunctionShader;
  /**
   * For arguments that overlap. Absent if none may.
   */
  overlapping: FunctionShader | null;
  /**
   * For devices that lack a feature of `shader`.
   */
  portable: FunctionShader | null;
};

/**
 * One argument of a kernel that is called as a function.
 */
export type FunctionParameter = {
  /**
   * For a pointer in a struct, its path, such as `A.elements`.
   */
  name: string;
  typeName: string;
  kind: "value" | "buffer" | "local" | "image" | "sampler";
  role: ParameterRole;
  /**
   * Of all its bytes.
   */
  layout: TypeLayout;
  /**
   * A buffer's size must be a multiple of this.
   */
  granule: number;
  /**
   * An image's `GPUTextureViewDimension`, or `1d-array`.
   */
  dimension: string | null;
};

/**
 * A shader, with what `emit` leaves out of its description.
 */
export type FunctionShader = {
  shader: Shader;
  /**
   * The calls that the records of the `printf` binding name.
   */
  prints: Array<PrintCall>;
  /**
   * Present for WGSL that is not translated.
   */
  asWritten: AsWritten | null;
};

/**
 * Where a WGSL kernel binds an argument that is no buffer.
 */
export type OtherBinding = { argument: number; group: number; binding: number; written: boolean };

/**
 * Where the source declares a parameter. A `field` is a pointer in a struct. A `variable` has `size` bytes, of which
 * the first may be `initial`. `shared` is CUDA's `extern __shared__`, with the `bytes` of the build options.
 */
export type ParameterRole =
  | { kind: "argument" }
  | { kind: "field" }
  | { kind: "variable"; size: number; initial: Array<number> | null }
  | { kind: "shared"; bytes: number | null };

/**
 * One call of `printf`. A fatal one, such as a false `assert`, fails the launch at its `place`.
 */
export type PrintCall = { format: string; operands: Array<PrintOperand>; isFatal: boolean; place: Position | null };

/**
 * A string literal, or the lanes of a number. A lane takes one word of the record, or two if it has 64 bits.
 */
export type PrintOperand = string | { bits: number; count: number };

/**
 * A kernel that WebGPU cannot run, or only in a launch.
 */
export type RefusedKernel = { name: string; reason: Diagnostic };

/**
 * One kernel as a WGSL module.
 */
export type Shader = {
  /**
   * The module's text.
   */
  wgsl: string;
  /**
   * The name of its compute entry point.
   */
  entryPoint: string;
  bindings: Bindings;
};
