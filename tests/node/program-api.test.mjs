// `runProgram` and its command line: what goes in, what comes out, and how a program is stopped.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { inspect, run, runProgram } from "clscope";
import { commandLineIn, folderOf } from "./support/cli.mjs";

const fixture = (name) => readFileSync(new URL(`../fixtures/programs/${name}.cu`, import.meta.url), "utf8");
const main = (body, before = "") => `#include <cstdio>\n${before}\nint main(int argc, char **argv) {\n${body}\n}`;
const BODY_LINE = 4;
const device = "nvidia-sm90";

const COPY = main(`FILE *in = fopen(argv[1], "r"), *out = fopen("sum.txt", "w"); int a, b;
  if (!in) return 3;
  fscanf(in, "%d", &a); scanf("%d", &b);
  fprintf(out, "%d", a + b); fprintf(stderr, "done\\n"); printf("%s\\n", argv[2]);`);

test("a program reads its arguments, its input and its files, and gives back those that it writes", async () => {
  const pieces = [];
  const onOutput = (text, stream) => pieces.push([stream, text]);
  const given = { device, args: ["./in.txt", "é"], stdin: "2", files: { "in.txt": "40" }, onOutput };
  const { stdout, stderr, files } = await runProgram(COPY, given);
  assert.deepEqual([stdout, stderr], ["é\n", "done\n"]);
  assert.deepEqual(pieces.flat(), ["stderr", "done\n", "stdout", "é\n"]);
  assert.deepEqual(files, { "sum.txt": new TextEncoder().encode("42") });
});

test("it cannot open a file that it was not given", async () => {
  const { exitCode, diagnostics } = await runProgram(COPY, { device, args: ["package.json"] });
  assert.equal(exitCode, 3);
  assert.match(diagnostics[0].message, /`package.json` cannot be opened/);
});

test("input is asked for only when the program reads", async () => {
  let printed = "";
  async function* stdin() {
    yield `${printed.length}\n`;
  }
  const source = main(`int n; printf("how many?"); scanf("%d", &n); return n;`);
  const { exitCode } = await runProgram(source, { device, stdin: stdin(), onOutput: (text) => (printed += text) });
  assert.equal(exitCode, "how many?".length);
});

for (const [body, exitCode, reason] of [
  ["*(volatile int *)0x12345678abcdL = 1;", 139, /where the program has no memory/],
  ["return 1 / (argc - 1);", 136, /divides an integer by zero/],
  ["abort();", 134, /aborts/],
  ["for (;;) {}", 137, /limit of 1000000 steps/],
  ["int i = 0; while (i < argc) {}", 137, /limit of 1000000 steps/],
  ["for (;;) *(char *)alloca(1 << 20) = 1;", 139, /stack overflows/],
  ["for (;;) malloc(1L << 40);", 137, /MiB of host and device memory/],
  ["((void (*)())(long)(argc * 77777))();", 139, /calls through a pointer/],
]) {
  test(`${body} ends the program with ${exitCode}`, async () => {
    const result = await runProgram(main(body), { device, maxSteps: 1e6 });
    assert.equal(result.exitCode, exitCode);
    assert.match(result.stopped, reason);
    assert.equal(result.diagnostics.find(({ severity }) => severity === "error").line, BODY_LINE);
  });
}

test("endless recursion overflows the stack", async () => {
  const { exitCode } = await runProgram(main("return f(1);", "int f(int n) { return f(n + 1) + f(n); }"), { device });
  assert.equal(exitCode, 139);
});

test("a signal stops a loop on the host, a kernel, and a wait for input", async () => {
  const spin = "__global__ void spin(volatile int *p) { while (++*p) *p = 1; }";
  const stdin = { [Symbol.asyncIterator]: () => ({ next: () => new Promise(() => {}) }) };
  for (const body of ["for (;;) {}", "int *p; cudaMalloc(&p, 4); spin<<<1, 1>>>(p);", "getchar();"]) {
    const controller = new AbortController();
    const onOutput = () => setImmediate(() => controller.abort("enough"));
    const running = runProgram(main(`puts("go"); ${body}`, spin), {
      device,
      stdin,
      onOutput,
      signal: controller.signal,
    });
    await assert.rejects(running, (reason) => reason === "enough");
  }
});

test("the helpers of CUDA's samples print what NVIDIA's do", async () => {
  const source = main("findCudaDevice(0, 0); checkCudaErrors(cudaSetDevice(3));", "#include <helper_cuda.h>");
  const { stdout, stderr, exitCode } = await runProgram(source, { device: "nvidia-sm90", fileName: "a.cu" });
  assert.equal(stdout, 'GPU Device 0: "Hopper" with compute capability 9.0\n\n');
  assert.match(stderr, /^CUDA error at a\.cu:\d+ code=101\(cudaErrorInvalidDevice\) "cudaSetDevice\(3\)" \n$/);
  assert.equal(exitCode, 1);
});

test("a library that we lack gets one diagnostic", async () => {
  for (const [header, body, name] of [
    ["cublas_v2.h", "cublasHandle_t h; cublasCreate(&h); cublasDestroy(h);", /cuBLAS/],
    ["omp.h", "omp_set_num_threads(2); return omp_get_thread_num();", /OpenMP/],
    ["helper_functions.h", 'sdkFindFilePath("a.pgm", ".");', /files and images of CUDA's samples/],
    [
      "thrust/device_vector.h",
      "thrust::device_vector<int> v(4); v[0] = 1; thrust::sort(v.begin(), v.end());",
      /Thrust/,
    ],
  ]) {
    const { diagnostics } = await runProgram(main(body, `#include <${header}>`), { device }).catch((error) => error);
    assert.deepEqual([diagnostics.length, diagnostics[0].line], [1, 2]);
    assert.match(diagnostics[0].message, name);
  }
});

test("so does a part of the runtime that we lack", async () => {
  const source = main("cudaGraph_t graph; cudaGraphExec_t ready; cudaGraphDestroy(graph);");
  const { diagnostics } = await runProgram(source, { device }).catch((error) => error);
  assert.deepEqual(
    diagnostics.map(({ line, message }) => [line, message]),
    [[BODY_LINE, "this program uses CUDA's graphs, which clscope does not have"]],
  );
});

test("a pinned copy takes what it took on an H100", async () => {
  const body = `char *host, *gpu; cudaMallocHost(&host, 1 << 26); cudaMalloc(&gpu, 1 << 26);
                cudaMemcpy(gpu, host, 1 << 26, cudaMemcpyHostToDevice);`;
  const { timeline } = await runProgram(main(body), { device: "nvidia-sm90" });
  const measuredMs = 1.218;
  assert.ok(Math.abs(timeline.find(({ kind }) => kind === "copy").duration / measuredMs - 1) < 0.05);
});

test("the timeline has each call's line, and a model's times are predicted", async () => {
  const { timeline, launches, stderr, diagnostics } = await runProgram(fixture("vector-add"), {
    device,
    args: ["1000"],
  });
  assert.deepEqual(launches, [{ ...launches[0], kernel: "vecAdd", grid: [4, 1, 1], block: [256, 1, 1], line: 53 }]);
  const copies = timeline.filter(({ kind }) => kind === "copy").map((it) => [it.line, it.name, it.direction, it.bytes]);
  assert.deepEqual(copies, [
    [42, "d_A", "host-to-device", 4000],
    [43, "d_B", "host-to-device", 4000],
    [61, "d_C", "device-to-host", 4000],
  ]);
  const { duration, origin } = timeline.find(({ kind }) => kind === "launch");
  const betweenEvents = Number(/took (\S+) ms/.exec(stderr)[1]);
  assert.ok(origin === "predicted" && duration > 0 && betweenEvents >= duration && betweenEvents < 0.05);
  assert.ok(diagnostics.some(({ message }) => /predicted for NVIDIA H100/.test(message)));
});

test("a captured launch has the arguments that the program gave it, and runs alone", async () => {
  const again = async (name, capture) =>
    run((await runProgram(fixture(name), { device, capture })).captured, { device });
  assert.match((await again("stencil-3d", 2)).printf, /^step 2: .* has 352.000/);
  assert.equal((await again("spmv-csr", 0)).args.y.data[449], 9);
  assert.deepEqual([...(await again("textures", 0)).args.out.data], [110, 230, 350, 460]);
  assert.equal((await again("reduce-shuffle", 1)).args.out.data[0], 11997000);
  assert.equal((await again("merge-batched", 0)).buffers["outputs[0]"].data[0], 40);
});

test("an exercise can expect the output", async () => {
  const verdict = async (body) => (await runProgram(main(body), { device, expect: { stdout: "4\n" } })).verdict;
  assert.deepEqual(await verdict('puts("4");'), { passed: true, failures: [] });
  assert.match((await verdict('puts("5");')).failures[0], /Line 1 of the output is "5", and should be "4"/);
  assert.match((await verdict('puts("4"); abort();')).failures[0], /does not finish/);
});

test("HIP's runtime is CUDA's twin", async () => {
  const source = main(
    `int *p, n = 0; hipMalloc(&p, 4); hipLaunchKernelGGL(k, dim3(1), dim3(1), 0, 0, p);
     hipMemcpy(&n, p, 4, hipMemcpyDeviceToHost); hipDeviceProp_t it; hipGetDeviceProperties(&it, 0);
     printf("%d %d %s %s", n, it.warpSize, it.gcnArchName, hipGetErrorName(hipSetDevice(1)));`,
    "#include <hip/hip_runtime.h>\n__global__ void k(int *p) { *p = warpSize; }",
  );
  const { stdout, findings } = await runProgram(source, { device: "amd-gfx906", check: true });
  assert.equal(stdout, "64 64 gfx906 hipErrorInvalidDevice");
  assert.match(findings[0].message, /call `hipFree`/);
});

test("a report says whether a source has a main", async () => {
  const kernel = "__global__ void k() {}\n";
  const report = (source) => inspect(source, { device, fileName: "a.cu" });
  assert.equal((await report(`${kernel}// int main() {}\n#if 0\nint main() {}\n#endif`)).hasMain, undefined);
  const { hasMain, diagnostics } = await report(main(""));
  assert.deepEqual([hasMain, diagnostics], [true, []]);
});

const folder = folderOf({ "copy.cu": COPY, "in.txt": "40", "fault.cu": fixture("fault-saxpy-no-guard") });
const clscope = commandLineIn(folder);

test("the command line gives a program its arguments and files, and takes its status", () => {
  const ran = clscope("run copy.cu --file in.txt --save sum.txt=out/sum -- in.txt --json", { input: "2" });
  assert.deepEqual([ran.status, ran.stdout, ran.stderr], [0, "--json\n", "done\n"]);
  assert.equal(readFileSync(join(folder, "out/sum"), "utf8"), "42");
  assert.equal(clscope("run copy.cu -- in.txt").status, 3);
});

test("`check` adds the findings, and a flag of one launch leaves `main` out", () => {
  const { status, stdout, stderr } = clscope("check fault.cu");
  assert.deepEqual([status, stdout], [1, "y[0] = 5, y[n-1] = 5\n"]);
  assert.match(stderr, /fault.cu:7:.*\[out-of-bounds\]/);
  assert.equal(clscope("check fault.cu --json").json.launches[0].kernel, "saxpy");
  assert.match(clscope("run fault.cu --kernel saxpy --device simulator").stdout, /^Guessed/);
});
