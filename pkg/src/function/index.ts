// clscope/function: the run time of imported kernels, and the types that their declarations use. It has no wasm.

export type * from "./types.js";

/** @internal Only the plugin's code uses the rest, and it is made for this very version. */
export { bindConstants, bindHandle, bindScratch, bindUniforms } from "./bindings.js";
/** @internal */
export { readHandle, readImage, readSampler, readTexture } from "./images.js";
/** @internal */
export { kernel } from "./kernel.js";
/** @internal */
export { bindMemory, readBuffer } from "./memory.js";
/** @internal */
export { bindPrintf } from "./printf.js";
/** @internal */
export { packBool, packHalf, packList, packNumber, packStruct, readLocal, readShared, readValue } from "./values.js";
