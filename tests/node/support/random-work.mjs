// A user who edits, drops, renames, imports and reloads at random, and who remembers what they gave.
//
// `page` is the playground, in Node or in a browser. After each step it must show what the user's own record says.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";

const fixture = (path) => readFileSync(new URL(`../../fixtures/${path}`, import.meta.url), "utf8");
const PROFILE = JSON.parse(fixture("stored/v1/profile.json"));
const LOG_DEVICE = "nvidia-sm86";
/** The sub-group sizes that each device has, the usual one first. */
const LANES = { "amd-gfx906": [64], "amd-gfx1030": [32, 64], [LOG_DEVICE]: [32], "#1": [64] };

/** The generator of Park and Miller. */
function randomOf(seed) {
  let state = (seed * 7919) % 2147483647;
  const below = (limit) => (state = (state * 48271) % 2147483647) % limit;
  return { below, oneOf: (items) => items[below(items.length)] };
}

function sourceOf({ kernels }) {
  const kernelText = ({ name, parameters, factor }) => `
kernel void ${name}(${parameters.map(({ name, type }) => `global ${type} *${name}`).join(", ")}) {
  local int spare[SIZE * COPIES * ${factor}];
  spare[get_local_id(0) % (SIZE * COPIES * ${factor})] = get_local_id(0);
  barrier(CLK_LOCAL_MEM_FENCE);
  if (get_global_id(0) == 0) ${parameters[0].name}[0] = spare[0] + ${parameters.map(({ name }) => `${name}[0]`).join(" + ")};
}`;
  return `#include "size.h"\n${kernels.map(kernelText).join("\n")}`;
}

const headerOf = ({ size }) => `#define SIZE ${size}`;
const optionsOf = ({ copies }) => `-Iinclude -DCOPIES=${copies}`;
/** All that a compiler's log depends on. */
const buildOf = (work) => [sourceOf(work), headerOf(work), optionsOf(work)].join();

/** What the page must show, with `device` chosen or in that row of the Devices tab. */
function expected(work, device = work.device) {
  const { shown, log } = work;
  // A log is for all the files that it came with.
  const isLogCurrent = log?.build === buildOf(work) && log.others.every((path) => path in work.others);
  const hasLog = device === LOG_DEVICE && isLogCurrent && log.kernel === shown.name;
  const loaded = shown.parameters.filter(({ data }) => data);
  return {
    files: { [work.main]: sourceOf(work), "include/size.h": headerOf(work), ...work.others },
    main: work.main,
    options: optionsOf(work),
    kernel: shown.name,
    device,
    lanes: work.lanes[device] ?? LANES[device][0],
    local: shown.local,
    global: shown.global,
    localMemory: hasLog ? log.bytes : 4 * work.size * work.copies * shown.factor,
    exactRegisters: shown.registers[device] ?? (hasLog ? log.registers : undefined),
    data: Object.fromEntries(loaded.map(({ name, data }) => [name, data])),
    pin: work.pin,
  };
}

function stepsOf(work, page, { below, oneOf }) {
  let names = 0;
  const newName = (start) => `${start}${++names}`;
  const newParameter = () => ({ name: newName("p"), type: oneOf(["int", "float"]) });
  const newKernel = () => ({
    name: newName("k"),
    parameters: [newParameter(), newParameter()],
    factor: 1,
    registers: {},
  });
  work.kernels = [(work.shown = newKernel()), newKernel()];

  const edits = {
    "rename a kernel": () => (oneOf(work.kernels).name = newName("k")),
    "rename a parameter": () => (oneOf(work.shown.parameters).name = newName("p")),
    "add a parameter": () => work.shown.parameters.splice(below(work.shown.parameters.length), 0, newParameter()),
    "reverse the parameters": () => work.shown.parameters.reverse(),
    "change a type": () => (oneOf(work.shown.parameters).type = oneOf(["int", "float"])),
    "change an array": () => (work.shown.factor = 1 + below(4)),
    "add a kernel above": () => work.kernels.length < 4 && work.kernels.unshift(newKernel()),
  };
  const ways = {
    "by typing": () => page.type(work.main, sourceOf(work)),
    "by a drop": () => page.drop({ [work.main]: sourceOf(work) }),
    "by way of an error": async () => {
      await page.type(work.main, `${sourceOf(work)} }`);
      if (below(2)) await page.reload();
      await page.type(work.main, sourceOf(work));
    },
  };
  const edit = async () => {
    const [what, how] = [oneOf(Object.keys(edits)), oneOf(Object.keys(ways))];
    edits[what]();
    await ways[how]();
    return `${what} ${how}`;
  };

  return {
    edit,
    "edit again": edit,
    "type in the header": () => ((work.size = 1 + below(9)), page.type("include/size.h", headerOf(work))),
    "drop the header": () => ((work.size = 1 + below(9)), page.drop({ "size.h": headerOf(work) })),
    "drop a copy of the source": () => page.drop({ [(work.main = `${newName("copy")}.cl`)]: sourceOf(work) }),
    "rename the source": () => page.rename(work.main, (work.main = `${newName("file")}.cl`)),
    "drop or remove another header": async () => {
      const [path] = Object.keys(work.others);
      work.others = path ? {} : { "notes.h": "// Notes" };
      await (path ? page.remove(path) : page.drop(work.others));
    },
    "set the options": () => ((work.copies = 1 + below(3)), page.setOptions(optionsOf(work))),
    "choose a kernel": () => page.chooseKernel((work.shown = oneOf(work.kernels)).name),
    "choose a device": () =>
      page.chooseDevice((work.device = oneOf(Object.keys(LANES).slice(0, work.hasProfile ? 4 : 3)))),
    "choose lanes": () => LANES[work.device].length > 1 && page.setLanes((work.lanes[work.device] = oneOf([32, 64]))),
    "give registers": () => page.setRegisters((work.shown.registers[work.device] = 20 + below(40))),
    "give sizes": () =>
      page.setSizes((work.shown.global = 256 * (1 + below(3))), (work.shown.local = oneOf([32, 128]))),
    "load data": () => {
      const parameter = oneOf(work.shown.parameters);
      const first = below(100);
      // The long one is stored apart from the source.
      parameter.data = Array.from({ length: oneOf([5, 9000]) }, (_, index) => first + index);
      return page.load(parameter.name, parameter.data);
    },
    "import a profile": () => {
      [work.hasProfile, work.device] = [true, "#1"];
      return page.drop({ "mine.json": JSON.stringify(PROFILE) });
    },
    "import a log": async () => {
      if (work.log) await page.removeLog();
      const log = { kernel: work.shown.name, registers: 60 + below(9), bytes: 1092, build: buildOf(work) };
      [work.log, work.device] = [{ ...log, others: Object.keys(work.others) }, LOG_DEVICE];
      const text = `ptxas info    : Compiling entry function '${log.kernel}' for 'sm_86'
ptxas info    : Used ${log.registers} registers, ${log.bytes} bytes smem`;
      await page.drop({ "build.log": text });
    },
    pin: () => ((work.pin = work.pin ? undefined : work.shown.name), page.togglePin()),
    reload: () => page.reload(),
    "open a link to it": () => page.openLink(),
    "look at an example": () => page.leaveAndReturn(),
  };
}

/** Takes `count` random steps, and fails at the first after which the page differs from the user's record. */
export async function workAtRandom(page, seed, count) {
  const random = randomOf(seed);
  const work = { main: "first.cl", size: 2, copies: 1, others: {}, lanes: {}, device: "amd-gfx1030" };
  const steps = stepsOf(work, page, random);
  await page.drop({ [work.main]: sourceOf(work), "include/size.h": headerOf(work) });
  await page.setOptions(optionsOf(work));
  await page.check((device) => expected(work, device));

  const taken = [];
  while (taken.length < count) {
    taken.push(random.oneOf(Object.keys(steps)));
    try {
      const detail = await steps[taken.at(-1)]();
      if (typeof detail === "string") taken[taken.length - 1] = detail;
      await page.check((device) => expected(work, device));
    } catch (error) {
      assert.fail(`With seed ${seed}, after: ${taken.join("; ")}\n${error.stack}`);
    }
  }
}
