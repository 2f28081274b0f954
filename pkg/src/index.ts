// clscope: OpenCL for the web. Importing it has no effect: wasm and the GPU are reached at the first call.

export { assist, type AnswerTo, type AssistOptions, type MainFile } from "./assist.js";
export { CL } from "./bindings/constants.js";
export type * from "./bindings/data.js";
export type * from "./bindings/debug.js";
export type * from "./bindings/editor.js";
export type * from "./bindings/launch.js";
export type * from "./bindings/program.js";
export { readDataFiles, writeData } from "./data-files.js";
export type * from "./data/options.js";
export * from "./debug/index.js";
export type * from "./derived-types.js";
export type { DeviceChoice } from "./device.js";
export {
  describeDevice,
  deviceInfo,
  devices,
  exportProfile,
  importProfile,
  importProfiles,
  type DeviceInfoOptions,
  type ImportOptions,
} from "./devices.js";
export { compileKernels, describeKernels, type CompileOptions, type KernelFunctions } from "./compile-kernels.js";
export { expectSimulation } from "./downloads.js";
export { emit } from "./emit.js";
export { CLError } from "./errors.js";
export { readExercise } from "./exercise-file.js";
export { fileReader, type FileSystem, type ReadFile, type Source } from "./files.js";
export type * from "./function/types.js";
export { measureSubGroups, webgpuStatus, type WebGpuStatus } from "./gpu/live.js";
export { builtins, compare, decodeSource, describeQueries, inspect, type InspectOptions } from "./inspect.js";
export type * from "./launch-arguments.js";
export type * from "./launch-expectation.js";
export { mark, type Exercise, type Marking, type MarkOptions, type ProgramExercise } from "./mark.js";
export * from "./objects/index.js";
export { predict, type PredictOptions } from "./predict.js";
export { runProgram, type ProgramOptions } from "./program.js";
export { suggestLaunch, type SuggestOptions, type SuggestedLaunch } from "./suggest.js";
export { inTermsOf } from "./terms.js";
export { configure, importT1, suggestTuning, type SuggestedTuning } from "./tune/launches.js";
export { tune, type TuneOptions } from "./tune/search.js";
export { exportT4 } from "./tune/t4.js";
