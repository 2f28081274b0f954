// `clscope tune`.

import { dirname } from "node:path";
import { configure, decodeSource, exportT4, suggestTuning, tune } from "clscope";
import type { Candidate, ReadFile, Source, TunableLaunch, TuneOptions, Tuning } from "clscope";
import type { Command } from "../command.js";
import { writeOutput } from "../data.js";
import { STATUS, usageError } from "../failure.js";
import { filesIn } from "../input.js";
import { toJson } from "../json.js";
import { onInput, type Input } from "../project.js";
import { count, paragraphs, section, table } from "../text.js";
import { timeoutSignal } from "../timeout.js";
import { SUGGEST_FLAGS, guessedText, isSource, launchOfSource } from "./suggest.js";

/** The size of the launch that is suggested for a source: enough to fill a large GPU, and quick to upload. */
const ELEMENTS = 2 ** 22;
const SHOWN_CANDIDATES = 10;
const SHOWN_FAILURES = 5;

const STOPS = { cancelled: "it was cancelled", budget: "its budget is spent", time: "its time is up" };

/** The launch to search, and for a source, what people are told of how it came about. */
async function prepare({ file, path, flags }: Input): Promise<{ launch: TunableLaunch | Source; about: string[] }> {
  if (!(await isSource(path, file, flags))) {
    if (flags.arg) throw usageError(`${path} is a launch, which states its own arguments; --arg is for a source`);
    return { launch: file, about: [] };
  }
  const suggested = (await launchOfSource(file, path, flags, ELEMENTS)).launch;
  const { launch, notes } = await suggestTuning(suggested, { device: flags.device });
  if (!launch) throw usageError([`${path} has nothing to vary; give a launch with \`tune\``, ...notes].join("\n"));
  const sizes = Object.entries({ global: launch.global, local: launch.local, ...launch.tune.parameters });
  const rows = sizes.map(([name, values]) => [name, [values].flat().join(", ")]);
  return { launch, about: [guessedText(suggested), section("Proposed", [table(rows), ...notes].join("\n"))] };
}

/** Ctrl-C ends the search as `--timeout` does, with what has been found. A terminal shows the progress. */
async function search(launch: TunableLaunch | Source, options: TuneOptions, seconds?: number): Promise<Tuning> {
  const controller = new AbortController();
  const cancel = (): void => controller.abort();
  const show = (text: string): void => void (process.stderr.isTTY && process.stderr.write(`\r\x1b[K${text}`));
  const onProgress = (fraction: number): void => show(`Searching: ${Math.floor(100 * fraction)}%`);
  const timeout = timeoutSignal(seconds);
  timeout?.addEventListener("abort", cancel);
  process.once("SIGINT", cancel);
  try {
    return await tune(launch, { ...options, signal: controller.signal, onProgress });
  } finally {
    timeout?.removeEventListener("abort", cancel);
    process.off("SIGINT", cancel);
    show("");
  }
}

const rounded = (ms: number): number => Number(ms.toPrecision(3));

function tuningText({ device, candidates, baseline, stopped, allowed, orderedBy }: Tuning): string {
  const names = Object.keys(baseline);
  const varied = names.filter((name) => candidates.some(({ parameters }) => parameters[name] !== baseline[name]));
  const columns = varied.length ? varied : names;
  const isBaseline = ({ parameters }: Candidate): boolean => names.every((name) => parameters[name] === baseline[name]);
  const row = (candidate: Candidate): string[] => {
    const { parameters, ms, bound = "" } = candidate;
    const estimate = ms?.range ? [ms.range.map(rounded).join(" to "), bound] : [];
    const values = columns.map((name) => String(parameters[name]));
    return [...values, String(rounded(ms?.value ?? NaN)), ...estimate, isBaseline(candidate) ? "baseline" : ""];
  };
  const failure = ({ parameters, error }: Candidate): string =>
    `${columns.map((name) => `${name}=${parameters[name]}`).join(" ")}: ${error?.message}`;
  const [timed, failed] = [candidates.filter(({ ms }) => ms), candidates.filter(({ error }) => error)];
  const shown = timed.filter((candidate, index) => index < SHOWN_CANDIDATES || isBaseline(candidate));
  const tried = `${count(candidates.length, "candidate")}${stopped && allowed ? ` of ${allowed}` : ""}`;
  return paragraphs(
    `${orderedBy ? "Measured" : "Predicted"} ${tried} on ${device.id} (${device.name})`,
    stopped && `The search is incomplete, since ${STOPS[stopped]}.`,
    shown.length > 0 && table([[...columns, "ms", ...(orderedBy ? [] : ["range", "bound"]), ""], ...shown.map(row)]),
    section(`${failed.length} failed`, failed.slice(0, SHOWN_FAILURES).map(failure).join("\n")),
    !orderedBy && timed.length > 0 && "These times are estimates, and no candidate's output was checked.",
  );
}

export const tuneCommand: Command = {
  summary: "searches the parameters of a launch, a T1 file or a source for the fastest candidate",
  operand: "FILE",
  flags: ["device", ...SUGGEST_FLAGS, "budget", "seed", "timeout", "t4", "best", "json"],
  execute: onInput(async (input) => {
    const { path, flags } = input;
    const { device, budget, seed } = flags;
    const { launch, about } = await prepare(input);
    const readFile = filesIn(dirname(path));
    const data = await search(launch, { device, budget, seed, readFile }, flags.timeout);
    const best = data.candidates.find(({ ms }) => ms);
    // A long search is printed even if a file cannot be written.
    const remarks: string[] = [];
    const write = (target: string, text: string): Promise<unknown> =>
      writeOutput(target, text).catch((error: Error) => remarks.push(`clscope: ${error.message}`));
    if (flags.t4) await write(flags.t4, exportT4(data));
    if (flags.best && best) await write(flags.best, `${toJson(await standalone(launch, best, readFile))}\n`);
    const status = remarks.length ? STATUS.badUsage : best ? STATUS.success : STATUS.faultyKernel;
    return { data, text: () => paragraphs(...about, tuningText(data)), remarks, status };
  }),
};

/** A candidate's plain launch with its source in it, since it may be saved in another folder. */
async function standalone(
  launch: TunableLaunch | Source,
  { parameters }: Candidate,
  readFile: ReadFile,
): Promise<object> {
  const { file, ...plain } = await configure(launch, parameters, { readFile });
  return file === undefined ? plain : { ...plain, fileName: file, source: await decodeSource(readFile(file) ?? "") };
}
