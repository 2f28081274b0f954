// The kernels of the benchmarks, by the kind of work that bounds them.

import type { Leeway } from "../lib/difference.js";
import { bytes, doubles, filled, float, floats, halves, image, int, ints, line, long } from "./kernel-arguments.js";
import { results, sparseProduct, square, uint, vector, words, zeros, type Shape } from "./kernel-arguments.js";

export interface Row extends Leeway {
  /** A file in `kernels`, or the id of a corpus's program. */
  from: string;
  kernel: string;
  shape(): Shape;
  /** By default the kernel's. */
  name?: string;
  options?: string;
}

const row = (from: string, kernel: string, shape: () => Shape, more: Partial<Row> = {}): Row => ({
  from,
  kernel,
  shape,
  ...more,
});
const alone = (kernel: string, shape: () => Shape): Row => row(`${kernel}.cl`, kernel, shape);

/** A GPU's texture unit has weights of 8 bits. */
const FILTERED = { tolerance: 0.01 };
/** The same algorithms in WGSL have no doubles. */
const NO_DOUBLES = { options: "-cl-single-precision-constant" };
const GEGL = "libgegl-0.4-0";

/** `side` is that of a picture: a power of two, from 256 to 4,096. Most kernels' work grows with its square. */
// prettier-ignore
export function kernelTable(side: number): Record<string, Row[]> {
  const [area, half] = [side ** 2, side / 2];
  /** One group fewer than `area` keeps within WGSL's limit on the groups of one dimension. */
  const n = area - 256;
  const [quarter, photo, bodies] = [area / 4, (side * 3) / 4, side * Math.max(1, side / 256)];
  const rgba = (size: number, contents = floats) => image("RGBA", [size, size], contents);
  const blank = (size: number) => rgba(size, results);
  const matrices = () => [floats(quarter), floats(quarter), results(quarter)];
  const tiled = (each: number): Row => row("tunable.cl", "product",
    () => ({ global: [half / each, half / each], local: [16, 16], args: [...matrices(), uint(half)] }),
    { name: `product_${each}x${each}`, options: `-DBX=16 -DBY=16 -DTX=${each} -DTY=${each} -DDEPTH=16 -DPAD=1` });
  return {
    "private arrays": [
      row("private_arrays.cl", "median", () => square(side, floats((side + 2) ** 2), results(area), int(side))),
      row("private_arrays.cl", "commonest", () => square(side, bytes((side + 4) ** 2), zeros("int", area), int(side))),
      row("private_arrays.cl", "least_eight", () => line(area / 64, floats(area), results(area / 64), int(64))),
      row("private_arrays.cl", "walk_tree", () => line(area / 16, floats(4096), floats(area / 16), zeros("int", area / 16), int(4096))),
      row("ufo-filters-data/median", "filter_inner", () => square(side / 4, floats((side / 4 + 4) ** 2), results((side / 4 + 4) ** 2))),
      row("nabu/medfilt", "medfilt2d", () => square(side / 4, floats(area / 16), results(area / 16), ...ints(side / 4, side / 4, 1), float(0.1))),
      row("mmcv/knn", "knn_forward_cuda_kernel<float>", () => line(quarter / 32, ...ints(1, 512, quarter / 32, 16), floats(3 * 512), floats((3 * quarter) / 32), zeros("int", quarter / 2), results(quarter / 2)), { strays: 0.001 }),
    ],
    "linear sampling": [
      row("sampling.cl", "resize", () => square(side, rgba(photo, bytes), rgba(side, (length) => zeros("uchar", length))), { tolerance: 2 }),
      row("sampling.cl", "zoom_blur", () => square(half, rgba(half, bytes), results(area)), FILTERED),
      row("sampling.cl", "undistort", () => square(half, rgba(half), blank(half), float(0.2)), FILTERED),
      row("ufo-filters-data/backproject", "backproject_tex", () => square(side / 4, image("R", [side / 4, 256], floats), results(area / 16), floats(256, -0.7, 0.7), floats(256, -0.7, 0.7), ...[0, 0, 0, 256].map(uint), float(side / 8)), FILTERED),
      row("ufo-filters-data/rotate", "rotate_image", () => square(side, image("R", [side, side], floats), results(area), { sampler: { normalized: true, addressing: "clamp", filter: "linear" } }, vector("float", 0.6, 0.8), vector("float", half, half), vector("float", half, half), vector("int", side, side)), FILTERED),
      row("gputools/scale", "scale", () => ({ global: [side / 4, side / 4, 16], local: [32, 8, 1], args: [image("R", [photo / 4, photo / 4, 12], floats), results(area)] }), FILTERED),
    ],
    "narrow stores": [
      alone("blur", () => square(side, bytes(4 * area), zeros("uchar", 4 * area), int(side))),
      row("narrow_stores.cl", "grey", () => line(2 * area, bytes(6 * area), zeros("uchar", 2 * area), uint(2 * area))),
      row("narrow_stores.cl", "sobel", () => square(side, bytes(area), zeros("uchar", area), int(side))),
      row("narrow_stores.cl", "threshold", () => line(2 * area, floats(2 * area), zeros("uchar", 2 * area), float(0.6))),
      row("narrow_stores.cl", "to_half", () => line(2 * area, floats(2 * area), zeros("ushort", 2 * area), float(3))),
      row("narrow_stores.cl", "add_halves", () => line(2 * area, halves(2 * area), halves(2 * area), zeros("ushort", 2 * area))),
      row(`${GEGL}/rgbau8_to_rgbaf`, "rgbaf_to_rgbu8", () => line(area / 2, floats(2 * area), zeros("uchar", 1.5 * area)), { tolerance: 1 }),
      row("kernels.cu", "quantize", () => line(2 * area, floats(2 * area), zeros("short", 2 * area), float(32767), int(2 * area))),
    ],
    "64-bit products": [
      alone("hash", () => line(quarter, words(2 * quarter, 2 ** 32), zeros("uint", 2 * quarter), uint(64))),
      row("long_products.cl", "fnv", () => line(area / 16, words(2 * area, 2 ** 32), zeros("uint", area / 8), uint(32))),
      row("long_products.cl", "pcg_darts", () => line(area / 16, zeros("uint", area / 16), uint(256))),
      row("long_products.cl", "montgomery", () => line(area, words(area, 998_244_353), zeros("uint", area), uint(998_244_353), uint(3_296_722_945))),
      row("long_products.cl", "buckets", () => line(area, words(2 * area, 2 ** 32), zeros("uint", area), uint(0xfffff))),
      row("kernels.cu", "philox", () => line(area, zeros("uint", 2 * area), uint(7))),
    ],
    "loops on data": [
      alone("spmv", () => line(area / 8, ...sparseProduct(area / 8))),
      row("loops.cl", "collatz", () => line(quarter, words(quarter, 100_000), zeros("uint", quarter))),
      row("loops.cl", "julia", () => square(half, zeros("int", quarter), vector("float", -0.4, 0.55), int(256)), { strays: 0.01 }),
      row("loops.cl", "lower_bound", () => line(quarter, filled("uint", area / 16, (at) => 3 * at), words(quarter, (3 * area) / 16), zeros("int", quarter), int(area / 16))),
      row("python-pyopencl-doc/demo_mandelbrot", "mandelbrot", () => line(quarter, floats(2 * quarter, -1.5, 1), zeros("ushort", quarter), { scalar: "ushort", value: 100 }), { strays: 0.01 }),
      row("numr/sparse_spmv", "csr_spmv_f32", () => line(area / 8, ...sparseProduct(area / 8), int(area / 8))),
    ],
    "loops on arguments": [
      alone("nbody", () => line(bodies, floats(4 * bodies), results(4 * bodies), int(bodies))),
      row("loops.cl", "fir", () => line(quarter, floats(quarter + 63), floats(63), results(quarter), int(63))),
      row("loops.cl", "box_blur", () => square(half, floats(quarter), results(quarter), ...ints(half, 3))),
      row("loops.cl", "nearest_centre", () => line(area / 16, floats(area / 2), floats(32 * 8), results(area / 16), ...ints(32, 8))),
      row("loops.cl", "plain_product", () => square(side / 4, floats(area / 16), floats(area / 16), results(area / 16), int(side / 4))),
      row("darktable/blurs", "convolve", () => square(side / 4, rgba(side / 4), image("R", [11, 11], floats), blank(side / 4), ...ints(side / 4, side / 4, 5))),
      row(`${GEGL}/motion_blur_linear`, "motion_blur_linear", () => square(half, floats(area), ...ints(half, half, 0, 0), results(area), ...ints(0, 0, 15), float(12), float(8)), { tolerance: 0.001 }),
      row("gputools/convolve_sep", "conv_sep2_x", () => square(side, floats(area), floats(15), results(area), ...ints(15, side, 1))),
      row("gputools/bilateral2", "bilat2_float", () => square(half, image("R", [half, half], floats), results(quarter), ...ints(half, half, 3), float(2), float(0.3))),
      row("nabu/convolution", "convol_2D_XY", () => square(half, floats(quarter), results(quarter), floats(49), ...ints(7, 7, half, half, 1))),
      row("mmcv/three_nn", "three_nn_forward_cuda_kernel<float>", () => line(area / 64, ...ints(1, area / 64, 512), floats((3 * area) / 64), floats(3 * 512), results((3 * area) / 64), zeros("int", (3 * area) / 64)), { strays: 0.001 }),
    ],
    "math functions": [
      alone("black_scholes", () => line(n, floats(n), floats(n), floats(n), results(n), results(n), float(0.02), float(0.3))),
      row("math.cl", "softmax_by_item", () => line(area / 64, floats(area, -4, 4), results(area), int(64))),
      row("math.cl", "softmax_by_group", () => line(area / 4, floats(area, -4, 4), results(area), int(1024))),
      row("math.cl", "gamma", () => line(area / 2, floats(2 * area), results(2 * area), float(2.2))),
      row("math.cl", "minkowski", () => line(area, floats(area), floats(area), results(area), float(2.5))),
      row("math.cl", "waves", () => line(area, floats(area), results(area))),
      row("kernels.cu", "softmax_by_warp", () => line(area / 8, floats(area, -4, 4), results(area), int(256))),
      row("numr/softmax", "softmax_f32", () => ({ ...line(area / 4, floats(area, -4, 4), results(area), uint(area / 1024), uint(1024)), shared: 2048 })),
      row("mmcv/sigmoid_focal_loss", "sigmoid_focal_loss_forward_cuda_kernel<float>", () => line(area / 8, int(area), floats(area, -3, 3), zeros("uint", area / 32), floats(64), results(area), float(2), float(0.25), int(64))),
      row(`${GEGL}/vignette_cl`, "vignette_cl", () => square(photo, floats(4 * photo ** 2), results(4 * photo ** 2), vector("float", 0, 0, 0, 1), ...[1, 1, 0].map(float), ...ints(0, 0, photo / 2, photo / 2, 0), ...[2.2, 0.7 * photo, 0.2, 0.8].map(float))),
    ],
    "matrix products": [
      alone("matmul", () => ({ ...square(half, ...matrices(), uint(half)), local: [16, 16] })),
      tiled(4),
      tiled(8),
      row("products.cl", "product_of_vectors", () => square(half / 4, ...matrices(), int(half / 4))),
      row("kernels.cu", "product_of_blocks", () => ({ global: [half * 4, half / 64], local: [256, 1], args: [...matrices(), int(half)] })),
      row("libclblast1/gemm0", "Xgemm", () => ({ global: [half / 8, half / 16], local: [16, 8], args: [...ints(half, half, half), float(1), float(0), ...matrices(), ...ints(0, 0)] })),
    ],
    "others": [
      alone("saxpy", () => line(n, float(0.5), floats(n), floats(n), uint(n))),
      alone("reduce", () => line(area / 16, floats(2 * n), results(area / 4096), uint(2 * n))),
      alone("scan", () => line(n, words(n, 100), zeros("uint", n))),
      alone("histogram", () => line(area / 16, bytes(4 * n), zeros("uint", 256), uint(4 * n))),
      alone("transpose", () => ({ ...square(side, floats(area), results(area), uint(side)), global: [side, side / 4] })),
      alone("stencil", () => square(side, floats(area), results(area), int(side))),
      row("kernels.cu", "dot_product", () => line(area / 16, floats(2 * area), floats(2 * area), results(area / 512), int(2 * area))),
      row("darktable/extended", "vibrance", () => square(photo, rgba(photo), blank(photo), ...ints(photo, photo), float(0.5)), NO_DOUBLES),
      row("darktable/sharpen", "sharpen_mix", () => square(photo, rgba(photo), rgba(photo), blank(photo), ...ints(photo, photo), float(0.5), float(0.1)), NO_DOUBLES),
      row("darktable/atrous", "eaw_decompose", () => square(half, rgba(half), blank(half), blank(half), ...ints(half, half, 1), float(0.5), floats(25)), { tolerance: 0.001 }),
      row(`${GEGL}/cl_alien_map`, "cl_alien_map", () => line(photo ** 2, floats(4 * photo ** 2), results(4 * photo ** 2), vector("float", 1, 2, 3), vector("float", 0, 1, 2), vector("int", 0, 0, 0)), NO_DOUBLES),
      row(`${GEGL}/gegl_mono_mixer`, "gegl_mono_mixer", () => line(photo ** 2, floats(4 * photo ** 2), results(2 * photo ** 2), int(1), ...[0.3, 0.6, 0.2].map(float)), NO_DOUBLES),
      row(`${GEGL}/noise_reduction_cl`, "noise_reduction_cl", () => square(half, floats(4 * (half + 2) ** 2), int(half + 2), results(area), int(half)), { strays: 0.001 }),
      row("python3-silx/linalg", "kern_gradient2D", () => square(photo, floats(photo ** 2), results(2 * photo ** 2), ...ints(photo, photo)), NO_DOUBLES),
    ],
    everyday: [
      row("everyday.cl", "channel_histograms", () => line(area / 64, bytes(8 * area), zeros("uint", 768), long(2 * area))),
      row("everyday.cl", "bitonic_sort", () => line(quarter, words(quarter, 2 ** 32), zeros("uint", quarter), { local: 1024 })),
      row("everyday.cl", "move_particles", () => line(area / 8, floats(1.5 * area), results(1.5 * area), float(0.01)), { strays: 0.0001 }),
      row("everyday.cl", "blend", () => square(side, bytes(4 * area), bytes(4 * area), zeros("uchar", 4 * area)), { tolerance: 1 }),
      row("everyday.cl", "life", () => square(side, bytes(area), zeros("uchar", area), int(side))),
      row("everyday.cl", "equalize", () => line(2 * area, bytes(2 * area), floats(256), zeros("uchar", 2 * area))),
      row("everyday.cl", "erode", () => square(side, bytes(area), zeros("uchar", area), ...ints(side, side, 2))),
      row("everyday.cl", "heat", () => square(side / 8, floats(2 * area), results(2 * area), ...ints(side / 8, side / 8, 128))),
      row("everyday.cl", "edit_distance", () => line(area / 8, bytes(2 * area), bytes(16), zeros("int", area / 8))),
      row("everyday.cl", "crc", () => line(area / 16, words(area, 2 ** 32), words(256, 2 ** 32), zeros("uint", area / 16), int(16))),
      row("everyday.cl", "trace", () => square(half, floats(8 * 48), int(48), results(area)), { tolerance: 0.01, strays: 0.001 }),
      row("everyday.cl", "butterflies", () => line(area / 2, floats(2 * area), results(2 * area), int(1024))),
      row("everyday.cl", "half_rows", () => line(area / 4, halves(4 * area), floats(4096), zeros("ushort", area / 1024), int(4096)), { tolerance: 1 }),
      row("everyday.cl", "sharpen", () => square(side, rgba(side, bytes), rgba(side, (length) => zeros("uchar", length))), { tolerance: 1 }),
      row("everyday.cl", "random_walk", () => line(area / 16, zeros("int", area / 16), int(64))),
      row("everyday.cu", "layer_norm", () => line(area / 4, halves(2 * area), floats(2048), zeros("ushort", 2 * area), long(2048)), { tolerance: 1 }),
      row("everyday.cu", "gelu", () => line(area / 16, halves(2 * area), zeros("ushort", 2 * area), long(2 * area)), { tolerance: 1 }),
      row("everyday.cu", "permute", () => line(area / 16, floats(area), results(area), { buffer: "ulong", data: BigUint64Array.from([half / 4, half / 4, 64, 64, 16 * half, 1], BigInt) }, int(3), long(area))),
      row("everyday.cu", "max_pool", () => line(area / 16, floats(2 * area), results(area / 2), ...[area / 2, 128, 128].map(long))),
      row("everyday.cu", "scatter_add", () => line(quarter, floats(quarter), words(quarter, area / 64), results(area / 64), int(quarter))),
      row("everyday.cu", "total", () => line(area / 64, floats(2 * area), results(1), int(area / 2))),
      row("everyday.cu", "compact", () => line(n, floats(n), results(n), float(0.6))),
      row("everyday.cu", "yuv_to_rgb", () => square(side, bytes(area), bytes(area / 2), zeros("uchar", 3 * area), ...ints(side, side)), { tolerance: 1 }),
      row("everyday.cu", "jacobi", () => square(side, floats(area), results(area), int(side))),
      row("everyday.cu", "daxpy", () => line(area / 2, doubles(area / 2), doubles(area / 2), zeros("double", area / 2), int(area / 2))),
      row("everyday.cu", "haversine", () => line(n, floats(2 * n), results(n), vector("float", 0.1, 0.2))),
      row("everyday.cu", "convolution_layer", () => ({ global: [side / 8, side / 8, 8], local: [32, 8, 1], args: [floats(quarter / 2), floats(8 * 8 * 9), results(area / 8), ...ints(8, side / 8, 3)] })),
    ],
    fresh: [
      row("fresh.cl", "demosaic", () => square(side, halves(area), zeros("uchar", 3 * area), ...ints(side, side))),
      row("fresh.cl", "radix_counts", () => line(area / 32, words(2 * area, 2 ** 32), zeros("uint", area / 2), ...ints(8, 64))),
      row("fresh.cl", "blelloch", () => line(area / 4, words(area / 2, 100), zeros("int", area / 2), { local: 2048 })),
      row("fresh.cl", "disparity", () => square(half, bytes(quarter + 4 * half), bytes(quarter + 4 * half), zeros("uchar", quarter), int(half))),
      row("fresh.cl", "lattice", () => square(half, floats(9 * quarter), results(9 * quarter), float(0.6))),
      row("fresh.cl", "find_text", () => line(n, bytes(area), bytes(8), int(5), zeros("uint", 1))),
      row("fresh.cl", "tone_map", () => line(area / 2, floats(2 * area), zeros("uchar", 2 * area), float(1.5)), { tolerance: 1 }),
      row("fresh.cl", "chacha", () => line(area / 8, zeros("uint", 2 * area), uint(12345))),
      row("fresh.cu", "adam", () => line(area / 2, floats(area / 2), floats(area / 2), floats(area), float(0.001), int(100), long(area / 2))),
      row("fresh.cu", "embed", () => line(area / 4, halves(2048 * 256), words(area / 1024, 256), zeros("ushort", 2 * area), int(2048))),
      row("fresh.cu", "arg_max", () => line(area / 4, floats(2 * area), zeros("int", area / 1024), int(2048))),
      row("fresh.cu", "rotary", () => line(area / 2, floats(area), results(area), int(64))),
      row("fresh.cu", "forces", () => line(area / 16, floats(area / 4), results((3 * area) / 16), ...ints(area / 16, 64)), { tolerance: 0.001, strays: 0.001 }),
      row("fresh.cu", "cluster_sums", () => line(area / 16, floats(area / 8), words(area / 16, 1024), results(2048), zeros("int", 1024))),
      row("fresh.cu", "power_mod", () => line(quarter, words(quarter, 1e9), zeros("uint", quarter), uint(1000003))),
      row("fresh.cu", "to_grey", () => square(side, bytes(4 * area), zeros("uchar", area), ...ints(side, side)), { tolerance: 1 }),
    ],
  };
}
