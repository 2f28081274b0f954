// What the build writes to pkg/wasm.

declare module "generated/small.js" {
  const glue: import("./core.js").Glue<import("./core.js").SmallExports>;
  export default glue;
}

declare module "generated/wgsl.js" {
  const glue: import("./core.js").Glue<import("./core.js").InspectorExports>;
  export default glue;
}

declare module "generated/cuda.js" {
  const glue: import("./core.js").Glue<import("./core.js").CudaExports>;
  export default glue;
}

declare module "generated/simulator.js" {
  const glue: import("./core.js").Glue<import("./core.js").SimulatorExports>;
  export default glue;
}

declare module "generated/full.js" {
  const glue: import("./core.js").Glue<import("./core.js").FullExports>;
  export default glue;
}

declare module "generated/program.js" {
  const glue: import("./core.js").Glue<import("./core.js").ProgramExports>;
  export default glue;
}

declare module "generated/debug.js" {
  const glue: import("./core.js").Glue<import("./core.js").DebugExports>;
  export default glue;
}

declare module "generated/editor.js" {
  const glue: import("./core.js").Glue<import("./core.js").EditorExports>;
  export default glue;
}

declare module "generated/*.wasm" {
  const bytes: Uint8Array<ArrayBuffer>;
  export default bytes;
}
