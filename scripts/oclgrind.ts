// `node scripts/run.js oclgrind [--count N] [--seed N] [--only PATTERN]`
//
// Compares `check` with Oclgrind on corpus kernels in which Oclgrind finds no fault, and on mutations of them. Half of
// the kernels come from programs with barriers. The package must be built. The last line of output is a summary in JSON.

import { parseArgs } from "node:util";
import { check } from "clscope";
import { corpusKernels, guessedLaunches, shuffled } from "./lib/corpus-launch.js";
import type { CorpusKernel } from "./lib/corpus-launch.js";
import { NativeRunner, OCLGRIND } from "./lib/native/index.js";
import type { NativeLaunch } from "./lib/native/index.js";
import { ScriptError, main } from "./lib/process.js";
import { Random } from "./lib/random-kernel/random.js";
import { setUpTools } from "./lib/system.js";

const KINDS = {
  "out-of-bounds": /^(Invalid (read|write)|Index \(-?\d+\) exceeds)/m,
  misaligned: /^Invalid memory (load|store) - \w+ pointer is not aligned/m,
  "data-race": /^\S+ data race/m,
  "barrier-divergence": /^Work-group divergence detected/m,
  "async-copy": /^(Work-item finished without waiting|Invalid wait event)/m,
  uninitialized: /^(Uninitialized|Controlflow depends on uninitialized)/m,
};

const MUTATIONS: [string, RegExp, string][] = [
  ["barrier removed", /\bbarrier\s*\([^()]*\)/, ""],
  ["barrier made conditional", /^(\s*)(barrier\s*\()/, "$1if (get_local_id(0) > 0) $2"],
  ["upper bound off by one", /(\b(?:if|for|while)\b.*?[^<])<(?![<=])/, "$1<="],
  ["index off by one", /\bget_(global|local)_id\s*\(\s*0\s*\)/, "($& + 1)"],
];

/** The most lines of one kernel that get each mutation. */
const PLACES = 3;

const oclgrind = new NativeRunner(
  { ...OCLGRIND, environment: { ...OCLGRIND.environment, OCLGRIND_UNINITIALIZED: "1" } },
  20,
);

/** Oclgrind's tracking of uninitialised values can crash on an access out of bounds. */
const plainOclgrind = new NativeRunner(OCLGRIND, 20);

/** The kinds of fault that Oclgrind finds in unoptimised code, or `undefined` if it cannot run the launch. */
async function theirs(launch: NativeLaunch): Promise<string[] | undefined> {
  const unoptimised = { ...launch, options: `${launch.options} -cl-opt-disable` };
  const result = await oclgrind
    .run(unoptimised)
    .catch((error: Error) => (KINDS["out-of-bounds"].test(error.message) ? plainOclgrind.run(unoptimised) : undefined))
    .catch(() => undefined);
  if (!result || result.log.includes("FATAL ERROR")) return undefined;
  return Object.entries(KINDS).flatMap(([kind, pattern]) => (pattern.test(result.log) ? [kind] : []));
}

async function ours(launch: NativeLaunch): Promise<{ kinds: string[]; lines: number[]; first?: string }> {
  const { findings, trace } = await check(launch);
  const errors = findings.filter(({ severity }) => severity === "error");
  const lines = trace.lines.filter(({ file }) => file === "kernel.cl").map(({ line }) => line);
  return {
    kinds: [...new Set(errors.map(({ kind }) => kind))],
    lines,
    first: errors[0] && `${errors[0].line}: ${errors[0].message}`,
  };
}

function withBuffersOf(launch: NativeLaunch, bytes: number): NativeLaunch {
  const args = launch.args.map((it) =>
    "buffer" in it ? { ...it, data: it.data.slice(0, bytes / it.data.BYTES_PER_ELEMENT) } : it,
  );
  return { ...launch, args };
}

/** A launch in which Oclgrind finds nothing. Its buffers are small, so that a wrong index can leave them. */
async function correctLaunch(kernel: CorpusKernel, seed: number): Promise<NativeLaunch | undefined> {
  for (const guess of [...guessedLaunches(kernel, seed)].slice(0, 3)) {
    for (const bytes of [256, 1024, 4096, 65536]) {
      const launch = withBuffersOf(guess, bytes);
      const kinds = await theirs(launch);
      if (!kinds) return undefined;
      if (kinds.length === 0) return launch;
      if (!kinds.includes("out-of-bounds")) break;
    }
  }
  return undefined;
}

/** Applies each kind of mutation to a few of the executed lines that it matches. */
function* mutants(launch: NativeLaunch, ran: number[], random: Random): Generator<[string, NativeLaunch]> {
  const lines = launch.source.split("\n");
  const first = lines.indexOf("#line 1");
  for (const [name, pattern, replacement] of MUTATIONS) {
    const fitting = ran.filter((line) => pattern.test(lines[first + line] ?? ""));
    for (let count = 0; count < PLACES && fitting.length > 0; count++) {
      const [line = 0] = fitting.splice(random.below(fitting.length), 1);
      const mutated = lines.map((text, index) => (index === first + line ? text.replace(pattern, replacement) : text));
      yield [`${name} on line ${line}`, { ...launch, source: mutated.join("\n") }];
    }
  }
}

const { values: flags } = parseArgs({
  options: {
    count: { type: "string", default: "60" },
    seed: { type: "string", default: "1" },
    only: { type: "string", default: "" },
  },
});

await main(async () => {
  await setUpTools(["oclgrind"]);
  const [count, seed] = [Number(flags.count), Number(flags.seed)];
  const summary = {
    correct: 0,
    onlyOurs: 0,
    oclgrindFails: 0,
    mutants: 0,
    faulty: 0,
    missed: 0,
    sameFirstFault: 0,
    foundMore: 0,
  };
  const byMutation: Record<string, number> = {};
  const all = shuffled(await corpusKernels(), seed);
  const queues = [true, false].map((wanted) => all.filter(({ tags }) => tags.includes("barrier") === wanted));
  while (summary.correct < count && queues.some((queue) => queue.length > 0)) {
    const kernel = (queues[summary.correct % 2]?.shift() ?? queues.find((queue) => queue.length > 0)?.shift())!;
    const name = `${kernel.program.id}/${kernel.name}`;
    const launch = new RegExp(flags.only).test(name) && (await correctLaunch(kernel, seed));
    if (!launch) continue;
    const original = await ours(launch);
    summary.correct++;
    if (original.first) {
      summary.onlyOurs++;
      console.log(`${name}: only we report ${original.first}`);
      continue;
    }
    for (const [mutation, mutant] of mutants(launch, original.lines, new Random(seed))) {
      const expected = await theirs(mutant);
      if (!expected) {
        summary.oclgrindFails++;
        continue;
      }
      const { kinds, first } = await ours(mutant);
      // Oclgrind runs one work-item at a time, so it can lose a race that we report, and read what is not yet written.
      const isCovered = (kind: string): boolean =>
        kinds.includes(kind) || (kind === "uninitialized" && kinds.includes("data-race"));
      // What it reads out of bounds is uninitialised and differs between work-items, which leads to more reports.
      const sharesBounds = [kinds, expected].every((found) => found.includes("out-of-bounds"));
      const follows = (kind: string): boolean => sharesBounds && ["uninitialized", "data-race"].includes(kind);
      const [missed, more] = [expected.filter((it) => !isCovered(it)), kinds.filter((it) => !expected.includes(it))];
      summary.mutants++;
      const kind = mutation.replace(/ on line.*/, "");
      byMutation[kind] = (byMutation[kind] ?? 0) + 1;
      summary.faulty += Math.min(expected.length, 1);
      if (missed.length > 0) summary[missed.every(follows) ? "sameFirstFault" : "missed"]++;
      summary.foundMore += Math.min(more.length, 1);
      if (missed.length + more.length === 0) continue;
      console.log(`${name}, ${mutation}: Oclgrind [${expected.join()}], we [${kinds.join()}] ${first ?? ""}`);
    }
  }
  oclgrind.close();
  plainOclgrind.close();
  console.log(JSON.stringify({ ...summary, byMutation }));
  if (summary.missed > 0) throw new ScriptError("`check` missed faults that Oclgrind found");
});
