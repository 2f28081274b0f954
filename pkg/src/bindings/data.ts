// Generated from the Rust types. To refresh: UPDATE_EXPECT=1 cargo test --features typescript --test typescript

/**
 * What an access does to memory.
 */
export type AccessKind = "read" | "write" | "atomic";

/**
 * One execution of a memory access by one sub-group.
 */
export type AccessRequest = {
  /**
   * Bank cycles in local memory, transactions in global memory.
   */
  cost: number;
  /**
   * The cost if the same bytes were laid out in the best way.
   */
  idealCost: number;
  /**
   * The most different words that one bank is asked for at once. 1 is no conflict, as in all of global memory.
   */
  ways: number;
  /**
   * For each lane, its byte address in the group's local memory or in the buffer. Null for an idle lane.
   */
  addresses: Array<number | null>;
};

/**
 * All executions of one access to local or global memory. A request is one execution by one sub-group.
 */
export type AccessTrace = {
  space: TracedSpace;
  kind: AccessKind;
  /**
   * The variable or argument that is accessed.
   */
  name: string;
  /**
   * How many bytes each work-item accesses.
   */
  bytes: number;
  requests: number;
  /**
   * The lanes that took part, over all requests.
   */
  lanes: number;
  /**
   * Bank cycles in local memory, transactions in global memory, over all requests.
   */
  cost: number;
  /**
   * The cost if the same bytes were laid out in the best way.
   */
  idealCost: number;
  /**
   * The request that was furthest from its ideal cost.
   */
  worst: AccessRequest;
  file: string;
  line: number;
  column: number;
  endLine: number;
  endColumn: number;
};

/**
 * A `GPUAdapter` as plain data, with WebGPU's names. The `webgpu` device's profile is made from it.
 */
export type AdapterFacts = {
  vendor?: string;
  architecture?: string;
  device?: string;
  description?: string;
  /**
   * The names of its features, such as `subgroups`.
   */
  features: Array<string>;
  /**
   * Its limits by name, such as `maxBufferSize`. A limit that is left out has WebGPU's default.
   */
  limits: Record<string, number>;
  subgroupMinSize?: number;
  subgroupMaxSize?: number;
  probe?: SubGroupProbe;
};

/**
 * A change that would make a kernel safer, faster or more portable.
 */
export type Advice = {
  kind: AdviceKind;
  severity: "warning" | "note";
  message: string;
  /**
   * The place to change, or else the kernel's name. Absent for a kernel from a code object.
   */
  position?: Position;
  /**
   * Other places that matter, such as the condition above a barrier.
   */
  related: Array<RelatedPlace>;
};

/**
 * What a piece of advice is about. A report lists its advice in this order.
 */
export type AdviceKind =
  | "divergent-barrier"
  | "scratch"
  | "spill"
  | "idle-lanes"
  | "ignored-attribute"
  | "unset-local-argument"
  | "occupancy"
  | "local-size"
  | "portability"
  | "device-request"
  | "unused-binding";

/**
 * The occupancy that one resource would allow if no other had a limit.
 */
export type Allowance = {
  limiter: Limiter;
  /**
   * From 0 to 1.
   */
  fraction: number;
};

/**
 * Where a WGSL kernel binds an argument.
 */
export type ArgumentBinding = {
  group: number;
  binding: number;
  /**
   * The fewest bytes that the buffer may have.
   */
  minSize: number;
};

/**
 * What the host passes for an argument. `buffer` is for a pointer to `global` or `constant` memory, and `local` for
 * the size of a `local` array.
 */
export type ArgumentCategory = "buffer" | "local" | "value" | "image" | "sampler";

/** The answers of `clGetKernelArgInfo` for one argument. Constants are given by their names in C. */
export type ArgumentInfo = {
  /** The argument's name. */
  CL_KERNEL_ARG_NAME: string;
  /** Its type as declared, without qualifiers. Typedef names stay, and `unsigned int` becomes `uint`. */
  CL_KERNEL_ARG_TYPE_NAME: string;
  /** The memory that it points to. An image is global, and an argument passed by value is private. */
  CL_KERNEL_ARG_ADDRESS_QUALIFIER:
    | "CL_KERNEL_ARG_ADDRESS_GLOBAL"
    | "CL_KERNEL_ARG_ADDRESS_LOCAL"
    | "CL_KERNEL_ARG_ADDRESS_CONSTANT"
    | "CL_KERNEL_ARG_ADDRESS_PRIVATE";
  /** Whether an image is read or written. All other arguments have none. */
  CL_KERNEL_ARG_ACCESS_QUALIFIER:
    | "CL_KERNEL_ARG_ACCESS_READ_ONLY"
    | "CL_KERNEL_ARG_ACCESS_WRITE_ONLY"
    | "CL_KERNEL_ARG_ACCESS_READ_WRITE"
    | "CL_KERNEL_ARG_ACCESS_NONE";
  /** `const` and `volatile` of what it points to, and `restrict` of the pointer. `constant` memory is `const`, and an argument passed by value has none. */
  CL_KERNEL_ARG_TYPE_QUALIFIER: (
    | "CL_KERNEL_ARG_TYPE_CONST"
    | "CL_KERNEL_ARG_TYPE_RESTRICT"
    | "CL_KERNEL_ARG_TYPE_VOLATILE"
    | "CL_KERNEL_ARG_TYPE_PIPE"
  )[];
};

/**
 * An argument's type with typedefs resolved. For `buffer` and `local`, it describes what the pointer points to.
 */
export type ArgumentLayout = {
  kind: ArgumentCategory;
  /**
   * In bytes. 0 where unknown, as for `void`. Absent for images and samplers.
   */
  size?: number;
  /**
   * In bytes. Absent for images and samplers.
   */
  align?: number;
  /**
   * The type of a scalar, or of a vector's lanes. Absent for any other type.
   */
  element?: ElementType;
  /**
   * 1 for a scalar. Three lanes take the room of four.
   */
  lanes?: number;
  /**
   * The type of all its bytes, field by field. For a pointer in C, that is an array without a `length`. Absent for
   * images and samplers, and in the report on a code object.
   */
  type?: TypeLayout;
  /**
   * Present in a WGSL kernel.
   */
  binding?: ArgumentBinding;
  /**
   * Where the argument is declared.
   */
  position?: Position;
};

/**
 * The launch that a kernel's report is about.
 */
export type AssumedLaunch = {
  /**
   * The work-group size that the answers assume.
   */
  local: Array<number>;
  /**
   * Null if the device would accept the launch.
   */
  error: LaunchError | null;
};

/**
 * A binding's type, as WebGPU's `GPUBufferBindingType`.
 */
export type BindingAccess = "uniform" | "read-only-storage" | "storage";

/**
 * One buffer binding of an emitted shader.
 */
export type BindingEntry = {
  group: number;
  binding: number;
  /**
   * The variable's name in the shader.
   */
  name: string;
  access: BindingAccess;
  /**
   * The size of an element of its array. The shader cannot reach one that is only partly in the binding.
   */
  elementBytes: number;
} & (
  | { kind: "uniforms"; size: number; fields: Array<UniformField> }
  | { kind: "buffer"; arguments: Array<number> }
  | { kind: "packed"; parts: Array<PackedPart> }
  | { kind: "scratch"; bytes: number }
  | { kind: "constants"; words: Array<number> }
  | { kind: "printf"; size: number; formats: Array<string> }
);

/**
 * What the host must put in a binding's buffer, whose size must be a multiple of 16 bytes and not zero:
 * - `uniforms`: by-value arguments and facts about the launch.
 * - `buffer`: the memory of these arguments.
 * - `packed`: several buffers copied into one, because the adapter has too few bindings.
 * - `scratch`: room for private variables, `bytes` for each work-item of one dispatch.
 * - `constants`: the program's larger constants.
 * - `printf`: zeros, to which each call of `printf` appends a record.
 */
export type BindingResource =
  | { kind: "uniforms"; size: number; fields: Array<UniformField> }
  | { kind: "buffer"; arguments: Array<number> }
  | { kind: "packed"; parts: Array<PackedPart> }
  | { kind: "scratch"; bytes: number }
  | { kind: "constants"; words: Array<number> }
  | { kind: "printf"; size: number; formats: Array<string> };

/**
 * All that it takes to run an emitted shader without clscope.
 */
export type Bindings = {
  /**
   * The version of this format.
   */
  version: 1;
  /**
   * The shader's work-group size, with the overrides at their defaults.
   */
  workgroupSize: [number, number, number];
  /**
   * The work-group memory that WebGPU counts, with the overrides at their defaults.
   */
  workgroupBytes: number;
  /**
   * The WebGPU features that the device needs.
   */
  features: Array<string>;
  /**
   * The pipeline constants that the shader declares.
   */
  overrides: Array<ShaderOverride>;
  /**
   * The shader's bindings. It uses them all, so they suit `layout: "auto"`. An argument that the kernel never reads
   * or writes through has no binding.
   */
  entries: Array<BindingEntry>;
};

/**
 * What a block of local memory holds. `implementation` is what a kernel needs for synchronisation once it is
 * translated for WebGPU.
 */
export type BlockKind = "variable" | "argument" | "implementation";

/**
 * What keeps a launch from being faster:
 * - `memory`: the bandwidth of global memory.
 * - `cache`: the rate at which caches serve requests, atomics included.
 * - `local-memory`: the rate of local memory and of barriers.
 * - `arithmetic`: the rate at which instructions issue or compute.
 * - `latency`: waiting, with too few waves to fill the time.
 * - `launch`: starting the kernel and its work-groups.
 */
export type Bound = "memory" | "cache" | "local-memory" | "arithmetic" | "latency" | "launch";

/**
 * A built-in function of OpenCL C.
 */
export type Builtin = {
  name: string;
  /**
   * Its overloads as the specification writes them, such as `gentype fmin(gentype, sgentype)`.
   */
  signatures: Array<string>;
};

/**
 * One value for each parameter, with either its time or an error.
 */
export type Candidate = {
  parameters: Record<string, number | boolean | string>;
  /**
   * `measured` on `webgpu`, and `estimated` on a model.
   */
  ms?: CandidateTime;
  /**
   * What limits an estimated time.
   */
  bound?: Bound;
  error?: CandidateError;
};

/**
 * Why a candidate has no time.
 */
export type CandidateError = {
  /**
   * Whether it does not compile, cannot be launched, or gives a wrong output.
   */
  kind: "build" | "launch" | "output";
  message: string;
};

/**
 * A candidate's time, in milliseconds.
 */
export type CandidateTime = {
  value: number;
  origin: Origin;
  /**
   * The least and the most that an estimate is likely to be.
   */
  range?: [number, number];
};

/**
 * A waste of time that a change to the kernel or its launch could remove. Those that a report advises on are spelt as
 * its `AdviceKind`.
 */
export type Cause =
  | "uncoalesced"
  | "bank-conflicts"
  | "atomics"
  | "spill"
  | "scratch"
  | "doubles"
  | "divergence"
  | "idle-lanes"
  | "occupancy"
  | "local-size"
  | "too-few-groups";

/**
 * A form of `clinfo`'s output: its default, that of `--raw`, or that of `--json`.
 */
export type ClinfoForm = "human" | "raw" | "json";

/**
 * One source on many devices.
 */
export type Comparison = {
  /**
   * The version of this format.
   */
  version: 1;
  /**
   * A report for each device, without `portability` advice.
   */
  reports: Array<Report>;
};

/**
 * A staircase: each point's fraction holds from just above the previous point's `x` up to its own.
 */
export type Curve = {
  /**
   * This kernel's `x`: work-items, registers or bytes.
   */
  current: number;
  points: Array<CurvePoint>;
};

/**
 * The occupancy at one value of a curve's input.
 */
export type CurvePoint = { x: number; fraction: number };

/**
 * Occupancy as one input varies and the others stay as they are.
 */
export type Curves = {
  localSize: Curve;
  /**
   * Null where registers never limit occupancy, as on Intel.
   */
  registers: Curve | null;
  localMemory: Curve;
};

/**
 * An `override` declaration.
 */
export type DeclaredOverride = {
  name: string;
  /**
   * If it has an `@id`, that is its key in a pipeline's `constants`.
   */
  id?: number;
  type: string;
  /**
   * The value that the report assumes, with 0 and 1 for a `bool`. Absent if this entry point does not use it.
   */
  value?: number;
  /**
   * Whether `-D` gave its value.
   */
  given: boolean;
  position?: Position;
};

/**
 * Whether a device is the WebGPU adapter of this machine, the simulator, or a model of some GPU.
 */
export type DeviceKind = "live" | "simulator" | "model";

/**
 * The device that a result is for.
 */
export type DeviceName = {
  /**
   * The short name by which options choose the device, such as `webgpu`.
   */
  id: string;
  name: string;
};

/**
 * A device, with the limits that views draw against.
 */
export type DeviceSummary = {
  /**
   * The short name by which options choose the device, such as `amd-gfx906`.
   */
  id: string;
  name: string;
  vendor: string;
  kind: DeviceKind;
  /**
   * If the device was read from a file that lists several GPUs, a sentence that says which was taken and what the
   * others are.
   */
  choice?: string;
  /**
   * Whether its profile has the speeds that `predict` needs.
   */
  timed: boolean;
  limits: Limits;
  subGroups: SubGroups;
  /**
   * Absent where the hardware is unknown, as on WebGPU.
   */
  unit?: Unit;
  /**
   * Absent where the hardware is unknown.
   */
  registers?: RegisterFile;
};

/**
 * An error, warning or note about the source. Lines and columns are as in a `Position`. A diagnostic about the whole
 * program is at line 1, column 1.
 */
export type Diagnostic = {
  severity: Severity;
  message: string;
  file: string;
  line: number;
  column: number;
  endLine: number;
  endColumn: number;
  /**
   * Further remarks that explain the diagnostic, such as where a name was first declared.
   */
  notes: Array<DiagnosticNote>;
  /**
   * The macros that the text came through, outermost first, each at the place in its definition.
   */
  macros: Array<DiagnosticNote>;
  /**
   * What to change.
   */
  hint?: string;
  missing?: Missing;
  fix?: Fix;
  /**
   * The diagnostic as a compiler prints it, with excerpts and carets. Only this text follows `#line`.
   */
  rendered: string;
};

/**
 * A remark that belongs to a diagnostic.
 */
export type DiagnosticNote = {
  message: string;
  /**
   * Absent if the remark is about no place in the source.
   */
  place?: Position;
};

/**
 * The OpenCL driver whose rules a device's answers follow.
 */
export type Driver = "rocm" | "nvidia" | "neo" | "beignet" | "apple" | "webgpu" | "simulator" | "other";

/**
 * Puts `text` in `place`, which may be in a macro's definition or in a header.
 */
export type Edit = { place: Position; text: string };

/**
 * The name of a scalar type.
 */
export type ElementType = ScalarType | "bool";

/**
 * A shader in a script's strings.
 */
export type EmbeddedShader = {
  /**
   * The build option `-shader=NAME` chooses it.
   */
  name: string;
  position: Position | null;
  /**
   * Whether the report is about this one.
   */
  chosen: boolean;
};

/**
 * One kernel as a standalone WGSL shader, with what a host needs to know to run it.
 */
export type EmitResult = {
  /**
   * The version of this format.
   */
  version: 1;
  /**
   * The device whose limits and features the shader keeps to.
   */
  device: DeviceName;
  /**
   * The pipeline constants that `-D` set on a WGSL source.
   */
  constants: Record<string, number>;
  /**
   * For each line of `wgsl`, the line of the main file that it comes from, or null.
   */
  sourceLines: Array<number | null>;
  /**
   * The warnings and notes of the build and the translation.
   */
  diagnostics: Array<Diagnostic>;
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

/**
 * One field of a struct or union.
 */
export type FieldLayout = {
  name: string;
  offset: number;
  /**
   * The unused bytes after it.
   */
  padding: number;
  type: TypeLayout;
};

/**
 * A value, and how sure it is. A computed value has the weakest origin among its inputs.
 */
export type Figure<T = number> = {
  value: T;
  origin: Origin;
  /**
   * The least and the most that the value is likely to be. Every `estimated` number has a range.
   */
  range?: [number, number];
};

/**
 * A fault or a slow pattern that the simulator found while it checked a kernel. The position and `workItem` are those
 * of the first occurrence.
 */
export type Finding = {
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
 * What a finding is about. `bank-conflict` and `uncoalesced` only cost time, and `leak` memory; the others are faults.
 * Those from `invalid-pointer` on are found only in whole programs.
 */
export type FindingKind =
  | "out-of-bounds"
  | "data-race"
  | "barrier-divergence"
  | "uninitialized"
  | "misaligned"
  | "async-copy"
  | "undefined-behaviour"
  | "bank-conflict"
  | "uncoalesced"
  | "invalid-pointer"
  | "invalid-copy"
  | "use-after-free"
  | "unawaited"
  | "failed-launch"
  | "leak";

/**
 * What one work-item did at a place in the source. Lines and columns are as in a `Position`.
 */
export type FindingSite = {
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
 * Changes to the source that remove the cause of a diagnostic.
 */
export type Fix = {
  /**
   * What the fix does, in a few words for a button.
   */
  title: string;
  /**
   * No two edits overlap.
   */
  edits: Array<Edit>;
};

/**
 * A property of an image argument that a shader reads from its uniforms.
 */
export type ImageField =
  | "width"
  | "height"
  | "depth"
  | "arraySize"
  | "levels"
  | "rowPitch"
  | "slicePitch"
  | "pixelBytes"
  | "channelOrder"
  | "channelType";

/**
 * How an image stores its pixels, as OpenCL's `cl_image_format` says it.
 */
export type ImageFormat = {
  /**
   * The channels of a pixel, as a constant such as `RGBA`.
   */
  channelOrder: number;
  /**
   * The type of each channel, as a constant such as `UNORM_INT8`.
   */
  channelType: number;
};

/**
 * What one run of a kernel gave besides its writes to memory.
 */
export type KernelOutput = {
  /**
   * The text that the kernel printed.
   */
  printf: string;
  /**
   * Warnings and notes about this run.
   */
  diagnostics: Array<Diagnostic>;
  /**
   * The faults that checking found. Empty unless the context checks its kernels.
   */
  findings: Array<Finding>;
  /**
   * What the check saw of memory and branches.
   */
  trace?: Trace;
};

/**
 * What a device's driver would say of one kernel, and what follows from that.
 */
export type KernelReport = {
  name: string;
  /**
   * The mangled name of a CUDA kernel. Absent where nvcc's would hold a hash or an expression.
   */
  symbol?: string;
  /**
   * Where the kernel is declared. Absent for a kernel from a code object.
   */
  position?: Position;
  /**
   * Every kernel query that has a value on this device, by C name, such as `CL_KERNEL_WORK_GROUP_SIZE`.
   */
  info: Record<string, Figure<number | string | number[]>>;
  /**
   * Where the vendor's driver answers otherwise than `info`, what it says and why, by C name.
   */
  notes: Record<string, string>;
  /**
   * The answers of `clGetKernelArgInfo` for each argument.
   */
  args: ArgumentInfo[];
  /**
   * What a host must pass for each entry of `args`.
   */
  argLayouts: Array<ArgumentLayout>;
  /**
   * How many dimensions of the NDRange the kernel asks about, from 1 to 3.
   */
  dimensions: number;
  localMemory: LocalMemory;
  launch: AssumedLaunch;
  subGroups: SubGroupSplit;
  /**
   * Null where nothing is known of the kernel's registers.
   */
  registers: Registers | null;
  /**
   * Null where the device's register file is unknown.
   */
  occupancy: Occupancy | null;
  advice: Array<Advice>;
  /**
   * Present for WGSL.
   */
  shader?: ShaderInterface;
  /**
   * What `cudaFuncGetAttributes` and the occupancy calls would answer. Present for CUDA on an NVIDIA device.
   */
  runtime?: Array<RuntimeAnswer>;
};

/**
 * A source language: OpenCL C, WGSL, or CUDA, which includes HIP.
 */
export type Language = "opencl" | "wgsl" | "cuda";

/**
 * The OpenCL C that a device compiles.
 */
export type LanguageSupport = {
  /**
   * The size of a pointer and of `size_t`.
   */
  pointerBytes: 4 | 8;
  /**
   * The value of `__OPENCL_VERSION__`, such as 120.
   */
  openclVersion: number;
  /**
   * Extension names, such as `cl_khr_fp16`.
   */
  extensions: Array<string>;
  /**
   * OpenCL C 3.0 feature macros, such as `__opencl_c_subgroups`.
   */
  features: Array<string>;
  /**
   * Further predefined macros, with their values.
   */
  macros: Record<string, string>;
  /**
   * Whether kernels can use images and samplers.
   */
  images: boolean;
  /**
   * Whether `double` is done in software.
   */
  emulatesDouble: boolean;
};

/**
 * Why the device would refuse to launch a kernel.
 */
export type LaunchError = {
  /**
   * The C name of an OpenCL error, such as `CL_INVALID_WORK_GROUP_SIZE`.
   */
  name: string;
  message: string;
};

/**
 * A resource of a compute unit that can limit occupancy.
 */
export type Limiter = "waves" | "groups" | "vector-registers" | "scalar-registers" | "local-memory" | "barriers";

/**
 * The most that a device allows. Sizes of memory are in bytes.
 */
export type Limits = {
  /**
   * The most work-items that any kernel can have in a group.
   */
  workGroupSize: number;
  /**
   * A lower limit for kernels that require no size. ROCm reports it as the device's.
   */
  defaultWorkGroupSize?: number;
  /**
   * The largest local size in each dimension.
   */
  workItemSizes: [number, number, number];
  /**
   * The local size that a report assumes when nothing gives one.
   */
  usualLocalSize: number;
  /**
   * The local memory that one work-group can have.
   */
  localMemory: number;
  globalMemory: number;
  /**
   * The size of the largest buffer.
   */
  maxAllocation: number;
  /**
   * The size of the largest `constant` argument.
   */
  constantBuffer: number;
  /**
   * How many `constant` arguments a kernel can have.
   */
  constantArguments: number;
  /**
   * The size of all of a kernel's arguments together.
   */
  parameterBytes: number;
  /**
   * WebGPU's limit on the storage buffers of one shader.
   */
  storageBuffers?: number;
};

/**
 * The most registers that are live on one line.
 */
export type LinePressure = { file: string; line: number; vector: number; scalar: number };

/**
 * How full the sub-groups were on one source line.
 */
export type LineTrace = {
  file: string;
  line: number;
  /**
   * The line's instructions, counted once for each sub-group that ran them.
   */
  executions: number;
  /**
   * The mean number of lanes that took part, out of the sub-group size.
   */
  activeLanes: number;
};

/**
 * One variable or argument in a work-group's local memory.
 */
export type LocalBlock = {
  kind: BlockKind;
  name: string;
  offset: number;
  /**
   * 0 for an argument whose size has not been given.
   */
  bytes: number;
  /**
   * The index of an `argument`.
   */
  argument?: number;
  position?: Position;
};

/**
 * The local memory of one work-group, in bytes. `static`, `arguments` and `padding` add up to `total`.
 */
export type LocalMemory = {
  /**
   * The `local` variables that the kernel declares.
   */
  static: number;
  /**
   * The kernel's `local` arguments, at the sizes that `localArgs` gives, or CUDA's `extern __shared__`.
   */
  arguments: number;
  /**
   * All that the user did not ask for: alignment, and the `implementation` block.
   */
  padding: number;
  /**
   * The answer to `CL_KERNEL_LOCAL_MEM_SIZE`.
   */
  total: number;
  /**
   * The most that the device gives one work-group.
   */
  limit: number;
  /**
   * In order of offset. The gaps between the blocks are alignment.
   */
  blocks: Array<LocalBlock>;
};

/**
 * Something that the user can supply without editing the source: a header, a macro for `-D` to define, or the
 * arguments of a template.
 */
export type Missing =
  { kind: "header"; name: string } | { kind: "macro"; name: string } | { kind: "instance"; name: string };

/**
 * The savings that, all together, raise occupancy to `fraction`.
 */
export type NextStep = { fraction: number; savings: Array<Saving> };

/**
 * How many of a kernel's waves a compute unit holds at once, and what keeps it from holding more.
 */
export type Occupancy = {
  /**
   * The waves of whole resident work-groups over the most that the hardware holds, from 0 to 1.
   */
  fraction: number;
  /**
   * The least and the most that `fraction` is likely to be.
   */
  range: [number, number];
  origin: Origin;
  /**
   * The resident waves on the fullest SIMD.
   */
  wavesPerSimd: number;
  /**
   * On AMD, what LLVM prints as `Occupancy`: an upper bound, which also counts waves that make no whole work-group.
   */
  llvmWavesPerSimd?: number;
  /**
   * The most waves that the hardware holds on one SIMD.
   */
  maxWavesPerSimd: number;
  /**
   * The resident work-groups on one compute unit.
   */
  groupsPerUnit: number;
  /**
   * Every resource that holds occupancy at `fraction`.
   */
  limiters: Array<Limiter>;
  /**
   * For each resource that has a limit, the occupancy that it alone would allow.
   */
  allowed: Array<Allowance>;
  curves: Curves;
  /**
   * The work-group sizes, in work-items, at which this kernel reaches its highest occupancy.
   */
  bestLocalSizes: Array<number>;
  /**
   * Null if no saving of registers or local memory would help.
   */
  nextStep: NextStep | null;
};

/**
 * How sure a value is, from the strongest to the weakest:
 * - `exact`: the device's driver says the same. Where it has no such query, the source, its compiler or the caller
 *   does.
 * - `measured`: observed on the live adapter.
 * - `modelled`: follows from a device's published figures and rules.
 * - `estimated`: predicts another compiler or driver.
 */
export type Origin = "exact" | "measured" | "modelled" | "estimated";

/**
 * One of the buffers that are copied into a `packed` binding.
 */
export type PackedPart = {
  /**
   * The indices of the arguments that point into this buffer.
   */
  arguments: Array<number>;
  /**
   * Whether the part must be copied back after the launch.
   */
  written: boolean;
};

/**
 * A range of text. Lines and columns count from 1, columns in UTF-16 units, and the end is exclusive.
 */
export type Position = { file: string; line: number; column: number; endLine: number; endColumn: number };

/**
 * The time that a launch would take if only one thing bounded it.
 */
export type PredictedLimit = { bound: Bound; ms: number };

/**
 * One line's part of the time. The kernel's first line has that of starting it and its work-groups.
 */
export type PredictedLine = {
  file: string;
  line: number;
  /**
   * From 0 to 1.
   */
  share: number;
  why: string;
  /**
   * Present if much of the line's time is waste.
   */
  cause?: Cause;
};

/**
 * The time that would go if a cause were wholly removed.
 */
export type PredictedSaving = {
  cause: Cause;
  ms: number;
  message: string;
  /**
   * Where most of it is, unless it is of the whole kernel.
   */
  file?: string;
  line?: number;
};

/**
 * The time of one step of a launch.
 */
export type PredictedStep = {
  kernel: string;
  repeat: number;
  /**
   * Of one dispatch.
   */
  ms: number;
  bound: Bound;
};

/**
 * A time in milliseconds.
 */
export type PredictedTime = {
  value: number;
  origin: "estimated";
  /**
   * The least and the most that it is likely to be.
   */
  range: [number, number];
};

/**
 * How long a launch would take on a device, and why.
 */
export type Prediction = {
  /**
   * The version of this format.
   */
  version: 1;
  device: DeviceName;
  /**
   * Of all steps and repeats, without copies to or from the host.
   */
  ms: PredictedTime;
  bound: Bound;
  /**
   * What each bound alone would take, slowest first.
   */
  limits: Array<PredictedLimit>;
  /**
   * The lines that take time, largest share first.
   */
  lines: Array<PredictedLine>;
  roofline: Roofline;
  /**
   * What would make it faster, largest first. One that would save under 2% is left out.
   */
  savings: Array<PredictedSaving>;
  /**
   * One for each step that runs.
   */
  steps: Array<PredictedStep>;
  /**
   * The warnings of the build and of the arguments, and why the range is wider than usual.
   */
  diagnostics: Array<Diagnostic>;
  /**
   * The launch's own `guessed`.
   */
  guessed?: Array<string>;
};

/**
 * A device as data: all that reports and queries are computed from. `docs/profile.schema.json` is its schema.
 */
export type Profile = {
  /**
   * The version of this format.
   */
  version: 1;
  /**
   * The short name by which options choose the device, such as `amd-gfx906`.
   */
  id: string;
  /**
   * The answer to `CL_DEVICE_NAME`.
   */
  name: string;
  /**
   * The answer to `CL_DEVICE_VENDOR`.
   */
  vendor: string;
  driver: Driver;
  /**
   * The name that the vendor's compiler has for the GPU, such as `gfx906` or `sm_86`.
   */
  architecture?: string;
  /**
   * Where the figures come from.
   */
  sources: Array<string>;
  language: LanguageSupport;
  limits: Limits;
  subGroups: SubGroups;
  /**
   * Absent where the hardware is unknown, as on WebGPU.
   */
  unit?: Unit;
  /**
   * Absent where the hardware is unknown.
   */
  registers?: RegisterFile;
  /**
   * Absent where the maker has not published it. Such a device has no predicted time.
   */
  speed?: Speed;
  /**
   * Answers of `clGetDeviceInfo` that no field above gives, by C name.
   */
  info: Record<string, boolean | number | string | number[]>;
  /**
   * Where the vendor's driver answers a kernel query otherwise than clscope does, what it says, by C name.
   */
  notes: Record<string, string>;
};

/**
 * One kernel query, explained, with code that asks it of a `kernel` and a `device`.
 */
export type QueryDescription = {
  /**
   * The query's name in C, which is its key in `KernelReport.info` or in `ArgumentInfo`.
   */
  name: string;
  /**
   * The value of that constant.
   */
  code: number;
  /**
   * The C function that answers it, such as `clGetKernelWorkGroupInfo`.
   */
  function: string;
  /**
   * The C type of the answer.
   */
  type: string;
  explanation: string;
  /**
   * The call in C.
   */
  c: string;
  /**
   * The call in clscope's object model.
   */
  javascript: string;
};

/**
 * Register counts that the caller knows, to use in place of the estimate.
 */
export type RegisterCounts = {
  /**
   * 32-bit registers for each work-item.
   */
  vector: number;
  /**
   * AMD's scalar registers for each wave.
   */
  scalar?: number;
};

/**
 * A device's registers. Counts are of 32-bit registers for each lane, at the usual sub-group size.
 */
export type RegisterFile = {
  /**
   * The registers that the waves of one SIMD share. Absent where threads do not share, or it is unknown.
   */
  file?: number;
  /**
   * A work-item's registers are rounded up to a multiple of this number.
   */
  granule: number;
  /**
   * The most that one work-item can have.
   */
  max: number;
  /**
   * The most scalar registers that one wave can address. Absent where there are none.
   */
  scalarMax?: number;
  /**
   * `[count, waves]`, rising: more than `count` scalar registers allow at most `waves` on a SIMD.
   */
  scalarSteps: Array<[number, number]>;
};

/**
 * The registers that a kernel uses, and the private memory that does not fit in them.
 */
export type Registers = {
  /**
   * 32-bit registers for each work-item.
   */
  vector: Figure<number>;
  /**
   * AMD's scalar registers for each wave.
   */
  scalar?: Figure<number>;
  /**
   * Private memory for each work-item that is not in registers, spills included.
   */
  scratchBytes?: Figure<number>;
  /**
   * The part of `scratchBytes` that is there because the registers ran out.
   */
  spillBytes?: Figure<number>;
  /**
   * The registers that are live on each source line, in order of file and line. Empty without an estimate.
   */
  pressure: Array<LinePressure>;
};

/**
 * A further place in the source that explains a piece of advice.
 */
export type RelatedPlace = { message: string; position: Position };

/**
 * What a device's driver would say of the kernels in one file. If the source has errors, it has diagnostics and no
 * kernels.
 */
export type Report = {
  /**
   * The version of this format.
   */
  version: 1;
  /**
   * The device that the answers are for.
   */
  device: DeviceSummary;
  /**
   * What the file turned out to be. Absent if it could not be read.
   */
  language?: "opencl" | "wgsl" | "cuda" | "amd-code-object" | "amd-listing" | "amd-remarks" | "ptxas-log";
  diagnostics: Array<Diagnostic>;
  /**
   * The name of every kernel of the program, even if the `kernel` option leaves it out of `kernels`.
   */
  kernelNames: Array<string>;
  kernels: Array<KernelReport>;
  /**
   * True if the source is a whole CUDA program, which `runProgram` can run. Otherwise absent.
   */
  hasMain?: boolean;
  /**
   * If the source is JavaScript, TypeScript or a web page, the compute shaders in it.
   */
  shaders?: Array<EmbeddedShader>;
};

/**
 * Which kernel to report on, and how it is built and launched.
 */
export type ReportOptions = {
  /**
   * The name of the kernel. By default, every kernel.
   */
  kernel?: string;
  /**
   * Build options, as for `clBuildProgram`.
   */
  options?: string;
  /**
   * The work-group's size. By default the kernel's required size, else its hint, else the device's usual size.
   */
  local?: Array<number>;
  /**
   * The bytes of each `local` argument, by the argument's index.
   */
  localArgs?: Record<number, number>;
  /**
   * Instances of CUDA's template kernels to report on, such as `reduce<float, 256>`. By default, the one that `kernel`
   * names.
   */
  instantiate?: Array<string>;
  /**
   * The bytes of CUDA's `extern __shared__`.
   */
  shared?: number;
  /**
   * What diagnostics call the source. Its folder is searched for headers.
   */
  fileName?: string;
  /**
   * By default it follows from the file's name and text.
   */
  language?: Language;
  /**
   * Register counts to use in place of the estimate.
   */
  registers?: RegisterCounts;
  /**
   * One of the device's sub-group sizes, such as 64 for wave64.
   */
  subGroupSize?: number;
  /**
   * The output of `ptxas -v`, or clang's remarks or listing, whose figures replace the estimate.
   */
  ptxasLog?: string;
};

/**
 * A launch's work, and the device's peak rates for it.
 */
export type Roofline = {
  /**
   * Floating-point operations. A multiply-add is two.
   */
  flops: number;
  /**
   * What goes to and from global memory. It is 0 if all stays in the caches.
   */
  bytes: number;
  /**
   * What goes to and from the cache that all units share.
   */
  cacheBytes: number;
  /**
   * For the launch's mix of `float`s and `double`s.
   */
  peakGflops: number;
  bandwidthGBs: number;
  cacheBandwidthGBs: number;
};

/**
 * One value that a call of CUDA's runtime would give.
 */
export type RuntimeAnswer = {
  /**
   * Such as `cudaFuncGetAttributes`.
   */
  call: string;
  /**
   * The field or output parameter, such as `numRegs`.
   */
  name: string;
  explanation: string;
  value: number;
  origin: Origin;
  /**
   * The least and the most that the value is likely to be. Every `estimated` number has a range.
   */
  range?: [number, number];
};

/**
 * What a sampler reads at coordinates outside the image.
 */
export type SamplerAddressing = "none" | "clamp-to-edge" | "clamp" | "repeat" | "mirrored-repeat";

/**
 * How a reference must compare with a texel of a depth texture to pass.
 */
export type SamplerComparison =
  "never" | "less" | "equal" | "less-equal" | "greater" | "not-equal" | "greater-equal" | "always";

/**
 * Whether a sampler takes the nearest pixel or blends the neighbouring ones.
 */
export type SamplerFilter = "nearest" | "linear";

/**
 * How a sampler reads an image.
 */
export type SamplerSettings = {
  /**
   * Whether coordinates run from 0 to 1 instead of counting pixels. The default is false.
   */
  normalized?: boolean;
  /**
   * The default is `clamp-to-edge`.
   */
  addressing?: SamplerAddressing;
  /**
   * The default is `nearest`.
   */
  filter?: SamplerFilter;
  /**
   * Only for WGSL: the addressing along the second axis, if it differs.
   */
  addressingV?: SamplerAddressing;
  /**
   * Only for WGSL: the addressing along the third axis, if it differs.
   */
  addressingW?: SamplerAddressing;
  /**
   * Only for WGSL: the filter at levels of detail above 0, if it differs.
   */
  minFilter?: SamplerFilter;
  /**
   * Only for WGSL: the filter between mip levels. The default is `nearest`.
   */
  mipmapFilter?: SamplerFilter;
  /**
   * Only for WGSL: the least level of detail, a multiple of 0.25. The default is 0.
   */
  lodMinClamp?: number;
  /**
   * Only for WGSL: the greatest level of detail, a multiple of 0.25. By default there is none.
   */
  lodMaxClamp?: number;
  /**
   * Only for WGSL's `sampler_comparison`. The default is `less`.
   */
  compare?: SamplerComparison;
};

/**
 * How far the use of one resource must fall, in registers or bytes.
 */
export type Saving = { limiter: Limiter; from: number; to: number };

/**
 * A numeric scalar type of OpenCL C.
 */
export type ScalarType =
  "char" | "uchar" | "short" | "ushort" | "int" | "uint" | "long" | "ulong" | "half" | "float" | "double";

/**
 * How serious a diagnostic or a finding is. Only an `error` fails a build.
 */
export type Severity = "error" | "warning" | "note";

/**
 * A variable that the host supplies.
 */
export type ShaderBinding = {
  name: string;
  /**
   * Absent for a `var<immediate>`, as `binding` is.
   */
  group?: number;
  binding?: number;
  /**
   * `handle` is that of textures and samplers.
   */
  addressSpace: "uniform" | "storage" | "handle" | "immediate";
  access: "read" | "write" | "read_write" | "atomic";
  type: string;
  /**
   * The fewest bytes that its buffer may have, counting one element of a run-time array. Absent for a handle.
   */
  minSize?: number;
  /**
   * Whether this entry point uses it. If not, `layout: "auto"` has no entry for it.
   */
  used: boolean;
  /**
   * Its index in `args` and `argLayouts`, if it is used.
   */
  argument?: number;
  position?: Position;
};

/**
 * What a WebGPU program must know to make a pipeline of one entry point.
 */
export type ShaderInterface = {
  /**
   * Used or not, in order of group and binding. A `var<immediate>` is last.
   */
  bindings: Array<ShaderBinding>;
  overrides: Array<DeclaredOverride>;
  /**
   * What it needs beyond WebGPU's defaults.
   */
  needs: Array<ShaderNeed>;
  /**
   * JavaScript that asks an adapter for a device with the features and limits in `needs`.
   */
  requestDevice: string;
  /**
   * Whether the shader builds only with `-wgpu-extensions`, so that Chrome refuses it on any device.
   */
  needsWgpu: boolean;
};

/**
 * Something that a default WebGPU device may lack.
 */
export type ShaderNeed = {
  kind: ShaderNeedKind;
  /**
   * As WebGPU spells it.
   */
  name: string;
  /**
   * For a limit, the least that will do.
   */
  value?: number;
  /**
   * For a limit, what a device has unless it asks.
   */
  default?: number;
  /**
   * What in the shader needs it.
   */
  reason: string;
  position?: Position;
};

/**
 * A `feature` or a `limit` is asked of the adapter. A `language-feature` cannot be: the browser lists those that it has in
 * `navigator.gpu.wgslLanguageFeatures`. No device has what is `unavailable`.
 */
export type ShaderNeedKind = "feature" | "limit" | "language-feature" | "unavailable";

/**
 * A pipeline constant for a size that was not known at translation.
 */
export type ShaderOverride = { name: string; default: number } & (
  { kind: "localSize"; dimension: number } | { kind: "localBytes"; argument: number }
);

/**
 * Who picks a kernel's sub-group size among several:
 * - `build`: the usual size, unless a build option asks for another.
 * - `compiler`: the widest size in which the kernel's registers fit.
 * - `driver`: the driver, by no known rule.
 */
export type SizeChoice = "build" | "compiler" | "driver";

/**
 * A work-group's local memory at one moment.
 */
export type Snapshot = {
  /**
   * The barrier at which the snapshot was taken. Null at the kernel's end.
   */
  barrier: Position | null;
  variables: Array<VariableSnapshot>;
};

/**
 * A product's published peak rates and caches, from which its time is predicted.
 */
export type Speed = {
  /**
   * The boost clock.
   */
  clockMhz: number;
  /**
   * The bandwidth of global memory, in 10⁹ bytes a second.
   */
  memoryGBs: number;
  /**
   * The width of global memory's bus, which CUDA's runtime reports.
   */
  busBits?: number;
  /**
   * The multiply-adds of `float`s that a unit starts in each cycle.
   */
  floatLanes: number;
  /**
   * The same for `double`s, if it has them.
   */
  doubleLanes?: number;
  /**
   * A unit's own cache, if it has one. Where local memory is taken out of it, that is included.
   */
  l1Bytes?: number;
  /**
   * The cache that all units share.
   */
  l2Bytes: number;
  /**
   * A further cache in front of memory, such as AMD's Infinity Cache.
   */
  l3Bytes?: number;
  /**
   * That cache's bandwidth.
   */
  l3GBs?: number;
};

/**
 * How the live adapter divided one work-group of a test shader into sub-groups.
 */
export type SubGroupProbe = {
  /**
   * The sub-group size that the shader saw.
   */
  size: number;
  /**
   * The size of the work-group.
   */
  local: [number, number, number];
  /**
   * The sub-group and the lane of each work-item, in order of local linear id.
   */
  lanes: Array<[number, number]>;
};

/**
 * How a work-group of the size `launch.local` splits into sub-groups.
 */
export type SubGroupSplit = {
  /**
   * The number of lanes in a sub-group.
   */
  size: Figure<number>;
  /**
   * The number of sub-groups in the work-group.
   */
  count: Figure<number>;
  /**
   * Lanes of the last sub-group that have no work-item.
   */
  idleLanes: number;
};

/**
 * How a device divides work-groups into sub-groups, which vendors call waves or warps.
 */
export type SubGroups = {
  /**
   * The usual size, which is one of `sizes`.
   */
  size: number;
  /**
   * Every size that the device has, as rising powers of two.
   */
  sizes: Array<number>;
  chosenBy: SizeChoice;
  /**
   * Whether they are made of local memory and barriers, for want of hardware ones.
   */
  emulated: boolean;
  /**
   * Whether a work-group smaller than a sub-group reports its own size, as with Beignet.
   */
  clampedToGroup: boolean;
  /**
   * Sub-groups that run in lockstep: 2 on Intel's fused EUs.
   */
  fused: number;
  probe?: SubGroupProbe;
};

/**
 * How a checked kernel used memory and lanes on the simulator, as data for pictures.
 */
export type Trace = {
  /**
   * The number of lanes in a sub-group.
   */
  subGroupSize: number;
  /**
   * The number of banks of local memory, each 4 bytes wide. Null where the device's number is unknown.
   */
  banks: number | null;
  /**
   * The bytes that one transaction fetches from global memory.
   */
  transactionBytes: number;
  /**
   * Each access to local or global memory, in source order.
   */
  accesses: Array<AccessTrace>;
  /**
   * Each line that ran, in source order.
   */
  lines: Array<LineTrace>;
  /**
   * The first work-group's local memory at each of its barriers, and at its end.
   */
  snapshots: Array<Snapshot>;
  /**
   * How many further barriers were passed after the limit on snapshots was reached.
   */
  snapshotsOmitted: number;
};

/**
 * An address space whose accesses are traced.
 */
export type TracedSpace = "local" | "global";

/**
 * The candidates that a search tried.
 */
export type Tuning = {
  /**
   * The version of this format.
   */
  version: 1;
  device: DeviceName;
  /**
   * Whether every allowed candidate was tried. If not, a faster one may have been missed.
   */
  complete: boolean;
  /**
   * Why the search is incomplete.
   */
  stopped?: TuningStop;
  /**
   * How many candidates the restrictions allow. Absent if the space is too large to count.
   */
  allowed?: number;
  /**
   * For a measured search, the model whose predictions chose and ordered the candidates.
   */
  orderedBy?: DeviceName;
  /**
   * The candidate that stands for the launch as it was.
   */
  baseline: Record<string, number | boolean | string>;
  /**
   * The fastest first, and those that failed last.
   */
  candidates: Array<Candidate>;
};

/**
 * What ended a search early: its signal, its `budget` of candidates, or its `seconds`.
 */
export type TuningStop = "cancelled" | "budget" | "time";

/**
 * A type as the host must lay it out. Sizes and offsets are in bytes.
 */
export type TypeLayout = {
  /**
   * As the source spells it.
   */
  name: string;
  /**
   * An `opaque` type has no numbers to set: it is `void`, a pointer, or past the limits on size.
   */
  kind: "scalar" | "atomic" | "vector" | "matrix" | "array" | "struct" | "union" | "opaque";
  /**
   * An array without a `length` counts as empty.
   */
  size: number;
  align: number;
  /**
   * The type of a scalar or an atomic, or of a vector's lanes.
   */
  element?: ElementType;
  /**
   * 1 for a scalar or an atomic.
   */
  lanes?: number;
  /**
   * An array's element, or a matrix's column.
   */
  item?: TypeLayout;
  /**
   * The number of items. Absent for an array that is as long as its buffer.
   */
  length?: number;
  /**
   * From one item to the next.
   */
  stride?: number;
  /**
   * The fields of a struct or union. Those of an anonymous member are listed in its place.
   */
  fields?: Array<FieldLayout>;
};

/**
 * One field of the `uniforms` binding. Its offset and size are in bytes.
 */
export type UniformField = { name: string; offset: number; size: number } & (
  | { kind: "argument"; argument: number }
  | { kind: "partStart"; argument: number }
  | { kind: "bufferOffset"; argument: number }
  | { kind: "bufferSize"; argument: number }
  | { kind: "image"; argument: number; property: ImageField }
  | { kind: "globalOffset"; dimension: number }
  | { kind: "globalOffsetHigh"; dimension: number }
  | { kind: "groupCount"; dimension: number }
  | { kind: "groupOffset"; dimension: number }
  | { kind: "workDimensions" }
  | { kind: "zero" }
);

/**
 * A compute unit: the part of a GPU whose work-groups share local memory.
 */
export type Unit = {
  /**
   * The vendor's word for it, such as `CU`, `WGP`, `SM` or `subslice`.
   */
  name: string;
  /**
   * How many units the device has.
   */
  count: number;
  /**
   * How many SIMDs a unit has.
   */
  simds: number;
  /**
   * The most sub-groups that can be resident on one SIMD.
   */
  wavesPerSimd: number;
  /**
   * The most work-groups that can be resident on a unit.
   */
  groups: number;
  /**
   * Present where sources disagree on `groups`.
   */
  groupsRange?: [number, number];
  /**
   * The bytes of local memory that the resident work-groups share.
   */
  localMemory: number;
  /**
   * A work-group's local memory is rounded up to a multiple of this many bytes.
   */
  localMemoryGranule: number;
  /**
   * The bytes of local memory that the driver adds to each work-group for itself.
   */
  reservedLocalMemory: number;
  /**
   * The number of banks of local memory, where it is known.
   */
  banks?: number;
};

/**
 * One `local` variable or argument in a snapshot.
 */
export type VariableSnapshot = {
  name: string;
  /**
   * The size of an element. Elements are read as the type that was last stored in the variable.
   */
  elementBytes: number;
  /**
   * The number of elements, of which `values` may hold only the first.
   */
  length: number;
  /**
   * The first elements. Null where nothing has been written, and for NaN and infinity.
   */
  values: Array<number | null>;
  /**
   * For each value, the local linear id of the work-item that wrote it since the barrier before.
   */
  writers: Array<number | null>;
};
