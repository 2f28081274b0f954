// Generated programs of OpenCL C, in each of the ways that a program can grow.

/** Writes a program with this many copies of some part. */
export type Shape = (count: number) => string;

/** Repeats `text`, replacing each `@` with the copy's number. */
export const copies = (count: number, text: string): string =>
  Array.from({ length: count }, (_, index) => text.replaceAll("@", String(index))).join("\n");

export const kernel = (name: string, body: string): string => `kernel void ${name}(global float *p, int n) {
  local float tile[64]; int i = get_global_id(0), me = get_local_id(0); float sum = p[i];\n${body}\np[i] = sum; }`;

export const ARITHMETIC = "float a@ = p[i + @] * sum; sum += a@ * a@ + @;";
export const CONTROL = "for (int k = 0; k < n; k++) { if (p[i + k] > @) sum += p[k]; else sum *= @; }";
export const BARRIERS = "tile[me] = sum; barrier(CLK_LOCAL_MEM_FENCE); sum += tile[(me + @) % 64];";
const FUNCTION = "float f@(float x, global float *p) { return x > @ ? x * p[@] : sqrt(x); }";

export const SHAPES: Record<string, Shape> = {
  kernels: (count) => copies(count, FUNCTION + kernel("k@", `${CONTROL} ${BARRIERS} sum = f@(sum, p);`)),
  statements: (count) => kernel("k", copies(count, ARITHMETIC)),
  "loops and branches": (count) => kernel("k", copies(count, CONTROL)),
  "variables across branches": (count) =>
    kernel("k", copies(count, "float a@ = p[@]; if (sum > @) a@ += sum;") + copies(count, "sum *= a@;")),
  "early returns": (count) => kernel("k", copies(count, "if (p[i + @] > sum) return; sum += @;")),
  barriers: (count) => kernel("k", copies(count, BARRIERS)),
  functions: (count) => copies(count, FUNCTION) + kernel("k", copies(count, "sum = f@(sum, p);")),
  macros: (count) =>
    `${copies(count, "#define M@(x) ((x) * (x) + @)")}\n${kernel("k", copies(count, "sum = M@(sum);"))}`,
};
