// The gallery. Each example is a launch in www/gallery, with its source beside it.

import type { Launch } from "clscope";
import { setupFromLaunch, type Setup } from "clscope/element";
import type { Tab } from "./tabs.js";

export interface Example {
  id: string;
  title: string;
  /** Something to try, which the playground shows above the source. */
  tip: string;
  /** Where its point is best seen. */
  tab: Tab;
  /** Its card's picture: whether the cell at `x`, `y` of a grid of 24 by 6 is lit. */
  lit: (x: number, y: number) => boolean;
}

const example = (id: string, title: string, tab: Tab, tip: string, lit: Example["lit"]): Example => ({
  id,
  title,
  tip,
  tab,
  lit,
});

export const GALLERY: Record<string, Example[]> = {
  "First kernels": [
    example(
      "hello",
      "Hello, work-items",
      "Run",
      "Run it, then change the local size and run it again.",
      (x, y) => y % 2 === 0 && x < 9 + 3 * y,
    ),
    example(
      "saxpy",
      "SAXPY",
      "Run",
      "Raise the sizes to a few million, and sweep for the fastest local size.",
      (x, y) => 5 - y <= x / 4,
    ),
    example(
      "tiles",
      "Paint the NDRange",
      "Run",
      "Run it with a local size of 16,16, then of 32,4.",
      (x, y) => (Math.floor(x / 3) + Math.floor(y / 3)) % 2 === 0,
    ),
    example(
      "subgroups",
      "Sub-group sums",
      "Overview",
      "80 work-items leave lanes idle. How many depends on the device.",
      (x, y) => y % 2 === 0 && (y < 4 || x < 12),
    ),
  ],
  "Working together": [
    example(
      "reduce",
      "Tree reduction",
      "Overview",
      "Set the local size to 100, switch the device, or drop in your own kernel.",
      (x, y) => x < 24 / 2 ** y,
    ),
    example("scan", "Prefix sum", "Check", "Check it, then step through its local memory.", (x, y) => x >= 2 ** y - 1),
    example(
      "histogram",
      "Histogram",
      "Run",
      "Run it: sums of two random bytes make a triangle.",
      (x, y) => y >= Math.abs(x - 11.5) / 2 - 0.5,
    ),
    example("sort", "Bitonic sort", "Run", "Run it: each work-group sorts its own 64 keys.", (x, y) => 5 - y <= x % 6),
  ],
  "Registers and local memory": [
    example(
      "matmul",
      "Tiled matrix product",
      "Occupancy",
      "Add -DTILE=8 to the build options, and watch local memory.",
      (x, y) => y === 2 || y === 3 || (x >= 14 && x < 16),
    ),
    example(
      "blocked",
      "Register blocking",
      "Occupancy",
      "Pin the result, then build with -DBLOCK=4.",
      (x, y) => x % 4 < 3 && y % 3 < 2,
    ),
    example(
      "nbody",
      "N bodies",
      "Devices",
      "One kernel on every modelled GPU.",
      (x, y) => (x * x + 5 * y * y + x * y) % 7 === 1,
    ),
    example("blur", "Box blur", "Run", "Run it, and compare in with out. Then build with -DRADIUS=8.", (x, y) =>
      x < 11 ? (x * 3 + y * y) % 3 === 0 : y > 0 && y < 5,
    ),
  ],
  "Find the fault": [
    example(
      "race",
      "A data race",
      "Check",
      "Check it, and add the line that is missing.",
      (x, y) => Math.floor(x / 4) === y || Math.floor(x / 4) === 5 - y,
    ),
    example(
      "stride",
      "Strided reads",
      "Check",
      "Check it, then build with -DSTRIDE=1 and check again.",
      (x) => x % 4 === 0,
    ),
    example(
      "transpose",
      "Bank conflicts",
      "Check",
      "Check it, then build with -DPAD=1 and check again.",
      (x, y) => x === 6 || x === 14 + y,
    ),
  ],
  Pictures: [
    example(
      "mandelbrot",
      "Mandelbrot set",
      "Run",
      "Run it, then set centre to -0.745, 0.11 and width to 0.05.",
      (x, y) => Math.hypot(x - 14, y - 2.5) < 3.2 || Math.hypot(x - 9, y - 2.5) < 1.7,
    ),
    example(
      "spheres",
      "Ray tracer",
      "Run",
      "Run it, then move the sun.",
      (x, y) => Math.hypot((x % 8) - 3.5, y - 2.5) < 2.6,
    ),
    example(
      "ripples",
      "Ripples, in WGSL",
      "Run",
      "WGSL gets the same report. Run it.",
      (x, y) => Math.round(Math.hypot(x - 11.5, y - 2.5)) % 3 === 1,
    ),
  ],
};

export const FIRST_EXAMPLE = "reduce";

async function fetchText(name: string): Promise<string> {
  const response = await fetch(new URL(`gallery/${name}`, document.baseURI)).catch(() => undefined);
  if (!response?.ok) throw new Error(`The example ${name} could not be downloaded.`);
  return response.text();
}

export async function loadExample(id: string): Promise<{ example: Example; setup: Setup }> {
  const example = Object.values(GALLERY)
    .flat()
    .find((candidate) => candidate.id === id);
  if (!example) throw new Error(`There is no example called "${id}".`);
  const launch = JSON.parse(await fetchText(`${id}.json`)) as Launch & { file: string };
  return {
    example,
    setup: { ...setupFromLaunch(launch), source: await fetchText(launch.file), fileName: launch.file },
  };
}
