// The calls that an embed makes for its first report. Importing them from here leaves the rest of the API for later.

export { devices } from "./devices.js";
export { expectSimulation } from "./downloads.js";
export { webgpuStatus } from "./gpu/live.js";
export { decodeSource, inspect } from "./inspect.js";
export { inTermsOf } from "./terms.js";
