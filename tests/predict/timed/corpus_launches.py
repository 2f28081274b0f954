"""Prints launches of other people's kernels for measure.py. None may set a constant of the model.

    python3 corpus_launches.py CORPUS > cases.jsonl     CORPUS is the folder in the cache that `npm run corpus` fills
"""

import json
import sys
from pathlib import Path

from launches import K, M, buffer, floats, image, ints, scalar, typed, uchars, uints

ROOT = Path(sys.argv[1])
PROGRAMS = {it["id"]: it for name in ["index.json", "index-cuda.json"] for it in json.loads((ROOT / name).read_text())}
# MMCV's own definitions come with headers that NVRTC lacks.
MMCV = """#define CUDA_1D_KERNEL_LOOP(i, n) for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < (n); i += blockDim.x * gridDim.x)
#define THREADS_PER_BLOCK 512
#define FLT_MIN 1.17549435e-38f
#define int64_t long long
"""


def add(program, kernel, size, local, *args):
    path, options = (PROGRAMS[program][key].replace(f"{ROOT}/", "") for key in ["path", "options"])
    prefix = MMCV if program.startswith("mmcv") else ""
    options = options.replace("-include float.h", "").replace("-include common_cuda_helper.hpp", "")
    launch = {"source": f'{prefix}#include "{path}"\n', "fileName": "main.cl" if path.endswith(".cl") else "main.cu"}
    launch |= {"kernel": kernel, "global": size, "local": local, "options": f"-I. {options}", "args": typed(args)}
    launch |= {"instantiate": [kernel]} if "<" in kernel else {}
    print(json.dumps({"name": f"{program} {kernel}", "set": "corpus", "launch": launch}))


def grey(side):
    return {**image(side), "order": "R"}


N, P, T = 4 * K, [4 * K, 4 * K], [16, 16]
V = [K, K, 64]
add("nabu/clip_circle", "clip_circle", [8 * K, 8 * K], [32, 32], floats(64 * M), 8 * K, 8 * K, 4096.0, 4096.0, 0.0)
add("nabu/convolution", "convol_1D_Z", V, [8, 8, 8], floats(64 * M, 1), floats(64 * M), floats(9, 1), 9, *V)
add("nabu/convolution", "convol_2D_XY", [*P, 1], [32, 32, 1], floats(16 * M, 1), floats(16 * M), floats(49, 1), 7, 7, *P, 1)
add("nabu/flatfield", "flatfield_normalization", V, [32, 32, 1], floats(64 * M, 1), floats(2 * M, 2, 1), floats(M, 1), *V, ints(128, 2), floats(128, 1))
add("nabu/halftomo", "halftomo_kernel", [7008, 2048], [32, 32], floats(16 * M, 1), floats(7000 * 2048), floats(2 * K, 1), N, N, 3500)
add("nabu/histogram", "histogram", [K, K, 16], [16, 16, 4], floats(16 * M, 1), K, K, 16, 0.0, 1.0, uints(64 * K), 64 * K)
add("nabu/interpolation", "linear_interp_vertical", P, T, floats(16 * M + N, 1), floats(16 * M), *P, {**floats(N + 1), "fill": "iota"}, floats(N, 9, 1))
add("nabu/medfilt", "medfilt2d", [2 * K, 2 * K, 1], [32, 32, 1], floats(4 * M, 1), floats(4 * M), 2 * K, 2 * K, 1, 0.1)
add("nabu/normalization", "normalize_chebyshev", [1, 2 * K, 16], [1, 32, 1], floats(64 * M, 1), 2 * K, 2 * K, 16)
add("nabu/normalization", "vertical_mean", [2 * K, 1, 32], [32, 1, 32], floats(64 * M, 1), floats(64 * K), 2 * K, K, 32)
add("tike/grid", "make_grids<float, float>", [512, 512, 90], [512, 1, 1], floats(3 * 512 * 512 * 90), floats(90, 3), 90, 512, 0.5)
add("mmcv/ball_query", "ball_query_forward_cuda_kernel<float>", [4 * K, 16], [512, 1], 16, 8 * K, 4 * K, 0.0, 0.1, 32, floats(192 * K, 1), floats(384 * K, 1), ints(2 * M))
add("mmcv/chamfer_distance", "chamfer_distance_forward_cuda_kernel<float>", [128 * 512], [512], 128, 4 * K, floats(M, 1), 4 * K, floats(M, 1), floats(M // 2), ints(M // 2))
add("mmcv/furthest_point_sample", "furthest_point_sampling_forward_cuda_kernel<1024u>", [16 * K], [K], 16, 16 * K, K, floats(768 * K, 1), {**floats(256 * K), "fill": 1e10}, ints(16 * K))
add("mmcv/knn", "knn_forward_cuda_kernel<float>", [4 * K, 16], [512, 1], 16, 2 * K, 4 * K, 16, floats(96 * K, 1), floats(192 * K, 1), ints(M), floats(M))
add("mmcv/points_in_boxes", "points_in_boxes_part_forward_cuda_kernel<float>", [256 * K, 4], [512, 1], 4, 100, 256 * K, floats(2800, 1), floats(3 * M, 4), ints(M))
add("mmcv/sigmoid_focal_loss", "sigmoid_focal_loss_forward_cuda_kernel<float>", [2 * M], [512], 80 * 200000, floats(80 * 200000, 3, -3), buffer("long")(200000, 80), floats(80, 1), floats(80 * 200000), 2.0, 0.25, 80)
add("mmcv/three_nn", "three_nn_forward_cuda_kernel<float>", [16 * K, 16], [512, 1], 16, 16 * K, 2 * K, floats(768 * K, 1), floats(96 * K, 1), floats(768 * K), ints(768 * K))
add("darktable/atrous", "eaw_decompose", P, T, image(N), image(N), image(N), *P, 2, 0.5, floats(25, 1))
add("darktable/atrous", "eaw_synthesize", P, T, image(N), image(N), image(N), *P, *[0.5] * 8)
add("darktable/bloom", "bloom_hblur", P, [256, 1], grey(N), grey(N), 40, *P, 256, {"local": 4 * 336})
add("darktable/blurs", "convolve", [2 * K, 2 * K], T, image(2 * K), grey(11), image(2 * K), 2 * K, 2 * K, 5)
add("darktable/nlmeans", "nlmeans_dist", P, T, image(N), floats(16 * M), *P, scalar("int2", [3, -2]), 1.0, 0.5)
add("darktable/sharpen", "sharpen_vblur", P, [1, 256], image(N), image(N), floats(17, 1), 8, *P, 256, {"local": 4 * 272})
add("python3-silx/linalg", "kern_gradient2D", P, [32, 8], floats(16 * M, 1), floats(32 * M), *P)
add("python3-silx/linalg", "kern_divergence2D", [K, K], [32, 8], floats(2 * M, 1), floats(M), K, K)
add("libgegl-0.4-0/noise_reduction_cl", "noise_reduction_cl", [2 * K, 2 * K], T, floats(4 * 2050 * 2050, 1), 2050, floats(16 * M), 2 * K)
add("libgegl-0.4-0/cl_alien_map", "cl_alien_map", [8 * M], [256], floats(32 * M, 1), floats(32 * M), scalar("float4", [1, 2, 3, 0]), scalar("float4", [0, 1, 2, 0]), scalar("int4", [0] * 4))
add("libgegl-0.4-0/vignette_cl", "vignette_cl", P, T, floats(64 * M, 1), floats(64 * M), scalar("float4", [0, 0, 0, 1]), 1.0, 1.0, 0.0, 0, 0, 2048, 2048, 0, 2.2, 2896.0, 0.2, 0.8)
add("libgegl-0.4-0/motion_blur_linear", "motion_blur_linear", [2 * K, 2 * K], T, floats(16 * M, 1), 2 * K, 2 * K, 0, 0, floats(16 * M), 0, 0, 31, 25.0, 16.0)
add("libgegl-0.4-0/pre_edgelaplace", "pre_edgelaplace", [2 * K, 2 * K], T, floats(4 * 2050 * 2050, 1), floats(16 * M))
add("libgegl-0.4-0/cl_diffraction_patterns", "cl_diffraction_patterns", [K, K], T, floats(3 * M), 0, 0, K, K, *[scalar("float4", [0.8, 1.2, 1.1, 0])] * 3, 0.07, -0.5, 37.0, 100, 0.04)
add("libgegl-0.4-0/cl_motion_blur_circular", "cl_motion_blur_circular", [2 * K, 2 * K], T, floats(16 * M, 1), floats(16 * M), 2 * K, 2 * K, 0, 0, 0, 0, 2 * K, 2 * K, 0, 0, 0.05, 1024.0, 1024.0)
add("starpu-examples/matvecmult", "matVecMult", [20480], [256], floats(20480 * 2000, 1), floats(2000, 1), 2000, 20480, floats(20480), 2000)
add("python-pyopencl-doc/demo_mandelbrot", "mandelbrot", [4 * M], [256], floats(8 * M, 1, -2), buffer("ushort")(4 * M), scalar("ushort", 200))
add("libopencv-core406/transpose", "transpose", [N, K], [32, 8], uchars(64 * M, 64), 4 * N, 0, *P, uchars(64 * M), 4 * N, 0)
add("libopencv-core406/gemm", "gemm", [2 * K, 2 * K], T, *[uchars(16 * M, 64), 8 * K, 0] * 3, 2 * K, 2 * K, 2 * K, 1.0, 0.5)
add("libopencv-core406/gemm_double", "gemm", [K, K], T, *[uchars(8 * M, 64), 8 * K, 0] * 3, K, K, K, scalar("double", 1), scalar("double", 0))
add("libopencv-core406/flip", "arithm_flip_rows", [N, 2 * K], [256, 1], uchars(64 * M, 256), 4 * N, 0, uchars(64 * M), 4 * N, 0, *P, 2 * K, N)
add("libopencv-imgproc406/histogram", "calculate_histogram", [16 * 256], [256], uchars(16 * M, 256), N, 0, *P, uchars(16 * K), 16 * M)
add("libopencv-imgproc406/integral_sum", "integral_sum_cols", [N], [16], uchars(16 * M, 256), N, 0, *P, uchars(64 * M), 4 * N, 0)
add("libopencv-dnn406/im2col", "im2col", [256 * 112 * 112], [256], floats(256 * 224 * 224, 1), 0, 256, 224, 224, 3, 3, 1, 1, 2, 2, 112, 112, floats(9 * 256 * 112 * 112), 0)
add("gputools/convolve", "convolve3d_buf", [256] * 3, [16, 4, 4], floats(16 * M, 1), floats(125, 1), floats(16 * M), 5, 5, 5)
add("gputools/convolve_sep", "conv_sep2_y", P, T, floats(16 * M, 1), floats(31, 1), floats(16 * M), 31, N, 1)
add("gputools/bilateral2", "bilat2_float", [2 * K, 2 * K], T, grey(2 * K), floats(4 * M), 2 * K, 2 * K, 4, 3.0, 0.2)
add("gputools/nlm2", "convolve", P, T, grey(N), grey(N), 2)
add("gputools/nlm2", "computePlus", P, T, grey(N), grey(N), floats(16 * M), floats(16 * M), *P, 2, -1, 0.5)
