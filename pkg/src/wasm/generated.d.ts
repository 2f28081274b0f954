// What the build writes to pkg/wasm.

declare module "generated/*.js" {
  const glue: import("./core.js").Glue;
  export default glue;
}

declare module "generated/*.wasm" {
  const bytes: Uint8Array<ArrayBuffer>;
  export default bytes;
}
