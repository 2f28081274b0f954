// Kernels and files as users bring them, for the tests of the command line and of the page.

import { encode } from "fast-png";

/** The RGBA levels of a picture in which neighbours differ, and alpha takes every value. */
export const PHOTO = (width, height) =>
  Array.from({ length: width * height }, (_, pixel) => {
    const [x, y] = [pixel % width, Math.floor(pixel / width)];
    return [x & 255, y & 255, (x * y) & 255, (255 - pixel) & 255];
  }).flat();

export const photoFile = (width, height) => encode({ width, height, data: Uint8Array.from(PHOTO(width, height)) });

export const PRICES = `id,item,price\r\n${Array.from({ length: 5000 }, (_, row) => `${row},item ${row},${row}.5\r\n`).join("")}`;

export const KERNELS = {
  "scale.cl": `kernel void scale(global const float *in, global float *out, float k, int n) {
    int i = get_global_id(0);
    if (i < n) out[i] = k * in[i];
  }`,
  "product.cl": `kernel void product(int M, int N, int K, global const float *A, global const float *B, global float *C) {
    int row = get_global_id(0), column = get_global_id(1);
    if (row >= M || column >= N) return;
    float sum = 0;
    for (int k = 0; k < K; k++) sum += A[row * K + k] * B[k * N + column];
    C[row * N + column] = sum;
  }`,
  "move.cl": `typedef struct { float mass; float3 at; ulong id; } Body;
  typedef struct { uchar times; float3 by; } Step;
  kernel void move(global Body *bodies, Step step) { bodies[get_global_id(0)].at += step.by * step.times; }`,
  "invert-uchar4.cl": `kernel void invert(global const uchar4 *src, global uchar4 *dst, int width, int height) {
    int x = get_global_id(0), y = get_global_id(1);
    if (x >= width || y >= height) return;
    uchar4 p = src[y * width + x];
    dst[y * width + x] = (uchar4)(~p.xyz, p.w);
  }`,
  "invert-bytes.cl": `kernel void invert(global const uchar *src, global uchar *dst, int width, int height) {
    int x = get_global_id(0), y = get_global_id(1);
    if (x >= width || y >= height) return;
    int at = 4 * (y * width + x);
    for (int c = 0; c < 4; c++) dst[at + c] = c < 3 ? 255 - src[at + c] : src[at + c];
  }`,
  "invert-image.cl": `kernel void invert(read_only image2d_t src, write_only image2d_t dst) {
    int2 at = (int2)(get_global_id(0), get_global_id(1));
    float4 p = read_imagef(src, at);
    write_imagef(dst, at, (float4)(1 - p.xyz, p.w));
  }`,
  "invert-packed.wgsl": `struct Size { width: u32, height: u32 }
  @group(0) @binding(0) var<storage> src: array<u32>;
  @group(0) @binding(1) var<storage, read_write> dst: array<u32>;
  @group(0) @binding(2) var<uniform> size: Size;
  @compute @workgroup_size(8, 8) fn invert(@builtin(global_invocation_id) id: vec3u) {
    if (id.x >= size.width || id.y >= size.height) { return; }
    let p = unpack4x8unorm(src[id.y * size.width + id.x]);
    dst[id.y * size.width + id.x] = pack4x8unorm(vec4f(1 - p.rgb, p.a));
  }`,
  "invert-texture.wgsl": `@group(0) @binding(0) var src: texture_2d<f32>;
  @group(0) @binding(1) var dst: texture_storage_2d<rgba8unorm, write>;
  @compute @workgroup_size(8, 8) fn invert(@builtin(global_invocation_id) id: vec3u) {
    if (any(id.xy >= textureDimensions(src))) { return; }
    let p = textureLoad(src, id.xy, 0);
    textureStore(dst, id.xy, vec4f(1 - p.rgb, p.a));
  }`,
};
