// What `<data value="…">` may say in a lesson. The first word names a row of ACTIONS or FIGURES, and the rest are its
// arguments. An action does what the text tells the reader to do. A figure gives what the embed then shows, or `true`
// if it bears out a claim in words.

import assert from "node:assert/strict";
import * as clscope from "clscope";
import { tsImport } from "tsx/esm/api";
import { read } from "./lessons.mjs";

const fromElement = (path) => tsImport(`../../../pkg/src/element/${path}.ts`, import.meta.url);
const [{ picturedAccess }, { BOUNDS }] = await Promise.all(["run/pictured", "time/words"].map(fromElement));

const product = (sizes) => sizes.reduce((a, b) => a * b);
const constant = (name) => new RegExp(`((?:#define|const) ${name} (?:= )?)(\\d+)`);

function edit({ session }, pattern, replacement) {
  assert.match(session.setup.source, pattern);
  session.update({ source: session.setup.source.replace(pattern, replacement) });
}

export const ACTIONS = {
  set: (reader, text, name) => edit(reader, constant(name), (_, start) => start + text),
  local(reader, text) {
    if (reader.language === "wgsl") return edit(reader, /@workgroup_size\(.*?\)/, `@workgroup_size(${text})`);
    reader.sees("controls");
    reader.session.update({ local: text.split(",").map(Number) });
  },
  async device(reader, text, id) {
    reader.sees("controls");
    assert.ok((await clscope.describeDevice(id)).name.includes(text), `${id} is not called ${text}`);
    reader.session.chooseDevice(id);
  },
  /** Names the element that later figures of a buffer are about. */
  element: (reader, text) => void (reader.element = Number(text)),
};

/** One reader of one section. Each method does what a button of one of the embed's views does. */
export class Reader {
  constructor(embed, session, language) {
    Object.assign(this, { embed, session, language });
  }

  sees(...views) {
    assert.ok(
      this.embed.views.split(" ").some((view) => views.includes(view)),
      `the embed shows none of ${views}`,
    );
  }

  report(...views) {
    if (views.length) this.sees(...views);
    assert.ok(!this.session.stale, "the kernel does not compile");
    return this.session.current.kernel;
  }

  async press(action) {
    const { execution } = this.session;
    await execution[action]();
    assert.equal(execution.failure, undefined);
    return (action === "run" ? execution.ran : execution.checked).result;
  }

  run() {
    this.sees("run");
    return this.press("run");
  }

  check(...views) {
    this.sees(...(views.length ? views : ["check", "accesses", "steps"]));
    return this.press("check");
  }

  /** The access that the embed pictures, which must be the one that the text is about. */
  async pictured(kind, name) {
    const access = picturedAccess((await this.check("accesses")).trace.accesses, this.embed.access);
    assert.deepEqual([access.kind, access.name], [kind, name]);
    return access.worst;
  }

  async predict() {
    this.sees("speed", "time");
    const prediction = await clscope.predict(await this.session.launch(), { device: this.session.device });
    this.firstMs ??= prediction.ms.value;
    return prediction;
  }

  async search() {
    this.sees("tune");
    const { source, fileName, device } = this.session.setup;
    const launch = { ...JSON.parse(read(this.embed.launch)), file: undefined, source, fileName };
    return (this.candidates ??= (await clscope.tune(launch, { device })).candidates);
  }

  /** Gives what `look` sees in the debugger, at the embed's breakpoint. */
  async debug(look) {
    this.sees("debug");
    const [, text] = /^'(.*)'$/.exec(this.embed.breakpoints);
    const line = this.session.setup.source.split("\n").findIndex((line) => line.includes(text)) + 1;
    const workItem = [Number(this.embed["work-item"] ?? 0)];
    const debugging = await clscope.debug(await this.session.launch(), { device: this.session.device, workItem });
    await debugging.runTo(line);
    const seen = look(debugging);
    debugging.dispose();
    return seen;
  }
}

export const FIGURES = {
  // The source and the launch
  const: ({ session }, name) => Number(constant(name).exec(session.setup.source)[2]),
  bar: ({ session }, name) => Number(new RegExp(`if \\(${name} < (\\d+)\\)`).exec(session.setup.source)[1]),
  global: ({ session }) => session.setup.global.join(),
  localSize: ({ session }) => (session.setup.local ?? session.range.local).join(),
  groups: ({ session: { range } }) => product(range.global) / product(range.local),
  arg: ({ session }, name) => session.setup.args[name],
  length: ({ session }, name) => session.setup.args[name].length,
  follows: ({ embed }) => Number(embed["work-item"]),
  given: ({ session, embed }, name) => session.setup.args[name][embed["work-item"]],

  // The report
  refused: ({ session }) => session.report.diagnostics.some(({ severity }) => severity === "error"),
  unlaunchable: (reader) => reader.report("summary").launch.error !== null,
  lanes: (reader) => reader.report().subGroups.size.value,
  subGroups: (reader) => reader.report().subGroups.count.value,
  rows: (reader) => reader.report("subgroups").subGroups.size.value / reader.session.range.local[0],
  idle: (reader) => reader.report("subgroups").subGroups.idleLanes,
  localBytes: (reader) => reader.report("memory", "summary").localMemory.total,
  localLimit: (reader) => reader.report("memory").localMemory.limit,
  registers: (reader) => reader.report("summary").registers.vector.value,
  waves: (reader) => reader.report("occupancy").occupancy.wavesPerSimd,
  occupancy: (reader) => Math.round(100 * reader.report("occupancy").occupancy.fraction) / 100,

  // Run, and an exercise's mark
  result: async (reader, name, index = reader.element) => (await reader.press("run")).args[name].data[index],
  right: async (reader) => (await reader.run()).marks.every(({ element }) => !element),
  budget: ({ session }, limit) => session.setup.expect.budget[limit],
  async spent(reader, limit) {
    const [{ costs, ms }] = (await reader.run()).marks;
    return { ...costs, ms }[limit];
  },

  // Check
  finding: async (reader, kind) => (await reader.check()).findings.some((finding) => finding.kind === kind),
  culprit: async (reader) => (await reader.check()).findings[0].workItem[0],
  banks: async (reader) => (await reader.check("accesses")).trace.banks,
  transactionBytes: async (reader) => (await reader.check("accesses")).trace.transactionBytes,
  cost: async (reader, ...access) => (await reader.pictured(...access)).cost,
  ideal: async (reader, ...access) => (await reader.pictured(...access)).idealCost,
  ways: async (reader, ...access) => (await reader.pictured(...access)).ways,
  /** How often the last barrier is reached. */
  async rounds(reader) {
    const lines = (await reader.check("steps")).trace.snapshots.flatMap(({ barrier }) => barrier?.line ?? []);
    return lines.filter((line) => line === lines.at(-1)).length;
  },

  // The debugger
  variable: (reader, name) => reader.debug((debugging) => debugging.variables()[name]),
  active: (reader) => reader.debug((it) => it.lanes().lanes.filter(({ status }) => status === "active").length),

  // Time
  ms: async (reader) => (await reader.predict()).ms.value,
  /** Against the first time that the section states. */
  faster: async (reader) => reader.firstMs / (await reader.predict()).ms.value,
  bound: async (reader) => BOUNDS[(await reader.predict()).bound].name,
  candidates: async (reader) => (await reader.search()).length,
  best: async (reader) => (await reader.search())[0].ms.value,
  slowest: async (reader, name) => (await reader.search()).at(-1).parameters[name],
  spread: async (reader) => (await reader.search()).at(-1).ms.value / (await reader.search())[0].ms.value,
};
