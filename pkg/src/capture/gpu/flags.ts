// WebGPU's flags. Node's `webgpu` package does not make its own global.

export const BUFFER = { MAP_READ: 0x1, COPY_SRC: 0x4, COPY_DST: 0x8, STORAGE: 0x80, QUERY_RESOLVE: 0x200 };
export const TEXTURE = { TEXTURE_BINDING: 0x4, STORAGE_BINDING: 0x8 };
export const COMPUTE_STAGE = 0x4;
export const MAP_MODE_READ = 0x1;
