// The plain data that inspection returns. `src/report/` and `src/device/profile.rs` write and read these shapes.

/**
 * How sure a value is. `exact` is what the device's driver says or, where it has no such query, the source, its compiler
 * or the caller; `measured` was observed on the live adapter; `modelled` follows from a device's published figures and
 * rules; `estimated` predicts another compiler or driver.
 */
export type Origin = "exact" | "measured" | "modelled" | "estimated";

/** A value, which has the weakest origin among its inputs. */
export interface Figure<T = number> {
  value: T;
  origin: Origin;
  /** The least and the most that an `estimated` number is likely to be. */
  range?: [number, number];
}

/** Lines and columns count from 1, and columns count UTF-16 units. The end is exclusive. */
export interface Position {
  file: string;
  line: number;
  column: number;
  endLine: number;
  endColumn: number;
}

export type Severity = "error" | "warning" | "note";

export interface Diagnostic extends Position {
  severity: Severity;
  message: string;
  /** What to change. */
  hint?: string;
  /** Other places that explain this one, such as the macros that it came through. */
  notes?: (Position & { message: string })[];
  /** Something that the user can supply without editing the source. */
  missing?: { kind: "header" | "macro"; name: string };
  fix?: Fix;
  /** The message as a compiler prints it, with an excerpt of the source. */
  rendered: string;
}

/** Changes to the source that remove the cause of a diagnostic. */
export interface Fix {
  /** What it does, in a few words for a button. */
  title: string;
  /** Each puts `text` in `place`, which may be in a macro's definition or a header. No two overlap. */
  edits: { place: Position; text: string }[];
}

export interface Report {
  version: 1;
  device: DeviceSummary;
  /** What the input was. Absent if it could not be read. */
  language?: "opencl" | "wgsl" | "amd-code-object" | "amd-listing" | "amd-remarks" | "ptxas-log";
  diagnostics: Diagnostic[];
  /** Every kernel of the program, also those that the `kernel` option leaves out of `kernels`. */
  kernelNames: string[];
  kernels: KernelReport[];
}

/** A device, with the limits that views draw against. */
export interface DeviceSummary {
  id: string;
  name: string;
  vendor: string;
  kind: "live" | "simulator" | "model";
  /** Which GPU this is and what the others are, if it was read from a file that lists several. */
  choice?: string;
  limits: Limits;
  subGroups: SubGroups;
  /** Absent where the hardware is unknown, as on WebGPU. */
  unit?: Unit;
  registers?: RegisterFile;
}

export interface KernelReport {
  name: string;
  /** Absent for a kernel from a code object. */
  position?: Position;
  /** Every query that has a value on this device, by C name. */
  info: Record<string, Figure<number | string | number[]>>;
  /** Where the vendor's driver answers otherwise than `info`, what it says and why, by C name. */
  notes: Record<string, string>;
  args: ArgumentInfo[];
  /** What a host must pass for each entry of `args`. */
  argLayouts: ArgumentLayout[];
  /** How many dimensions of the NDRange the kernel asks about, from 1 to 3. */
  dimensions: number;
  localMemory: LocalMemory;
  launch: { local: number[]; error: LaunchError | null };
  subGroups: SubGroupSplit;
  /** `null` where nothing is known of the kernel's registers. */
  registers: Registers | null;
  /** `null` where the device's register file is unknown. */
  occupancy: Occupancy | null;
  advice: Advice[];
}

export interface ArgumentInfo {
  CL_KERNEL_ARG_NAME: string;
  CL_KERNEL_ARG_TYPE_NAME: string;
  CL_KERNEL_ARG_ADDRESS_QUALIFIER: `CL_KERNEL_ARG_ADDRESS_${"GLOBAL" | "LOCAL" | "CONSTANT" | "PRIVATE"}`;
  CL_KERNEL_ARG_ACCESS_QUALIFIER: `CL_KERNEL_ARG_ACCESS_${"READ_ONLY" | "WRITE_ONLY" | "READ_WRITE" | "NONE"}`;
  CL_KERNEL_ARG_TYPE_QUALIFIER: `CL_KERNEL_ARG_TYPE_${"CONST" | "RESTRICT" | "VOLATILE" | "PIPE"}`[];
}

export type ElementType =
  "bool" | "char" | "uchar" | "short" | "ushort" | "int" | "uint" | "long" | "ulong" | "half" | "float" | "double";

/** An argument's type with typedefs resolved. For `buffer` and `local` it describes what the pointer points to. */
export interface ArgumentLayout {
  kind: "buffer" | "local" | "value" | "image" | "sampler";
  /** In bytes. 0 where unknown, as for `void`. Absent for images and samplers. */
  size?: number;
  align?: number;
  /** Present for scalars and vectors. A scalar has one lane, and three lanes take the room of four. */
  element?: ElementType;
  lanes?: number;
  /** Where a WGSL kernel binds it, and the fewest bytes that its buffer may have. */
  binding?: { group: number; binding: number; minSize: number };
  position?: Position;
}

/** In bytes. `static`, `arguments` and `padding` add up to `total`, which is `CL_KERNEL_LOCAL_MEM_SIZE`. */
export interface LocalMemory {
  static: number;
  arguments: number;
  /** All that the user did not ask for: alignment, and the `implementation` block. */
  padding: number;
  total: number;
  /** The most that the device gives one work-group. */
  limit: number;
  /** In order of offset. The gaps between them are alignment. An argument that is not set has 0 bytes. */
  blocks: LocalBlock[];
}

export interface LocalBlock {
  /** `implementation` is what a kernel needs for synchronisation once translated for WebGPU. */
  kind: "variable" | "argument" | "implementation";
  name: string;
  offset: number;
  bytes: number;
  /** The index of an `argument`. */
  argument?: number;
  position?: Position;
}

export interface LaunchError {
  /** An OpenCL error, such as `CL_INVALID_WORK_GROUP_SIZE`. */
  name: string;
  message: string;
}

/** How a work-group of `launch.local` splits into sub-groups. */
export interface SubGroupSplit {
  size: Figure;
  count: Figure;
  /** Lanes of the last sub-group that have no work-item. */
  idleLanes: number;
}

export interface Registers {
  /** 32-bit registers for each work-item. */
  vector: Figure;
  /** AMD's registers for each wave. */
  scalar?: Figure;
  /** Private memory for each work-item that is not in registers, spills included. */
  scratchBytes?: Figure;
  spillBytes?: Figure;
  /** The most registers live on each source line, in order of line. Empty without an estimate. */
  pressure: { file: string; line: number; vector: number; scalar: number }[];
}

export type Limiter = "waves" | "groups" | "vector-registers" | "scalar-registers" | "local-memory" | "barriers";

export interface Occupancy {
  /** The waves of whole resident groups over the most that the hardware holds, from 0 to 1. */
  fraction: number;
  range: [number, number];
  origin: Origin;
  /** On the fullest SIMD. */
  wavesPerSimd: number;
  /** On AMD, what LLVM prints as `Occupancy`: an upper bound, which counts waves that make no whole group. */
  llvmWavesPerSimd?: number;
  maxWavesPerSimd: number;
  groupsPerUnit: number;
  /** All that bind. */
  limiters: Limiter[];
  /** What each resource that has a limit would allow on its own, as a fraction of at most 1. */
  allowed: { limiter: Limiter; fraction: number }[];
  /** Occupancy as one input varies and the others stay. `registers` is `null` where they never limit, as on Intel. */
  curves: { localSize: Curve; registers: Curve | null; localMemory: Curve };
  /** The work-group sizes, in work-items, that this kernel can launch at its highest occupancy. */
  bestLocalSizes: number[];
  /** `null` if no saving of registers or local memory would help. */
  nextStep: NextStep | null;
}

/** A staircase: each point's `fraction` holds from just above the previous point's `x` up to its own. */
export interface Curve {
  /** This kernel's `x`: work-items, registers or bytes. */
  current: number;
  points: { x: number; fraction: number }[];
}

/** The savings that, all together, raise occupancy to `fraction`. */
export interface NextStep {
  fraction: number;
  savings: { limiter: Limiter; from: number; to: number }[];
}

export interface Advice {
  kind:
    | "idle-lanes"
    | "scratch"
    | "spill"
    | "divergent-barrier"
    | "occupancy"
    | "local-size"
    | "unset-local-argument"
    | "ignored-attribute"
    | "portability";
  severity: "warning" | "note";
  message: string;
  position?: Position;
  /** Other places that matter, such as the condition above a barrier. */
  related: { message: string; position: Position }[];
}

/** One source on many devices: a report for each, without `portability` advice. */
export interface Comparison {
  version: 1;
  reports: Report[];
}

/** An entry of the catalogue of kernel queries. */
export interface QueryDescription {
  /** The key in `KernelReport.info` or in `ArgumentInfo`. */
  name: string;
  code: number;
  /** Such as `clGetKernelWorkGroupInfo`. */
  function: string;
  /** The C type of the answer. */
  type: string;
  explanation: string;
  /** Code that asks it, of a `kernel` and a `device`. */
  c: string;
  javascript: string;
}

/** A device as data. `docs/devices.md` explains each field, and `docs/profile.schema.json` is its schema. */
export interface Profile {
  version: 1;
  id: string;
  name: string;
  vendor: string;
  driver: "rocm" | "nvidia" | "neo" | "beignet" | "apple" | "webgpu" | "simulator" | "other";
  /** The name that the vendor's compiler has for it, such as `gfx906` or `sm_86`. */
  architecture?: string;
  /** Where the figures come from. */
  sources: string[];
  language: {
    pointerBytes: 4 | 8;
    /** As `__OPENCL_VERSION__`, such as 120. */
    openclVersion: number;
    extensions: string[];
    features: string[];
    macros: Record<string, string>;
    images: boolean;
    /** Whether `double` is done in software. It implies `cl_khr_fp64`. */
    emulatesDouble: boolean;
  };
  limits: Limits;
  subGroups: SubGroups;
  unit?: Unit;
  registers?: RegisterFile;
  /** Further answers of `clGetDeviceInfo`, by C name. */
  info: Record<string, boolean | number | string | number[]>;
  /** Where the vendor's driver answers a kernel query otherwise, by C name. */
  notes: Record<string, string>;
}

/** A profile written as changes to a model. `null` removes a field. */
export type ProfilePatch = { version: 1; id: string; extends: string } & {
  [Field in keyof Profile]?: Profile[Field] extends string | number | string[] | undefined
    ? Profile[Field] | null
    : Partial<Profile[Field]> | null;
};

/** Sizes are in bytes. */
export interface Limits {
  /** The most work-items that any kernel can have in a group. */
  workGroupSize: number;
  /** A lower limit for kernels that require no size, as on AMD. */
  defaultWorkGroupSize?: number;
  workItemSizes: [number, number, number];
  /** The local size that a report assumes when nothing gives one. */
  usualLocalSize: number;
  localMemory: number;
  globalMemory: number;
  maxAllocation: number;
  constantBuffer: number;
  constantArguments: number;
  /** Of all of a kernel's arguments together. */
  parameterBytes: number;
  /** WebGPU's limit on the storage buffers of one shader. */
  storageBuffers?: number;
}

export interface SubGroups {
  /** The usual size. */
  size: number;
  /** Every size that the device has, rising. */
  sizes: number[];
  /** `build`: the usual size unless an option asks for another. `compiler`: by the kernel's registers. */
  chosenBy: "build" | "compiler" | "driver";
  /** Whether they are made of local memory and barriers, for want of hardware ones. */
  emulated: boolean;
  /** Whether a work-group smaller than a sub-group reports its own size, as with Beignet. */
  clampedToGroup: boolean;
  /** Sub-groups that run in lockstep: 2 on Intel's fused EUs. */
  fused: number;
  /** What the live adapter did with one work-group of our own. */
  probe?: SubGroupProbe;
}

export interface SubGroupProbe {
  size: number;
  local: [number, number, number];
  /** The sub-group and the lane of each work-item, in order of local linear id. */
  lanes: [number, number][];
}

/** The part of a GPU that shares local memory. */
export interface Unit {
  /** Such as `CU`, `WGP`, `SM` or `subslice`. */
  name: string;
  count: number;
  simds: number;
  wavesPerSimd: number;
  groups: number;
  /** Present where sources disagree on `groups`. */
  groupsRange?: [number, number];
  localMemory: number;
  localMemoryGranule: number;
  /** What the driver takes for itself from each work-group. */
  reservedLocalMemory: number;
  banks?: number;
}

/** Counts of 32-bit registers for each lane, at the usual sub-group size. */
export interface RegisterFile {
  /** What the waves of one SIMD share. Absent where each thread has its own, or it is unknown. */
  file?: number;
  granule: number;
  /** The most that one work-item can have. */
  max: number;
  /** The most scalar registers that one wave can address. */
  scalarMax?: number;
  /** `[count, waves]`, rising: more than `count` scalar registers allow at most `waves` on a SIMD. */
  scalarSteps: [number, number][];
}

/** What the `webgpu` device's profile is made from: a `GPUAdapter`, as plain data. */
export interface AdapterFacts {
  vendor?: string;
  architecture?: string;
  device?: string;
  description?: string;
  isFallbackAdapter?: boolean;
  features: string[];
  /** By WebGPU's names. Those left out have WebGPU's defaults. */
  limits: Record<string, number>;
  subgroupMinSize?: number;
  subgroupMaxSize?: number;
  probe?: SubGroupProbe;
}
