// clscope: OpenCL for the web. Importing it has no effect: wasm and the GPU are reached at the first call.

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
export * from "./emit.js";
export type { ReadFile, Source } from "./files.js";
export { measureSubGroups, webgpuStatus, type WebGpuStatus } from "./gpu/live.js";
export {
  builtins,
  compare,
  decodeSource,
  describeQueries,
  inspect,
  type Builtin,
  type InspectOptions,
} from "./inspect.js";
export * from "./objects/index.js";
export type * from "./report.js";
export type * from "./trace.js";

// These merge with WebGPU's own declarations, and stand in for them in a project that has none.
declare global {
  interface GPUDevice {
    label: string;
  }
  interface GPUBuffer {
    label: string;
  }
}
