// OpenCL's object model, and launches on top of it.

export { CLContext, createContext, type ContextOptions, type ProgramOptions } from "./context.js";
export { CLEvent, CLUserEvent, waitForEvents } from "./event.js";
export type { Info, NameVersion } from "./info.js";
export { CLKernel, type KernelArgInfo, type KernelArgument } from "./kernel.js";
export { CLBuffer, CLImage, CLMemoryObject, CLSampler, type HostData, type ImageDescriptor } from "./memory.js";
export { CLObject } from "./object.js";
export { CLDevice, CLPlatform, getPlatforms, openDevice } from "./platform.js";
export { CLProgram } from "./program.js";
export { CLCommandQueue, type Enqueued, type Mapping, type Sizes, type WaitList } from "./queue.js";
export { check, run, type RunOptions } from "./run.js";
