// What a launch costs beyond its kernel, beside plain WebGPU and beside PoCL.

import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { CL, createContext, run, type CLContext } from "clscope";
import { liveDevice } from "../../pkg/src/gpu/live.js";
import { NativeRunner, POCL } from "../lib/native/index.js";
import type { NativeLaunch } from "../lib/native/index.js";
import { ScriptError } from "../lib/process.js";
import { setUpTools } from "../lib/system.js";
import { milliseconds, quantile, threeDigits, type Figures } from "./measure.js";
import { plainEnqueues, plainTransfer } from "./plain-webgpu.js";

const RUNS = 15;
const LAUNCHES = 10_000;
const ITEMS = 64;
const TRANSFER_BYTES = 256 << 20;

const bump = (step: number): string => `kernel void bump(global int *data) { data[get_global_id(0)] += ${step}; }`;

function expect(actual: unknown, expected: number, what: string): void {
  if (actual !== expected) throw new ScriptError(`${what} gave ${String(actual)}, not ${expected}`);
}

/** The median time of each of two functions. They take turns, and each call gets the run's number. */
async function sideBySide(...ways: ((run: number) => Promise<unknown>)[]): Promise<Figures[string]> {
  const times: number[][] = ways.map(() => []);
  for (let count = 1; count <= RUNS; count++) {
    for (const [index, way] of ways.entries()) times[index]!.push(await milliseconds(() => way(count)));
  }
  const [ours = 0, theirs = 0] = times.map((values) => quantile(values, 0.5));
  return { "clscope ms": ours, "other ms": theirs, "clscope over other": threeDigits(ours / theirs) };
}

async function enqueues(context: CLContext, device: GPUDevice): Promise<Figures[string]> {
  const queue = context.createCommandQueue();
  const program = context.createProgram(bump(1));
  await program.build();
  const [kernel, buffer] = [program.createKernel("bump"), context.createBuffer(CL.MEM_READ_WRITE, 4 * ITEMS)];
  kernel.setArg(0, buffer);
  const ours = async (): Promise<number | undefined> => {
    for (let count = 0; count < LAUNCHES; count++) queue.enqueueNDRangeKernel(kernel, 1, null, [ITEMS], [ITEMS]);
    const data = new Int32Array(ITEMS);
    await queue.enqueueReadBuffer(buffer, true, 0, data.byteLength, data);
    return data[0];
  };
  const ways = [ours, plainEnqueues(device, LAUNCHES, ITEMS)];
  return sideBySide(...ways.map((way) => async (count: number) => expect(await way(), count * LAUNCHES, "a launch")));
}

function transfer(context: CLContext, device: GPUDevice): Promise<Figures[string]> {
  const [queue, buffer] = [context.createCommandQueue(), context.createBuffer(CL.MEM_READ_WRITE, TRANSFER_BYTES)];
  const ours = async (source: Uint8Array, target: Uint8Array): Promise<unknown> => {
    void queue.enqueueWriteBuffer(buffer, false, 0, TRANSFER_BYTES, source);
    return queue.enqueueReadBuffer(buffer, true, 0, TRANSFER_BYTES, target);
  };
  const [source, target] = [new Uint8Array(TRANSFER_BYTES).fill(1), new Uint8Array(TRANSFER_BYTES).fill(1)];
  const checked = (way: typeof ours) => async (): Promise<void> => {
    const last = ++source[TRANSFER_BYTES - 1]!;
    await way(source, target);
    expect(target.at(-1), last, "a transfer");
  };
  return sideBySide(checked(ours), checked(plainTransfer(device, TRANSFER_BYTES)));
}

/** Times source to result, with clscope and PoCL both warm, on sources that neither has cached. */
async function firstResult(): Promise<Figures[string]> {
  const cache = mkdtempSync(join(tmpdir(), "clscope-pocl-"));
  const pocl = new NativeRunner({ ...POCL, environment: { POCL_CACHE_DIR: cache } });
  const args = [{ buffer: "int", data: new Int32Array(ITEMS) } as const];
  const launch = (step: number): NativeLaunch => ({
    version: 1,
    source: bump(step),
    kernel: "bump",
    global: [ITEMS],
    args,
  });
  const ways = [(it: NativeLaunch) => run(it, { device: "webgpu" }), (it: NativeLaunch) => pocl.run(it)].map(
    (way) => async (step: number) => expect((await way(launch(step))).args[0]?.data[0], step, "a first run"),
  );
  try {
    for (const way of ways) await way(0);
    return await sideBySide(...ways);
  } finally {
    pocl.close();
    rmSync(cache, { recursive: true });
  }
}

export async function benchFirstResult(): Promise<Figures> {
  await setUpTools(["pocl"]);
  return { "source to first result, beside PoCL": await firstResult() };
}

export async function benchLaunch(): Promise<Figures> {
  const { device } = await liveDevice();
  const context = await createContext({ gpuDevice: device });
  const figures = {
    [`${LAUNCHES} enqueues, beside plain WebGPU`]: await enqueues(context, device),
    [`${TRANSFER_BYTES >> 20} MiB up and down, beside plain WebGPU`]: await transfer(context, device),
  };
  context.releaseAll();
  device.destroy();
  return figures;
}
