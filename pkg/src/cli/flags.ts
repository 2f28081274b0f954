// Every flag of the command line: its help, and how its text becomes a value. Commander does the parsing.
//
// To add a flag, give it a field in `Flags` and an entry in `FLAGS`, and name it in the commands that take it.

import { InvalidArgumentError, Option } from "commander";
import type { Breakpoint, InspectOptions } from "clscope";
import { forwardSlashes } from "clscope/config";
import { STDIN, filesIn } from "./input.js";

export type Assignment = [name: string, text: string];

/** The values of the flags that were given. Commander names each field after its flag. */
export interface Flags extends Pick<InspectOptions, "kernel" | "local" | "language" | "registers" | "subGroupSize"> {
  device?: string;
  global?: number[];
  /** Bytes by argument index. */
  localArg?: Record<number, number>;
  /** `-D`, `-I`, `--instantiate`, `--shared` and `--options` as one string of build options. */
  options?: string;
  /** What `--arg` and `--save` give for each name, in order. */
  arg?: Assignment[];
  save?: Assignment[];
  /** The files that a program may open. */
  file?: string[];
  /** The words after the file, which is no flag. */
  programArguments?: string[];
  /** Each file of a command that takes many. */
  operands?: string[];
  /** The path to write a log in SARIF to. */
  sarif?: string;
  /** Log points, their condition, and the one work-item that prints. */
  log?: Breakpoint[];
  logIf?: string;
  workItem?: number[];
  ptxasLog?: string;
  /** From 0 to 1. */
  failUnderOccupancy?: number;
  /** In seconds. */
  timeout?: number;
  budget?: number;
  seed?: number;
  /** The paths to write a search's results, and its best launch, to. */
  t4?: string;
  best?: string;
  csv?: boolean;
  raw?: boolean;
  json?: boolean;
}

/** A flag that takes a value. `parse` also gets the flag's previous value, if it is repeated. */
const flag = <T>(usage: string, help: string, parse: (text: string, previous: T | undefined) => T): Option =>
  new Option(usage, help).argParser<T | undefined>(parse);

const SIZES = /^(\d+)(?:[,x] *(\d+))?(?:[,x] *(\d+))?$/;

const asText = (text: string): string => text;

/** The numbers that `pattern` captures in `text`. The error for other text shows `example`. */
function numbers(text: string, pattern: RegExp, example: string): [number, ...number[]] {
  const captures: (string | undefined)[] | undefined = pattern.exec(text.trim())?.slice(1);
  if (!captures) throw new InvalidArgumentError(`Expected a value such as ${example}.`);
  return captures.filter((capture) => capture !== undefined).map(Number) as [number, ...number[]];
}

/** A number above 1 can only be a percentage. */
function parseShare(text: string): number {
  const [number] = numbers(text, /^(\d+\.?\d*|\.\d+)%?$/, "0.5 or 50%");
  if (number > 100) throw new InvalidArgumentError("It cannot be above 100%.");
  return number > 1 || text.includes("%") ? number / 100 : number;
}

function parseRegisters(text: string): Flags["registers"] {
  const [vector, scalar] = numbers(text, /^(\d+)(?:,(\d+))?$/, "64 or 64,20");
  return { vector, scalar };
}

function addLocalArgument(text: string, previous: Flags["localArg"]): Record<number, number> {
  const [index, bytes = 0] = numbers(text, /^(\d+)=(\d+)$/, "2=1024");
  return { ...previous, [index]: bytes };
}

function addAssignment(text: string, previous: Assignment[] = []): Assignment[] {
  const [, name, value] = /^([^=]+)=(.+)$/s.exec(text) ?? [];
  if (!name || !value) throw new InvalidArgumentError("Expected a name and a value, such as in=photo.png.");
  return [...previous, [name, value]];
}

function addLogPoint(text: string, previous: Breakpoint[] = []): Breakpoint[] {
  const [, file, line, log] = /^(?:(.+?):)??(\d+):(.+)$/s.exec(text) ?? [];
  if (!log)
    throw new InvalidArgumentError("Expected a line and what to print, such as '12:sum is {sum}' or util.h:3:x,y.");
  return [...previous, { file, line: Number(line), log }];
}

/** A flag that adds to `Flags.options`. One field keeps the order of such flags, which matters to `-D` and `-U`. */
function buildFlag(usage: string, help: string, toBuildOptions: (text: string) => string): Option {
  const option = flag<string>(usage, help, (text, previous = "") => `${previous} ${toBuildOptions(text)}`.trimStart());
  return Object.assign(option, { attributeName: () => "options" });
}

/** The shell has already split these words, so the string of build options must not be split there again. */
const escaped = (word: string): string => word.replace(/["' ]/g, "\\$&");

export const FLAGS = {
  device: flag(
    "--device <ID>",
    "a device's id, or the path of a profile or of clinfo's output; FILE#2 is its second GPU",
    asText,
  ),
  kernel: flag("--kernel <NAME>", "only this kernel", asText),
  global: flag("--global <X[,Y[,Z]]>", "the number of work-items", (text) => numbers(text, SIZES, "1024 or 640,480")),
  local: flag("--local <X[,Y[,Z]]>", "the work-group's size", (text) => numbers(text, SIZES, "256 or 16,16")),
  localArg: flag("--local-arg <INDEX=BYTES>", "the size of a __local argument; may be repeated", addLocalArgument),
  arg: flag(
    "--arg <NAME=VALUE>",
    "an argument: numbers, JSON, or a file such as prices.csv#COLUMN, x.npy or photo.png; may be repeated",
    addAssignment,
  ),
  save: flag(
    "--save <NAME=FILE>",
    "saves a buffer or image as .csv, .npy, .png or .bin, or a file that a program wrote; may be repeated",
    addAssignment,
  ),
  file: flag<string[]>("--file <PATH>", "a file that the program may open; may be repeated", (path, previous = []) => [
    ...previous,
    path,
  ]),
  log: flag(
    "--log <[FILE:]LINE:TEXT>",
    "prints expressions before a line, on the simulator, as in '12:i,sum' or '12:sum is {sum}'; may be repeated",
    addLogPoint,
  ),
  logIf: flag("--log-if <CONDITION>", "logs only where this expression is true", asText),
  workItem: flag("--work-item <X[,Y[,Z]]>", "logs only for this work-item", (text) => numbers(text, SIZES, "5 or 3,2")),
  define: buildFlag(
    "-D, --define <NAME[=VALUE]>",
    "defines a macro, or sets a WGSL override; may be repeated",
    (definition) => `-D ${escaped(definition)}`,
  ),
  include: buildFlag(
    "-I, --include <DIR>",
    "a folder of headers; may be repeated",
    (folder) => `-I ${escaped(forwardSlashes(folder))}`,
  ),
  instantiate: buildFlag(
    "--instantiate <NAME>",
    "an instance of a CUDA template kernel, such as 'reduce<float, 256>'; may be repeated",
    (instance) => `-instantiate=${escaped(instance)}`,
  ),
  shared: buildFlag(
    "--shared <BYTES>",
    "the size of CUDA's extern __shared__",
    (text) => `-shared=${numbers(text, /^(\d+)$/, "1024")[0]}`,
  ),
  options: buildFlag("--options <STRING>", "build options, as for clBuildProgram", asText),
  language: new Option("--language <NAME>", "the source's language, if its name and text do not tell").choices([
    "opencl",
    "wgsl",
    "cuda",
  ]),
  registers: flag(
    "--registers <V[,S]>",
    "your counts of vector and scalar registers, in place of the estimate",
    parseRegisters,
  ),
  subGroupSize: flag(
    "--sub-group-size <N>",
    "one of the device's sub-group sizes",
    (text) => numbers(text, /^(\d+)$/, "32")[0],
  ),
  ptxasLog: flag(
    "--ptxas-log <FILE>",
    "takes registers and memory from ptxas -v, or from clang's remarks or listing",
    asText,
  ),
  failUnderOccupancy: flag(
    "--fail-under-occupancy <SHARE>",
    "exits with 1 if occupancy is below a share, such as 0.5 or 50%",
    parseShare,
  ),
  timeout: flag("--timeout <SECONDS>", "gives up after this long", (text) => numbers(text, /^(\d+\.?\d*)$/, "10")[0]),
  budget: flag("--budget <N>", "tries at most this many candidates", (text) => numbers(text, /^(\d+)$/, "500")[0]),
  seed: flag("--seed <N>", "chooses the part of a large space to try", (text) => numbers(text, /^(\d+)$/, "1")[0]),
  t4: flag("--t4 <FILE>", "saves the results in the T4 format", asText),
  best: flag("--best <FILE>", "saves the fastest candidate as a plain launch", asText),
  csv: new Option("--csv", "prints a table for a spreadsheet").conflicts("json"),
  sarif: flag("--sarif <FILE>", "writes what is found as SARIF, for code scanning; - is standard output", asText),
  raw: new Option("--raw", "prints C names and plain values").conflicts("json"),
  json: new Option("--json", "prints one JSON document, errors included"),
  stdio: new Option("--stdio", "changes nothing; editors pass it"),
  clientProcessId: flag("--clientProcessId <ID>", "ends when this process does", asText),
};

export type FlagName = keyof typeof FLAGS;

/** The flags that say how to build a source. `sourceOptions` reads them. */
export const SOURCE_FLAGS: FlagName[] = [
  "kernel",
  "local",
  "localArg",
  "define",
  "include",
  "instantiate",
  "shared",
  "options",
  "language",
];

/** The options that `SOURCE_FLAGS` give for the source at `path`. */
export function sourceOptions({ options, language, kernel, local, localArg }: Flags, path: string): InspectOptions {
  const fileName = path === STDIN ? "<stdin>" : forwardSlashes(path);
  return { fileName, readFile: filesIn("."), options, language, kernel, local, localArgs: localArg };
}
