// What a launch costs beyond its kernel.

import { milliseconds, quantile, typical, type Figures } from "./measure.js";

const RUNS = 9;
const LAUNCHES = 1000;
const ITEMS = 64;
const SOURCE = "kernel void bump(global int *data) { data[get_global_id(0)] += 1; }";

export async function benchLaunch(): Promise<Figures> {
  const { createContext, run, webgpuStatus, CL } = await import("clscope");
  const figures: Figures = {};
  for (const device of (await webgpuStatus()).available ? ["webgpu", "simulator"] : ["simulator"]) {
    const args = [{ buffer: "int", length: ITEMS } as const];
    const once = (): Promise<unknown> =>
      run({ version: 1, source: SOURCE, kernel: "bump", global: [ITEMS], args }, { device });
    const first = quantile([await milliseconds(once)], 1);

    const context = await createContext({ device });
    const queue = context.createCommandQueue();
    const program = context.createProgram(SOURCE);
    await program.build();
    const kernel = program.createKernel("bump");
    kernel.setArg(0, context.createBuffer(CL.MEM_READ_WRITE, 4 * ITEMS));
    const many = (): Promise<unknown> => {
      for (let count = 0; count < LAUNCHES; count++) queue.enqueueNDRangeKernel(kernel, 1, null, [ITEMS]);
      return queue.finish();
    };
    figures[device] = {
      "first run() ms": first,
      "later run() ms": await typical(RUNS, once),
      [`${LAUNCHES} enqueues and finish ms`]: await typical(RUNS, many),
    };
  }
  return figures;
}
