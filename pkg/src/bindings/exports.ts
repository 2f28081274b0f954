// Generated from the exports of src/web. To refresh: build, then UPDATE_EXPECT=1 node --test tests/node/bindings.test.mjs

import type * as data from "./data.js";
import type * as functions from "./functions.js";
import type * as stepping from "./debug.js";
import type * as editing from "./editor.js";
import type * as launch from "./launch.js";
import type * as results from "./program.js";

export declare namespace small {
  /* tslint:disable */
  /* eslint-disable */

  /** A built-in model, the bytes of a profile or of clinfo's output with the GPU to take from it, or the live adapter. */
  export type ResolvedDevice = { id: string } | { profile: Uint8Array; gpu?: string } | { adapter: data.AdapterFacts };
  /** Gives the file at a path, or `undefined` if there is none. `list` gives the paths under a folder, a line each. */
  export type ReadHeader = ((path: string) => Uint8Array | undefined) & { list(folder: string): string };

  export function builtins(): data.Builtin[];

  export function compare(
    file: Uint8Array | number[],
    options: data.ReportOptions,
    read: ReadHeader,
    facts: data.AdapterFacts | undefined,
  ): data.Comparison;

  export function decode_source(file: Uint8Array | number[]): string;

  export function describe_device(device: ResolvedDevice): data.DeviceSummary;

  export function describe_queries(): data.QueryDescription[];

  export function device_info(device: ResolvedDevice, form: data.ClinfoForm): string;

  export function devices(facts: data.AdapterFacts | undefined): data.DeviceSummary[];

  export function export_profile(device: ResolvedDevice): data.Profile;

  export function import_profiles(file: Uint8Array | number[]): data.Profile[];

  export function inspect(
    file: Uint8Array | number[],
    options: data.ReportOptions,
    read: ReadHeader,
    device: ResolvedDevice,
  ): data.Report;
}

export declare namespace cuda {
  /* tslint:disable */
  /* eslint-disable */

  /** A built-in model, the bytes of a profile or of clinfo's output with the GPU to take from it, or the live adapter. */
  export type ResolvedDevice = { id: string } | { profile: Uint8Array; gpu?: string } | { adapter: data.AdapterFacts };
  /** Gives the file at a path, or `undefined` if there is none. `list` gives the paths under a folder, a line each. */
  export type ReadHeader = ((path: string) => Uint8Array | undefined) & { list(folder: string): string };

  export function compare(
    file: Uint8Array | number[],
    options: data.ReportOptions,
    read: ReadHeader,
    facts: data.AdapterFacts | undefined,
  ): data.Comparison;

  /**
   * Answers a request of `borrowed_cuda.rs`.
   */
  export function compile_for_full(
    request: Uint8Array | number[],
    read: (path: string) => Uint8Array | undefined,
  ): Uint8Array;

  export function decode_source(file: Uint8Array | number[]): string;

  export function describe_device(device: ResolvedDevice): data.DeviceSummary;

  export function describe_queries(): data.QueryDescription[];

  export function device_info(device: ResolvedDevice, form: data.ClinfoForm): string;

  export function devices(facts: data.AdapterFacts | undefined): data.DeviceSummary[];

  export function export_profile(device: ResolvedDevice): data.Profile;

  export function import_profiles(file: Uint8Array | number[]): data.Profile[];

  export function inspect(
    file: Uint8Array | number[],
    options: data.ReportOptions,
    read: ReadHeader,
    device: ResolvedDevice,
  ): data.Report;
}

export declare namespace full {
  /* tslint:disable */
  /* eslint-disable */

  /** A built-in model, the bytes of a profile or of clinfo's output with the GPU to take from it, or the live adapter. */
  export type ResolvedDevice = { id: string } | { profile: Uint8Array; gpu?: string } | { adapter: data.AdapterFacts };
  /** Gives the file at a path, or `undefined` if there is none. `list` gives the paths under a folder, a line each. */
  export type ReadHeader = ((path: string) => Uint8Array | undefined) & { list(folder: string): string };

  /** An array that a launch's JSON names by its index. Without an `element`, it is plain bytes. */
  export type Attachment = { bytes: Uint8Array; element?: data.ScalarType };

  /** Gives the array for a mapping. `offset` is its start in the memory object's host data, if there is any. */
  export type ProvideMapping = (
    size: number,
    offset: number | undefined,
    rowPitch: number,
    slicePitch: number,
  ) => Uint8Array;

  /** How to run a launch. `device` and `simulator` are handles. */
  export type LaunchSettings = {
    device: number;
    simulator: number;
    mayFallBack: boolean;
    check: boolean;
    warmUpMs: number;
  };

  /** Where to tune. `device` and `simulator` are handles. */
  export type TuneSettings = { device: number; simulator: number; budget?: number; seed?: number };

  /**
   * An [`Extent`] on its way from the export that makes it to the one that consumes it.
   */
  export class BufferPart {
    private constructor();
    free(): void;
    [Symbol.dispose](): void;
  }

  /**
   * As [`BufferPart`], for an [`ImageRegion`].
   */
  export class ImagePart {
    private constructor();
    free(): void;
    [Symbol.dispose](): void;
  }

  export class LiveBackend {
    private constructor();
    free(): void;
    [Symbol.dispose](): void;
  }

  /**
   * A launch that has started. `finish_launch` or `cancel_launch` must consume it.
   */
  export class PendingLaunch {
    private constructor();
    free(): void;
    [Symbol.dispose](): void;
  }

  /**
   * A proposal that has started. `finish_proposal` must consume it.
   */
  export class PendingProposal {
    private constructor();
    free(): void;
    [Symbol.dispose](): void;
  }

  /**
   * A search that has started. `finish_search` must consume it.
   */
  export class PendingSearch {
    private constructor();
    free(): void;
    [Symbol.dispose](): void;
  }

  export function add_live_device(backend: LiveBackend, is_default: boolean): number;

  /**
   * Gives the device that simulates a model.
   */
  export function add_model(resolved: ResolvedDevice): number;

  /**
   * The share that is done, or nothing once the launch has ended.
   */
  export function advance_launch(launch: PendingLaunch): number | undefined;

  /**
   * Tells whether it has ended.
   */
  export function advance_proposal(proposal: PendingProposal): boolean;

  /**
   * With `wait`, the next call is of no use until the runtime has been polled.
   */
  export function advance_search(search: PendingSearch): "continue" | "wait" | "finish";

  export function barrier(queue: number, wait: Float64Array | number[]): number;

  export function build_diagnostics(program: number, device?: number | null): data.Diagnostic[];

  export function build_program(program: number, devices: Float64Array | number[], options: string): void;

  export function builtins(): data.Builtin[];

  export function cancel_command(event: number): void;

  export function cancel_launch(launch: PendingLaunch): void;

  export function clone_kernel(kernel: number): number;

  export function compare(
    file: Uint8Array | number[],
    options: data.ReportOptions,
    read: ReadHeader,
    facts: data.AdapterFacts | undefined,
  ): data.Comparison;

  export function compile_program(
    program: number,
    devices: Float64Array | number[],
    options: string,
    names: string[],
    headers: Float64Array | number[],
  ): void;

  /**
   * Gives a plain launch as JSON, which names the same attachments as `json`.
   */
  export function configure_launch(
    json: Uint8Array | number[],
    parameters: data.Candidate["parameters"],
    read: ReadHeader,
  ): string;

  export function copy_buffer(
    queue: number,
    wait: Float64Array | number[],
    source: number,
    target: number,
    part: BufferPart,
  ): number;

  export function copy_image(
    queue: number,
    wait: Float64Array | number[],
    target: number,
    origin: Float64Array | number[],
    source: ImagePart,
  ): number;

  export function copy_with_buffer(
    queue: number,
    wait: Float64Array | number[],
    reads_image: boolean,
    buffer: number,
    offset: number,
    part: ImagePart,
  ): number;

  export function create_buffer(context: number, flags: number, size: number, host?: Uint8Array | null): number;

  export function create_context(
    devices: Float64Array | number[],
    check: boolean,
    may_simulate: boolean,
    observe: (news: [output: data.KernelOutput, newDiagnostics: data.Diagnostic[]]) => void,
  ): number;

  export function create_image(
    context: number,
    flags: number,
    descriptor: object,
    buffer?: number | null,
    host?: Uint8Array | null,
  ): number;

  export function create_kernel(program: number, name: string): number;

  export function create_kernels(program: number): number[];

  export function create_program(
    context: number,
    bytes: Uint8Array | number[],
    naming: { fileName?: string; language?: data.Language },
    read: ReadHeader,
  ): number;

  export function create_program_with_binaries(
    context: number,
    devices: Float64Array | number[],
    binaries: Uint8Array[],
  ): number;

  export function create_queue(context: number, device: number | null | undefined, properties: number): number;

  export function create_sampler(context: number, normalized: boolean, addressing: number, filter: number): number;

  export function create_sub_buffer(buffer: number, flags: number, origin: number, size: number): number;

  export function create_user_event(context: number): number;

  export function decode_source(file: Uint8Array | number[]): string;

  export function describe_device(device: ResolvedDevice): data.DeviceSummary;

  export function describe_functions(
    file: Uint8Array | number[],
    options: data.ReportOptions,
    read: ReadHeader,
    device: ResolvedDevice,
  ): functions.FunctionFile;

  export function describe_queries(): data.QueryDescription[];

  export function device_id(device: number): string;

  export function device_info(device: ResolvedDevice, form: data.ClinfoForm): string;

  export function devices(facts: data.AdapterFacts | undefined): data.DeviceSummary[];

  export function devices_of_type(device_type: number): Float64Array;

  export function emit(
    file: Uint8Array | number[],
    options: data.ReportOptions,
    read: ReadHeader,
    device: ResolvedDevice,
  ): data.EmitResult;

  /**
   * Why an event failed, or null.
   */
  export function event_failure(event: number): unknown;

  export function export_memory(memory: number, device: number): GPUBuffer;

  export function export_profile(device: ResolvedDevice): data.Profile;

  export function fill_buffer(
    queue: number,
    wait: Float64Array | number[],
    buffer: number,
    pattern: Uint8Array | number[],
    offset: number,
    size: number,
  ): number;

  export function fill_image(
    queue: number,
    wait: Float64Array | number[],
    color: Float64Array | number[],
    part: ImagePart,
  ): number;

  export function finish_launch(launch: PendingLaunch): launch.LaunchResult;

  export function finish_proposal(proposal: PendingProposal): { launch: string | null; notes: string[] };

  export function finish_search(search: PendingSearch): data.Tuning;

  /**
   * Drops all of the application's references to an object, once JavaScript has collected its wrapper.
   */
  export function forget(object: number): void;

  /**
   * `call` is one of the `InfoCall`s of `pkg/src/objects/object.ts`, and `about` is its device or argument index.
   */
  export function get_info(object: number, call: string, name: number, about?: number | null): unknown;

  export function get_sub_group_info(
    kernel: number,
    device: number | null | undefined,
    name: number,
    input: Float64Array | number[],
    dimensions: number,
  ): unknown;

  export function image_part(
    image: number,
    origin: Float64Array | number[],
    region: Float64Array | number[],
  ): ImagePart;

  export function import_buffer(
    context: number,
    device: number,
    flags: number,
    size: number,
    buffer: GPUBuffer,
  ): number;

  export function import_profiles(file: Uint8Array | number[]): data.Profile[];

  /**
   * Gives the launch as JSON.
   */
  export function import_t1(file: Uint8Array | number[], read: ReadHeader): string;

  export function inspect(
    file: Uint8Array | number[],
    options: data.ReportOptions,
    read: ReadHeader,
    device: ResolvedDevice,
  ): data.Report;

  export function kernel_output(event: number): data.KernelOutput | null;

  export function launch_kernel(
    queue: number,
    wait: Float64Array | number[],
    kernel: number,
    dimensions: number,
    offset: Float64Array | number[] | null | undefined,
    global: Float64Array | number[],
    local?: Float64Array | number[] | null,
  ): number;

  export function linear_part(offset: number, other_offset: number, size: number): BufferPart;

  /**
   * A failed link leaves no program, as its error holds the diagnostics.
   */
  export function link_program(
    context: number,
    devices: Float64Array | number[],
    options: string,
    inputs: Float64Array | number[],
  ): number;

  export function map_buffer(
    queue: number,
    wait: Float64Array | number[],
    id: number,
    provide: ProvideMapping,
    flags: number,
    buffer: number,
    range: Float64Array | number[],
  ): number;

  export function map_image(
    queue: number,
    wait: Float64Array | number[],
    id: number,
    provide: ProvideMapping,
    flags: number,
    part: ImagePart,
  ): number;

  export function marker(queue: number, wait: Float64Array | number[]): number;

  export function migrate(
    queue: number,
    wait: Float64Array | number[],
    memories: Float64Array | number[],
    flags: number,
  ): number;

  export function on_destroy(object: number, noun: string, callback: () => void): void;

  export function on_event_status(event: number, awaited: number, callback: (status: number) => void): void;

  /**
   * `gpu` stands in for `navigator.gpu`, and grants the one device that `resolved` describes.
   */
  export function open_backend(
    gpu: { requestAdapter(): Promise<object> },
    resolved: ResolvedDevice,
  ): Promise<LiveBackend>;

  /**
   * Adds the built-in models and gives the platform. `wake` must schedule a `poll`, not call it at once.
   */
  export function open_platform(wake: () => void): number;

  /**
   * Does a moment's work and runs the callbacks that are due. Tells whether there is more to do without being woken.
   */
  export function poll(): boolean;

  /**
   * `json` names its large arrays among `attachments`.
   */
  export function predict(
    json: Uint8Array | number[],
    attachments: Attachment[],
    read: ReadHeader,
    device: ResolvedDevice,
  ): data.Prediction;

  /**
   * `pitches` are the row and slice pitches of this side, then of the other.
   */
  export function rectangular_part(
    origin: Float64Array | number[],
    other_origin: Float64Array | number[],
    region: Float64Array | number[],
    pitches: Float64Array | number[],
  ): BufferPart;

  export function release(object: number, noun: string): void;

  export function release_context_objects(context: number): void;

  export function retain(object: number, noun: string): void;

  export function search_progress(search: PendingSearch): number;

  export function set_bytes_argument(kernel: number, index: number, bytes: Uint8Array | number[]): void;

  export function set_local_argument(kernel: number, index: number, size: number): void;

  /**
   * Sets a scalar or vector. Anything but a number or a bigint in `lanes` is refused.
   */
  export function set_numbers_argument(kernel: number, index: number, lanes: unknown[]): void;

  /**
   * Sets a memory object or a sampler, or with no `object` a null pointer.
   */
  export function set_object_argument(
    kernel: number,
    index: number,
    object: number | null | undefined,
    noun: string,
  ): void;

  export function set_user_event_status(event: number, value: number): void;

  export function start_launch(
    json: Uint8Array | number[],
    expect: Uint8Array | number[] | null | undefined,
    attachments: Attachment[],
    settings: LaunchSettings,
    read: ReadHeader,
  ): PendingLaunch;

  export function start_proposal(
    json: Uint8Array | number[],
    settings: TuneSettings,
    read: ReadHeader,
  ): PendingProposal;

  export function start_search(
    json: Uint8Array | number[],
    attachments: Attachment[],
    settings: TuneSettings,
    read: ReadHeader,
  ): PendingSearch;

  /**
   * Gives the launch as JSON. `chosen` is JSON too, and names its large arrays among `attachments`.
   */
  export function suggest_launch(
    file: Uint8Array | number[],
    options: data.ReportOptions,
    read: ReadHeader,
    device: ResolvedDevice,
    chosen: Uint8Array | number[],
    attachments: Attachment[],
  ): string;

  export function supported_image_formats(context: number, flags: number, image_type: number): data.ImageFormat[];

  export function transfer_buffer(
    queue: number,
    wait: Float64Array | number[],
    buffer: number,
    is_read: boolean,
    host: Uint8Array,
    part: BufferPart,
  ): number;

  export function transfer_image(
    queue: number,
    wait: Float64Array | number[],
    is_read: boolean,
    row: number,
    slice: number,
    host: Uint8Array,
    part: ImagePart,
  ): number;

  export function unmap(
    queue: number,
    wait: Float64Array | number[],
    memory: number,
    id: number,
    host: Uint8Array,
  ): number;

  /**
   * Calls `done` once all `events` have ended, with an error or with nothing.
   */
  export function wait_for_events(events: Float64Array | number[], done: (failure: unknown) => void): void;
}

export declare namespace program {
  /* tslint:disable */
  /* eslint-disable */

  /** A built-in model, the bytes of a profile or of clinfo's output with the GPU to take from it, or the live adapter. */
  export type ResolvedDevice = { id: string } | { profile: Uint8Array; gpu?: string } | { adapter: data.AdapterFacts };
  /** Gives the file at a path, or `undefined` if there is none. `list` gives the paths under a folder, a line each. */
  export type ReadHeader = ((path: string) => Uint8Array | undefined) & { list(folder: string): string };

  /** How to run a program. `paths` has the name of each of its files. */
  export type ProgramSettings = {
    fileName?: string;
    options?: string;
    args?: readonly string[];
    paths: string[];
    check?: boolean;
    capture?: number;
    startTime: number;
    maxSteps?: number;
  };
  /** What the caller should do next, and what has been printed since the last call. */
  export type ProgramProgress = {
    state: "busy" | "device" | "input" | "ended";
    output: ["stdout" | "stderr", Uint8Array][];
  };

  export class LiveBackend {
    private constructor();
    free(): void;
    [Symbol.dispose](): void;
  }

  /**
   * A program that has started. `finish_program` or `cancel_program` must consume it.
   */
  export class PendingProgram {
    private constructor();
    free(): void;
    [Symbol.dispose](): void;
  }

  /**
   * With no bytes, standard input has ended.
   */
  export function add_program_input(program: PendingProgram, bytes?: Uint8Array | number[] | null): void;

  export function advance_program(program: PendingProgram, milliseconds: number): ProgramProgress;

  export function cancel_program(program: PendingProgram): void;

  export function finish_program(program: PendingProgram): results.ProgramResult;

  /**
   * `gpu` stands in for `navigator.gpu`, and grants the one device that `resolved` describes.
   */
  export function open_backend(
    gpu: { requestAdapter(): Promise<object> },
    resolved: ResolvedDevice,
  ): Promise<LiveBackend>;

  /**
   * `backend` is given exactly when `device` is the live adapter. `wake` is called when a wait for the device may be over.
   */
  export function start_program(
    source: Uint8Array | number[],
    settings: ProgramSettings,
    expect: Uint8Array | number[] | null | undefined,
    files: Uint8Array[],
    read: ReadHeader,
    device: ResolvedDevice,
    backend: LiveBackend | null | undefined,
    wake: () => void,
  ): PendingProgram;
}

export declare namespace debug {
  /* tslint:disable */
  /* eslint-disable */

  /** A built-in model, the bytes of a profile or of clinfo's output with the GPU to take from it, or the live adapter. */
  export type ResolvedDevice = { id: string } | { profile: Uint8Array; gpu?: string } | { adapter: data.AdapterFacts };
  /** Gives the file at a path, or `undefined` if there is none. `list` gives the paths under a folder, a line each. */
  export type ReadHeader = ((path: string) => Uint8Array | undefined) & { list(folder: string): string };

  /** An array that a launch's JSON names by its index. Without an `element`, it is plain bytes. */
  export type Attachment = { bytes: Uint8Array; element?: data.ScalarType };

  /** Where a session starts. */
  export type DebugSettings = { workItem?: readonly number[]; dispatch?: number; historyBytes?: number };
  /** A variant of Rust's `Request`: its name, or an object whose one key is that. */
  export type DebugRequest = string | Record<string, object>;
  /** What a request has given. A move gives none of these. */
  export type DebugAnswer = {
    contents?: stepping.MemoryContents;
    result?: launch.LaunchResult;
    lines?: stepping.LogLine[];
    isCut?: boolean;
    error?: unknown;
  };

  export class DebugHandle {
    private constructor();
    free(): void;
    [Symbol.dispose](): void;
  }

  /**
   * Gives the answer, or until there is one, the share that is done.
   */
  export function advance_request(_debugger: DebugHandle): DebugAnswer | number;

  export function breakable_lines(_debugger: DebugHandle): stepping.BreakableLines[];

  export function close_debugger(_debugger: DebugHandle): void;

  export function debug_across(_debugger: DebugHandle, expression: string, frame?: number | null): stepping.GroupValues;

  export function debug_children(
    _debugger: DebugHandle,
    path: string,
    at: stepping.DebugWhere & stepping.DebugRange,
  ): stepping.DebugVariable[];

  export function debug_dispatches(_debugger: DebugHandle): stepping.DebugDispatch[];

  export function debug_evaluate(
    _debugger: DebugHandle,
    expression: string,
    at: stepping.DebugWhere,
  ): [stepping.DebugVariable, stepping.PlainValue];

  export function debug_expression_at(
    _debugger: DebugHandle,
    file: string | null | undefined,
    line: number,
    column: number,
  ): stepping.DebugHover | null;

  export function debug_history_size(_debugger: DebugHandle): number;

  export function debug_lanes(_debugger: DebugHandle): stepping.GroupLanes;

  export function debug_logs(_debugger: DebugHandle): stepping.LogLine[];

  export function debug_memories(_debugger: DebugHandle): stepping.MemoryDescription[];

  export function debug_memory(
    _debugger: DebugHandle,
    name: string,
    range: stepping.DebugRange,
  ): stepping.MemoryContents;

  export function debug_printed(_debugger: DebugHandle): string;

  export function debug_scopes(_debugger: DebugHandle, at: stepping.DebugWhere): stepping.DebugScope[];

  export function debug_state(_debugger: DebugHandle): stepping.DebugState;

  export function debug_variables(_debugger: DebugHandle, at: stepping.DebugWhere): Record<string, stepping.PlainValue>;

  export function interrupt_request(_debugger: DebugHandle): void;

  /**
   * Opening is the session's first request. `json` names its large arrays among `attachments`.
   */
  export function open_debugger(
    json: Uint8Array | number[],
    attachments: Attachment[],
    settings: DebugSettings,
    read: ReadHeader,
    device: ResolvedDevice,
  ): DebugHandle;

  export function set_breakpoints(
    _debugger: DebugHandle,
    list: readonly stepping.Breakpoint[],
  ): stepping.BreakpointStatus[];

  export function start_request(_debugger: DebugHandle, request: DebugRequest): void;
}

export declare namespace editor {
  /* tslint:disable */
  /* eslint-disable */

  /** A built-in model, the bytes of a profile or of clinfo's output with the GPU to take from it, or the live adapter. */
  export type ResolvedDevice = { id: string } | { profile: Uint8Array; gpu?: string } | { adapter: data.AdapterFacts };
  /** Gives the file at a path, or `undefined` if there is none. `list` gives the paths under a folder, a line each. */
  export type ReadHeader = ((path: string) => Uint8Array | undefined) & { list(folder: string): string };

  /**
   * `devices` has one for each of `programs`.
   */
  export function answer(
    question: editing.Question,
    programs: { fileName: string; language?: data.Language; options?: string }[],
    devices: ResolvedDevice[],
    read: ReadHeader,
  ): editing.Answer;
}
