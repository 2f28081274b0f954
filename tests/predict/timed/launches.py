"""The launches that measure.py times. `micro` and `fit` may set the model's constants; `unseen` only judges them."""

K, M = 1 << 10, 1 << 20
CASES = []


def buffer(kind):
    """A maker of buffers: zeros, or with `below`, random numbers."""
    def make(length, below=None, least=0):
        fill = {} if below is None else {"fill": "random", "range": [least, below]}
        return {"buffer": kind, "length": length, **fill}
    return make


floats, doubles, ints, uints, uchars, ulongs = map(buffer, ["float", "double", "int", "uint", "uchar", "ulong"])


def scalar(kind, value):
    return {"scalar": kind, "value": value}


def image(side, channel="FLOAT"):
    return {"image": "2d", "size": [side, side], "order": "RGBA", "type": channel}


def typed(args):
    return [scalar(type(it).__name__, it) if isinstance(it, (int, float)) else it for it in args]


def add(kernel, size, local, *args, options="", label=""):
    sizes = {"global": size, "local": local}
    launch = {"file": FILE, "kernel": kernel, **{k: v if isinstance(v, list) else [v] for k, v in sizes.items()}}
    group = "micro" if FILE.startswith("micro") else "unseen" if len(CASES) % 3 == 2 else "fit"
    name = " ".join(filter(None, [FILE, kernel, options, str(label)]))
    CASES.append({"name": name, "set": group, "launch": {**launch, "options": options, "args": typed(args)}})


FILE = "algebra.cl"
add("saxpy", 64 * M, 256, floats(64 * M, 1), floats(64 * M), 2.0, 64 * M)
add("triad_chunks", M, 128, floats(32 * M, 1), floats(32 * M, 1), floats(32 * M), 32)
for kernel, n in [("matmul_naive", 2048), ("matmul_swapped", 1024), ("matmul_tiled", 4096), ("matmul_in_memory", 1024)]:
    add(kernel, [n, n], [16, 16], floats(n * n, 1), floats(n * n, 1), floats(n * n), n)
add("matvec_rows", 16 * K, 64, floats(64 * M, 1), floats(4 * K, 1), floats(16 * K), 4 * K)
add("matvec_columns", 8 * K, 128, floats(64 * M, 1), floats(8 * K, 1), floats(8 * K), 8 * K)
add("syrk", [K, K], [32, 8], doubles(K * 500, 1), doubles(M), K, 500)
add("transpose_naive", [8 * K, 8 * K], [32, 8], floats(64 * M, 1), floats(64 * M), 8 * K)
add("transpose_unpadded", [8 * K, 2 * K], [32, 8], floats(64 * M, 1), floats(64 * M), 8 * K)
add("spmv_ell", M, 256, ints(24 * M, M), floats(24 * M, 1), floats(M, 1), floats(M), 24)
add("reduce_interleaved", 32 * M, 256, floats(32 * M, 1), floats(M), {"local": 1024})
add("reduce_sequential", 64 * M, 256, floats(64 * M, 1), floats(M), {"local": 1024})
add("dot_strided", 256 * K, 256, floats(128 * M, 1), floats(128 * M, 1), floats(256 * K), 32 * M)
add("scan_doubling", 16 * M, 256, ints(16 * M, 9), ints(16 * M))
add("scan_rows", 32 * K, 64, floats(32 * K * 1000, 1), floats(32 * K * 1000), 1000)
add("bitonic_local", 8 * M, 256, uints(8 * M, 1 << 30), uints(8 * M))
add("rank_sort", 64 * K, 256, floats(64 * K, 1), floats(64 * K), 64 * K)
add("insertion_sort", M, 128, floats(24 * M, 1), floats(M))
add("binary_search", 8 * M, 256, {**ints(16 * M), "fill": "iota"}, ints(8 * M, 16 * M), ints(8 * M), 16 * M)
add("histogram_global", 16 * M, 256, uchars(16 * M, 256), uints(256))
add("histogram_local", 256 * K, 256, uchars(256 * M, 256), uints(256), 256 * M)
add("fft_radix2", 8 * M, 128, floats(32 * M, 1), floats(32 * M), 4)
add("floyd_step", [2 * K, 2 * K], [16, 16], ints(4 * M, 99), ints(4 * M), 2 * K, 7)
add("kmeans_assign", M, 256, floats(16 * M, 1), floats(64 * 16, 1), ints(M), 64, 16)

FILE = "pictures.cl"
P = [4 * K, 4 * K]
add("grey", 32 * M, 256, uchars(96 * M, 256), uchars(32 * M))
add("gamma", 16 * M, 256, uchars(64 * M, 256), uchars(64 * M), 2.2)
add("sobel", [8 * K, 8 * K], [16, 16], uchars(64 * M, 256), uchars(64 * M), 8 * K, 8 * K)
add("convolve", P, [16, 16], floats(16 * M, 1), floats(121, 1), floats(16 * M), *P, 5)
add("blur_columns", P, [64, 4], floats(16 * M, 1), floats(16 * M), *P)
add("bilateral", [1920, 1080], [16, 8], floats(1920 * 1080, 1), floats(1920 * 1080), 1920, 1080, 8.0)
add("median3", P, [32, 4], floats(4098 * 4098, 1), floats(16 * M), 4 * K)
add("turn", P, [16, 16], floats(16 * M, 1), floats(16 * M), 4 * K, 0.8, 0.6)
add("life", [6000, 6000], [16, 16], uchars(6000 * 6000, 2), uchars(6000 * 6000), 6000)
add("heat_flat", 8000 * 8000, 256, floats(8000 * 8000, 1), floats(8000 * 8000), 8000, 8000)
add("laplace3d", [384] * 3, [8, 8, 4], doubles(384**3, 1), doubles(384**3), 384)
add("block_match", [1920, 1080], [32, 8], uchars(4 * M, 256), uchars(4 * M, 256), ints(4 * M), 2 * K)
add("dct8", P, [8, 8], floats(16 * M, 1), floats(16 * M), 4 * K)
add("fir", 8 * M, 256, floats(8 * M + 256, 1), floats(256, 1), floats(8 * M), 255)
add("image_box", P, [16, 16], image(4 * K, "UNORM_INT8"), image(4 * K, "UNORM_INT8"))
add("image_resize", P, [16, 16], image(3 * K), image(4 * K), 0.75)
add("image_tone", P, [16, 16], image(4 * K), image(4 * K))

FILE = "science.cl"
add("nbody", 32 * K, 128, floats(128 * K, 1), floats(128 * K), 32 * K)
add("mandelbrot", P, [16, 16], ints(16 * M), 4 * K, 1000)
add("black_scholes", 16 * M, 256, *[floats(16 * M, 30, 1)] * 3, floats(16 * M), floats(16 * M))
add("binomial", 4 * M, 256, floats(16 * K, 1), floats(16 * K), {"local": 1028})
add("monte_carlo", M, 256, uints(M), 4096)
add("dft", 16 * K, 64, floats(16 * K, 1), floats(32 * K), 16 * K)
add("integrate", M, 256, doubles(M), 1000, scalar("double", 1e-9))
add("collatz", 16 * M, 256, ints(16 * M))
add("primes", 4 * M, 256, uchars(4 * M), scalar("uint", 1000001))
add("tea", 16 * M, 256, uints(32 * M, 1 << 30), uints(32 * M), scalar("uint", 12345))
add("crc", 256 * K, 128, uchars(128 * M, 256), uints(256, 1 << 30), uints(256 * K), 512)
add("move_particles", 8 * M, 256, uchars(256 * M), 0.01)
add("spheres", [2 * K, 2 * K], [8, 8], floats(4 * 200, 1), floats(4 * M), 200)
add("find_text", 128 * M, 256, uchars(128 * M + 16, 4), uchars(12, 4), ints(1), 12)
add("lorenz", 4 * K, 64, floats(16 * K, 1), 100000)

FILE = "learning.cu"
add("gelu", 24 * M, 128, floats(24 * M, 3, -3), floats(24 * M))
add("adam", 32 * M, 512, *[floats(32 * M, 1)] * 4, 0.001)
add("softmax_threads", 16 * K, 128, floats(16 * M, 1), floats(16 * M), K)
add("layer_norm", 32 * 32 * K, 256, floats(32 * K * 768, 1), floats(768, 1), floats(32 * K * 768), 768)
add("embedding", 32 * K * 768, 256, ints(32 * K, 50000), floats(50000 * 768, 1), floats(32 * K * 768), 768)
add("max_pool", 56 * 56 * 4 * K, 256, floats(112 * 112 * 4 * K, 1), floats(56 * 56 * 4 * K), 56, 56)
add("conv_layer", [224, 224, 128], [32, 8, 1], floats(64 * 226 * 226, 1), floats(128 * 64 * 9, 1), floats(128 * 224 * 224), 64, 224)
add("im2col", 128 * 224 * 224, 512, floats(128 * 224 * 224, 1), floats(9 * 128 * 224 * 224), 224, 3)
add("attention_scores", 12 * M, 256, floats(12 * K * 64, 1), floats(12 * K * 64, 1), floats(12 * M), K, 64)
add("rope", 16 * M, 256, floats(32 * M, 1), 64)
add("bias_gradient", 8 * K * 768, 256, floats(8 * K * 768, 1), floats(768), 768)
add("dequantize", 8 * M, 256, uints(8 * M, 1 << 30), floats(M // 2, 1), floats(64 * M))
add("permute", 128 * 64 * 3136, 256, floats(128 * 64 * 3136, 1), floats(128 * 64 * 3136), 64, 3136)
add("matvec_warps", 32 * 11008, 128, floats(11008 * 4 * K, 1), floats(4 * K, 1), floats(11008), 4 * K)
add("matmul_doubles", [2 * K, 2 * K], [32, 32], doubles(4 * M, 1), doubles(4 * M, 1), doubles(4 * M), 2 * K)
add("matmul_4x4", [32 * 256, 32], [256, 1], floats(4 * M, 1), floats(4 * M, 1), floats(4 * M), 2 * K)
add("matmul_8x8", [32 * 256, 32], [256, 1], floats(16 * M, 1), floats(16 * M, 1), floats(16 * M), 4 * K)
add("matmul_flat", 1536 * 1536, 256, floats(1536 * 1536, 1), floats(1536 * 1536, 1), floats(1536 * 1536), 1536)
add("small_matrices", M, 128, floats(16 * M, 1), floats(16 * M, 1), floats(16 * M))
add("hamming", 128 * K, 256, ulongs(512 * K, 1 << 50), ulongs(16 * K, 1 << 50), ints(128 * K), 4 * K)
add("cross_entropy", 2 * K * 512, 512, floats(2 * K * 50257, 1), floats(2 * K), 50257)

FILE = "patterns.cu"
add("add_huge", 256 * M, 256, floats(256 * M, 1), floats(256 * M, 1), floats(256 * M))
add("scale_few_blocks", 32 * 256, 256, floats(32 * M, 1), 32 * M)
add("sum_one_thread", 1, 1, floats(M, 1), floats(1), M)
add("sum_atomic", 4 * M, 256, floats(4 * M, 1), floats(1))
add("sum_shuffles", 32 * M, 256, floats(32 * M, 1), floats(1))
add("sum_strided_banks", 32 * M, 512, floats(32 * M, 1), floats(64 * K))
add("scan_tree", 16 * M, 256, ints(32 * M, 9), ints(32 * M))
add("compact", 32 * M, 256, floats(32 * M, 1), floats(16 * M), uints(1), 16 * M - 1)
add("transpose_padded", [8 * K, 8 * K], [32, 32], floats(64 * M, 1), floats(64 * M), 8 * K)
add("column_major_add", P, [32, 4], floats(16 * M, 1), floats(16 * M, 1), floats(16 * M), 4 * K)
add("spmv_rows", M, 128, ints(M, 33, 1), ints(32 * M, M), floats(32 * M, 1), floats(M, 1), floats(M))
add("bfs_level", 8 * M, 256, ints(8 * M, 8), ints(64 * M, 8 * M), ints(8 * M), 3)
add("page_push", 4 * M, 256, ints(16 * M, 4 * M), floats(4 * M, 1), floats(4 * M))
add("random_walk", 256 * K, 128, ints(64 * M, 16 * M), ints(256 * K), 100)
add("hash_probe", 16 * M, 256, uints(16 * M, 1 << 30), uints(32 * M, 5), ints(16 * M), scalar("uint", 32 * M - 1))
add("bitonic_step", 2 * M, 512, uints(2 * M, 1 << 30), uints(2 * M), scalar("uint", 4096), scalar("uint", 65536))
add("bit_reverse", 16 * M, 256, floats(32 * M, 1), floats(32 * M), 24)
add("edit_distance", 256 * K, 128, uchars(16 * M, 4), uchars(64, 4), ints(256 * K), 64)
add("pair_histogram", 32 * K, 128, floats(64 * K, 1), uints(128), 32 * K)
add("gcd", 16 * M, 256, uints(16 * M, 1 << 30), uints(16 * M, 1 << 30), uints(16 * M))
add("modular_power", 4 * M, 256, uints(4 * M, 1 << 30), uints(4 * M), scalar("uint", 987654321), scalar("ulong", 4294967291))
add("branchy", 4 * M, 256, ints(4 * M, 4), floats(4 * M, 1), 200)

FILE = "physics.cu"
add("jacobi", [8 * K, 8 * K], [32, 8], floats(64 * M, 1), floats(64 * M), 8 * K)
add("red_black", [2 * K, 4 * K], [16, 16], floats(4100 * 4100, 1), 4100)
add("wave_marching", [384, 384], [32, 8], floats(392**3, 1), floats(392**3), 384)
add("convolve_tiled", P, [16, 16], floats(4104 * 4104, 1), floats(16 * M), 4 * K)
add("lattice_boltzmann", [2 * K, 2 * K], [128, 1], floats(36 * M, 1), floats(36 * M), 2 * K)
add("nbody_tiled", 128 * K, 256, floats(512 * K, 1), floats(512 * K), 128 * K)
add("lennard_jones", 256 * K, 128, doubles(M, 1), ints(16 * M, 256 * K), doubles(256 * K), 64)
add("coulomb", [K, K], [16, 16], floats(4000, 1), floats(M), 1000)
add("julia", P, [32, 8], uchars(16 * M), 4 * K)
add("tridiagonal", 64 * K, 128, floats(32 * M, 1), floats(32 * M), floats(32 * M), 512)
add("pendulum", 256 * K, 256, doubles(256 * K, 2), 1000)
add("option_paths", M, 256, floats(M), 252)
add("back_project", [2 * K, 2 * K], [16, 16], floats(720 * 4 * K, 1), floats(1440, 0.9, -0.9), floats(4 * M), 2 * K, 720)
add("deposit", 8 * M, 256, floats(16 * M, 1), floats(512 * 512), 512)
add("eliminate", [K, K], [16, 16], floats(M, 1), K, 300)
add("polynomial", 4 * M, 256, floats(4 * M, 1), floats(17, 1), floats(4 * M), 16)
add("ray_march", [2 * K, 2 * K], [8, 8], floats(4 * M), 2 * K)

FULL = 132 * 2048
FORMULAS = ["x*y+y", "y/x", "sqrt(x)+y", "rsqrt(x)+y", "exp(-x)", "log(x)+y", "sin(x)+y", "tan(x)*0.25f", "pow(y,x)*0.25f",
            "tanh(x)+y", "atan2(x,y)+y", "erf(x)+y", "asin(x*0.25f)+y", "cbrt(x)+y", "fmod(x*y+y,y)", "hypot(x,y)*0.5f",
            "floor(x)*0.5f+y", "fmin(x*y,y)", "(int)x*0.5f+y"]
INTEGERS = ["x*x+y", "(x^y)+(x>>3)", "x/y+x", "y%(x|1)+x", "x/7+y"]
for FILE in ["micro.cu", "micro.cl"]:
    for groups, local in [(1, 32), (1000, 256), (M, 32), (M // 4, 256), (M // 8, 1024)]:
        add("empty", groups * local, local, floats(1), 1, label=f"{groups}x{local}")
    for size in [M // 4, M, 2 * M, 4 * M, 6 * M, 8 * M, 16 * M, 128 * M]:
        add("copy", size, 256, floats(size, 1), floats(size), label=size)
    for kind, formulas in [("float", FORMULAS), ("double", FORMULAS), ("int", INTEGERS), ("long", INTEGERS)]:
        for formula in formulas:
            data = buffer(kind)(260, 2, 1) if formulas is FORMULAS else buffer(kind)(260, 1 << (30 if kind == "int" else 50), 1)
            add("arithmetic", FULL, 256, data, buffer(kind)(FULL), 500, options=f"-DARITHMETIC=4 -DTYPE={kind} -DFORMULA={formula}")
for channel in ["FLOAT", "UNORM_INT8"]:
    for kind in ["NEAREST", "LINEAR"]:
        add("sample", [K, K], [16, 16], image(K, channel), floats(M), 64, options=f"-DFILTER=CLK_FILTER_{kind}", label=channel)

FILE = "micro.cu"
for kind, formula in [("float", "x*y+y"), ("double", "x*y+y"), ("float", "__sinf(x)"), ("float", "y/x"), ("float", "__shfl_xor_sync(~0u,x,1)")]:
    for size in [32, FULL]:
        options = f"-DARITHMETIC=1 -DTYPE={kind} -DFORMULA={formula}"
        add("arithmetic", size, min(size, 256), buffer(kind)(260, 2, 1), buffer(kind)(FULL), 10000, options=options, label=size)
for local in [64, 128, 1024]:
    add("copy", 64 * M, local, floats(64 * M, 1), floats(64 * M), label=f"in {local}s")
add("copy", 32 * M, 256, floats(128 * M, 1), floats(128 * M), options="-DTYPE=float4")
add("copy", M // 2, 256, floats(2 * M, 1), floats(2 * M), options="-DTYPE=float4", label="cached")
add("copy", 128 * M, 256, buffer("char")(128 * M), buffer("char")(128 * M), options="-DTYPE=char")
for stride in [1, 2, 4, 8, 16, 32, 64]:
    add("read", 256 * M // stride, 256, floats(256 * M, 1), floats(1), options=f"-DSTRIDE={stride}")
    add("write", 256 * M // stride, 256, floats(256 * M), options=f"-DSTRIDE={stride}")
for words in [K, 16 * K, 128 * K, M, 4 * M, 8 * M, 16 * M, 32 * M, 256 * M]:
    add("gather", 16 * M, 256, ints(16 * M, words), floats(words, 1), floats(16 * M), label=words)
    add("scatter", 16 * M, 256, ints(16 * M, words), floats(words), label=words)
for words in [8 * K, M, 4 * M, 8 * M, 16 * M]:
    for stride in [1, 8, 32]:
        add("reread", FULL, 256, floats(words, 1), floats(FULL), words, 500, options=f"-DSTRIDE={stride}", label=words)
for words in [K, 2 * M, 256 * M]:
    add("chase", 32 * (132 if words > 2 * M else 1), 32, ints(words, words), ints(32 * 132), words - 1, 20000, label=words)
for kind, formula in [("float", "x"), ("float2", "x.x*x.y"), ("float4", "x.x*x.y+x.z*x.w")]:
    for index in ["0", "t", "t*2", "t/2", "t/8", "t%8", "t%16", "t*32"]:
        add("shared_reads", FULL, 256, floats(FULL), 100, options=f"-DTYPE={kind} -DFORMULA={formula} -DSHARED={index}")
for kind in ["int", "float"]:
    for index, bins in [("0", 1), ("ID", 4 * M), ("ID%32", 32), ("index[ID]", 32), ("index[ID]", 256), ("index[ID]", 4 * K), ("index[ID]", M)]:
        add("global_atomics", 4 * M, 256, ints(4 * M, bins), buffer(kind)(bins), options=f"-DTYPE={kind} -DATOMIC={index}", label=bins)
    for index in ["0", "threadIdx.x", "index[ID]"]:
        add("shared_atomics", FULL, 1024, ints(FULL, 256), buffer(kind)(FULL), 100, options=f"-DTYPE={kind} -DATOMIC={index}")
for size, local in [(32, 32), (256, 256), (1024, 1024), (FULL, 64), (FULL, 256), (FULL, 1024)]:
    add("barriers", size, local, floats(size), 1000, label=f"{size} in {local}s")
for stride in [1, 4, 32]:
    add("constants", FULL, 256, floats(FULL), 1000, options=f"-DSTRIDE={stride}")
    add("private_array", FULL, 256, ints(FULL, 64), floats(FULL), 1000, options=f"-DSTRIDE={stride}")
