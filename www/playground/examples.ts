// The gallery. Each example is a launch in www/gallery, with its source beside it, or a whole program in
// www/gallery/programs.

import type { Launch } from "clscope";
import { projectOf, setupFromLaunch, type Project } from "clscope/element";
import type { Tab } from "./tabs.js";

export interface Example {
  id: string;
  title: string;
  about: string;
  /** Something to try, which the playground shows above the source. */
  tip: string;
  /** The tab that the example opens on. */
  tab: Tab;
  /** The files beside the source that it imports. */
  modules?: string[];
  /** Its card's picture: whether the cell at `x`, `y` of a grid of 24 by 6 is lit. */
  isLit: (x: number, y: number) => boolean;
}

export const GALLERY: Record<string, Example[]> = {
  "First kernels": [
    {
      id: "hello",
      title: "Hello, work-items",
      about: "Eight work-items print who they are.",
      tip: "Run it, then change the local size and run it again.",
      tab: "Run",
      isLit: (x, y) => y % 2 === 0 && x < 9 + 3 * y,
    },
    {
      id: "saxpy",
      title: "SAXPY",
      about: "One work-item for each element of a vector.",
      tip: "Run it, then give x your own data from a CSV file.",
      tab: "Run",
      isLit: (x, y) => 5 - y <= x / 4,
    },
    {
      id: "tiles",
      title: "Paint the NDRange",
      about: "An image of the work-groups that drew it.",
      tip: "Run it with a local size of 16,16, then of 32,4.",
      tab: "Run",
      isLit: (x, y) => (Math.floor(x / 3) + Math.floor(y / 3)) % 2 === 0,
    },
    {
      id: "subgroups",
      title: "Sub-group sums",
      about: "Lanes add up their values with no barrier.",
      tip: "80 work-items leave lanes idle. How many depends on the device.",
      tab: "Overview",
      isLit: (x, y) => y % 2 === 0 && (y < 4 || x < 12),
    },
  ],
  "Working together": [
    {
      id: "reduce",
      title: "Tree reduction",
      about: "A work-group's sum, in halving steps.",
      tip: "Try a local size of 240, switch the device, or drop in your own kernel.",
      tab: "Overview",
      isLit: (x, y) => x < 24 / 2 ** y,
    },
    {
      id: "scan",
      title: "Prefix sum",
      about: "Running totals in two rows of local memory.",
      tip: "Check it, then step through its local memory.",
      tab: "Check",
      isLit: (x, y) => x >= 2 ** y - 1,
    },
    {
      id: "histogram",
      title: "Histogram",
      about: "Local atomics first, global ones last.",
      tip: "Run it: sums of two random bytes make a triangle.",
      tab: "Run",
      isLit: (x, y) => y >= Math.abs(x - 11.5) / 2 - 0.5,
    },
    {
      id: "sort",
      title: "Bitonic sort",
      about: "A sorting network, with a barrier for each stage.",
      tip: "Run it: each work-group sorts its own 64 keys.",
      tab: "Run",
      isLit: (x, y) => 5 - y <= x % 6,
    },
  ],
  "Registers and local memory": [
    {
      id: "matmul",
      title: "Tiled matrix product",
      about: "Tiles in local memory save global reads.",
      tip: "Add -DTILE=8 to the build options, and watch local memory.",
      tab: "Occupancy",
      isLit: (x, y) => y === 2 || y === 3 || (x >= 14 && x < 16),
    },
    {
      id: "blocked",
      title: "Register blocking",
      about: "Fewer loads, at the price of occupancy.",
      tip: "Pin the result, then build with -DBLOCK=4.",
      tab: "Occupancy",
      isLit: (x, y) => x % 4 < 3 && y % 3 < 2,
    },
    {
      id: "nbody",
      title: "N bodies",
      about: "Gravity between all pairs, in shared batches.",
      tip: "Change the local size, and see which devices can launch it.",
      tab: "Devices",
      isLit: (x, y) => (x * x + 5 * y * y + x * y) % 7 === 1,
    },
    {
      id: "blur",
      title: "Box blur",
      about: "A stencil whose tile has a border.",
      tip: "Run it and look at both buffers. Then build with -DRADIUS=8.",
      tab: "Run",
      isLit: (x, y) => (Math.abs(x - 11.5) < 7 && (x + y) % 2 === 0) || Math.abs(x - 11.5) < 3,
    },
  ],
  "Find the fault": [
    {
      id: "race",
      title: "A data race",
      about: "Right on some GPUs, and wrong on others.",
      tip: "Check it, and add the line that is missing.",
      tab: "Check",
      isLit: (x, y) => Math.floor(x / 4) === y || Math.floor(x / 4) === 5 - y,
    },
    {
      id: "stride",
      title: "Strided reads",
      about: "Most of what it fetches is thrown away.",
      tip: "Check it, then build with -DSTRIDE=1 and check again.",
      tab: "Check",
      isLit: (x) => x % 4 === 0,
    },
    {
      id: "transpose",
      title: "Bank conflicts",
      about: "A transpose whose lanes queue at one bank.",
      tip: "Check it, then build with -DPAD=1 and check again.",
      tab: "Check",
      isLit: (x, y) => x === 6 || x === 14 + y,
    },
  ],
  Pictures: [
    {
      id: "mandelbrot",
      title: "Mandelbrot set",
      about: "Neighbouring lanes leave a loop at different times.",
      tip: "Run it, then set centre to -0.745, 0.11 and width to 0.05.",
      tab: "Run",
      isLit: (x, y) => Math.hypot(x - 14, y - 2.5) < 3.2 || Math.hypot(x - 9, y - 2.5) < 1.7,
    },
    {
      id: "spheres",
      title: "Ray tracer",
      about: "Structs, functions, shadows and reflections.",
      tip: "Run it, then move the sun.",
      tab: "Run",
      isLit: (x, y) => Math.hypot((x % 8) - 3.5, y - 2.5) < 2.6,
    },
  ],
  WGSL: [
    {
      id: "particles",
      title: "Bindings and padding",
      about: "What a WebGPU program must give a shader.",
      tip: "Put age after position, and see the struct shrink.",
      tab: "WGSL",
      isLit: (x, y) => y % 2 === 0 && x % 8 < (y === 4 ? 2 : 6),
    },
    {
      id: "largest",
      title: "Workgroups and subgroups",
      about: "80 invocations leave lanes idle.",
      tip: "Build with -DSIZE=64, or switch the device.",
      tab: "Overview",
      isLit: (x, y) => x % 12 < 11 && (y < 5 || x % 12 < 4),
    },
    {
      id: "product",
      title: "Tiles in workgroup memory",
      about: "Deeper tiles cost occupancy, and then a limit.",
      tip: "Choose an AMD or NVIDIA device, then build with -DDEPTH=128.",
      tab: "Occupancy",
      isLit: (x, y) => (y >= 2 && y < 4) !== (x >= 8 && x < 12),
    },
    {
      id: "slopes",
      title: "A missing workgroupBarrier",
      about: "Every browser compiles it, and it is wrong.",
      tip: "Check it, add the barrier, and step through its workgroup memory.",
      tab: "Check",
      isLit: (x, y) => 5 - y === Math.floor(x / 2) % 6,
    },
    {
      id: "clouds",
      title: "Clouds, from three modules",
      about: "Imports and conditions, in WESL.",
      tip: "Run it, then add -DBILLOWS to the build options. The WGSL tab has the linked text.",
      tab: "Run",
      modules: ["noise.wesl", "random.wesl"],
      isLit: (x, y) => Math.sin(x / 2.5) + Math.cos(y + x / 7) > 0.2,
    },
    {
      id: "life",
      title: "Shaders in TypeScript",
      about: "The Game of Life, from template strings.",
      tip: "Choose the shader called invert, and see which devices refuse it.",
      tab: "Devices",
      isLit: (x, y) => [".#....", "..#...", "###..."][y - (Math.floor(x / 6) % 4)]?.[x % 6] === "#",
    },
    {
      id: "ripples",
      title: "Ripples",
      about: "Waves from three drops add up.",
      tip: "Run it, then change the 70 on line 13.",
      tab: "Run",
      isLit: (x, y) => Math.round(Math.hypot(x - 11.5, y - 2.5)) % 3 === 1,
    },
  ],
  "Worth tuning": [
    {
      id: "tuned",
      title: "A product with two knobs",
      about: "The size of a tile, and the rows for each work-item.",
      tip: "Search, apply the fastest, and search again.",
      tab: "Tune",
      isLit: (x, y) => 5 - y <= [1, 2, 4, 5, 3, 1][x >> 2]! && x % 4 < 3,
    },
    {
      id: "dots",
      title: "Where the time goes",
      about: "Dot products in WGSL, slowed by bank conflicts.",
      tip: "Pin its time and set PADDING to 1, or let Tune find that.",
      tab: "Time",
      isLit: (x, y) => x < [3, 2, 9, 1, 22, 4][y]!,
    },
  ],
  CUDA: [
    {
      id: "warps",
      title: "A sum by warps",
      about: "Shuffles within each warp, then shared memory.",
      tip: "Check it, remove the __syncthreads, and check it again.",
      tab: "Check",
      isLit: (x, y) => x % 8 < 8 >> y,
    },
    {
      id: "tiled",
      title: "A template of tiles",
      about: "One matrix product, in two types and two sizes.",
      tip: "Pin the result, and choose the other kernel.",
      tab: "Occupancy",
      isLit: (x, y) => (Math.floor(x / 3) + Math.floor(y / 3)) % 2 === 0,
    },
    {
      id: "smooth",
      title: "A moving average",
      about: "The launch sizes its shared memory.",
      tip: "Check it, set the dynamic shared bytes to 512, and check it again.",
      tab: "Check",
      isLit: (x, y) => Math.abs(y - 2.5 - 2 * Math.sin(x / 3)) < 0.9,
    },
  ],
  "Whole CUDA programs": [
    {
      id: "add",
      title: "Add two arrays",
      about: "Allocate, copy, launch, copy back and print.",
      tip: "Run it, then choose its launch in the timeline.",
      tab: "Program",
      isLit: (x, y) => (y === 1 && x < 16) || (y === 4 && x >= 8),
    },
    {
      id: "picture",
      title: "A picture in managed memory",
      about: "The host prints what the kernel drew.",
      tip: "Run it, then change what the kernel draws.",
      tab: "Program",
      isLit: (x, y) => Math.hypot((x - 11.5) / 2, y - 2.5) < 3,
    },
    {
      id: "total",
      title: "A sum in several launches",
      about: "Each launch leaves one value for each block.",
      tip: "Run it, then open its first launch and its last.",
      tab: "Program",
      isLit: (x, y) => y % 2 === 0 && x < 24 >> y,
    },
    {
      id: "streams",
      title: "Streams",
      about: "Copies and kernels take turns in several streams.",
      tip: "Run it on the simulator, to see the streams overlap.",
      tab: "Program",
      isLit: (x, y) => y % 2 === 0 && x >= 3 * y && x < 3 * y + 11,
    },
    {
      id: "bytes",
      title: "A copy that is too short",
      about: "It runs, and prints a wrong answer.",
      tip: "Run it, then check it.",
      tab: "Program",
      isLit: (x, y) => (y === 1 && x < 24) || (y === 4 && x < 6),
    },
    {
      id: "early",
      title: "Reading too early",
      about: "The host does not wait for the kernel.",
      tip: "Check it, then add the call that is missing.",
      tab: "Program",
      isLit: (x, y) => (y === 1 && x < 18) || (y > 2 && x === 7),
    },
  ],
};

export const FIRST_EXAMPLE = "reduce";

async function fetchText(name: string): Promise<string> {
  const response = await fetch(new URL(`gallery/${name}`, document.baseURI)).catch(() => undefined);
  if (!response?.ok) throw new Error(`The example ${name} could not be downloaded.`);
  return response.text();
}

export const findExample = (id: string | undefined): Example | undefined =>
  Object.values(GALLERY)
    .flat()
    .find((example) => example.id === id);

export async function loadExample(id: string): Promise<{ example: Example; project: Project }> {
  const example = findExample(id);
  if (!example) throw new Error(`There is no example called "${id}".`);
  if (example.tab === "Program") {
    const [path, source] = [`${id}.cu`, await fetchText(`programs/${id}.cu`)];
    return { example, project: { files: { [path]: source }, main: path, example: { id, path, source } } };
  }
  const launch = JSON.parse(await fetchText(`${id}.json`)) as Launch & { file: string };
  const source = await fetchText(launch.file);
  const modules = await Promise.all(
    (example.modules ?? []).map(async (name) => [name, await fetchText(name)] as const),
  );
  const includes = Object.fromEntries(modules);
  const project = projectOf({ ...setupFromLaunch(launch), source, includes, fileName: launch.file });
  return { example, project: { ...project, example: { id, path: launch.file, source } } };
}
