// Tells the package what an embed will ask of it, before the first report chooses a wasm module.

import { expectSimulation } from "../../first-report.js";
import type { ViewName } from "../views/index.js";

const SIMULATING: ViewName[] = ["run", "launch", "check", "accesses", "steps", "speed", "time"];
const BEYOND_THE_SIMULATOR: ViewName[] = ["wgsl", "clinfo", "tune", "sweep"];

/** `simulates` says that the author means the simulator. The full module then waits until a reader runs on their GPU. */
export async function planDownloads(views: string[], simulates: boolean): Promise<void> {
  const shows = (names: ViewName[]): boolean => names.some((name) => views.includes(name));
  if (shows(SIMULATING) && !shows(BEYOND_THE_SIMULATOR))
    await expectSimulation({ unlessGpu: shows(["run"]) && !simulates });
}
