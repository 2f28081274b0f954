// Every flag of the command line, declared once for both the parser and the help.

import { parseArgs } from "node:util";
import { usageError } from "./failure.js";

interface Flag {
  /** What its value is called in the help. A flag without one is a switch. */
  value?: string;
  /** A flag with a letter is shown by it. */
  short?: string;
  help: string;
}

const FLAGS = {
  device: {
    value: "ID",
    help: "a device's id, or the path of a profile or of clinfo's output; FILE#2 is its second GPU",
  },
  kernel: { value: "NAME", help: "only this kernel" },
  local: { value: "X[,Y[,Z]]", help: "the work-group's size" },
  "local-arg": { value: "INDEX=BYTES", help: "the size of a __local argument; may be repeated" },
  define: { value: "NAME[=VALUE]", short: "D", help: "defines a macro, or sets a WGSL override; may be repeated" },
  include: { value: "DIR", short: "I", help: "a folder of headers; may be repeated" },
  options: { value: "STRING", help: "build options, as for clBuildProgram" },
  language: { value: "opencl|wgsl", help: "the source's language, if its name and text do not tell" },
  registers: { value: "V[,S]", help: "your counts of vector and scalar registers, in place of the estimate" },
  "sub-group-size": { value: "N", help: "one of the device's sub-group sizes" },
  "ptxas-log": { value: "FILE", help: "takes registers and memory from ptxas -v, or from clang's remarks or listing" },
  "fail-under-occupancy": { value: "SHARE", help: "exits with 1 if occupancy is below a share, such as 0.5 or 50%" },
  timeout: { value: "SECONDS", help: "gives up after this long" },
  raw: { help: "prints C names and plain values" },
  json: { help: "prints one JSON document, errors included" },
  help: { short: "h", help: "prints this text" },
} satisfies Record<string, Flag>;

export type FlagName = keyof typeof FLAGS;

/** A flag as the help shows it, and what it does. */
export function describeFlag(name: FlagName): [string, string] {
  const { value, short, help }: Flag = FLAGS[name];
  return [value ? `${short ? `-${short}` : `--${name}`} ${value}` : `--${name}`, help];
}

/** A command's words, checked against the flags that it takes. */
export class Arguments {
  readonly operands: string[] = [];
  readonly #given: [FlagName, string][] = [];

  constructor(words: string[], allowed: readonly FlagName[]) {
    const options = Object.fromEntries(
      Object.entries<Flag>(FLAGS).map(([name, { value, short }]) => {
        return [name, { type: value ? "string" : "boolean", ...(short && { short }) } as const];
      }),
    );
    // Strict parsing refuses a value that starts with a dash, as most values of --options do.
    for (const token of parseArgs({ args: words, options, strict: false, tokens: true }).tokens) {
      if (token.kind === "positional") this.operands.push(token.value);
      if (token.kind !== "option") continue;
      const name = allowed.find((name) => name === token.name);
      if (!name) throw usageError(`this command has no flag ${token.rawName}`);
      const { value }: Flag = FLAGS[name];
      const isNextFlag = !token.inlineValue && token.value?.startsWith("--");
      if (value && (token.value === undefined || isNextFlag)) throw usageError(`${token.rawName} needs ${value}`);
      if (!value && token.value !== undefined) throw usageError(`${token.rawName} takes no value`);
      this.#given.push([name, token.value ?? ""]);
    }
  }

  /** The values of any of `names`, in the order given. */
  entries(...names: FlagName[]): [FlagName, string][] {
    return this.#given.filter(([name]) => names.includes(name));
  }

  has(name: FlagName): boolean {
    return this.entries(name).length > 0;
  }

  /** The last value given. */
  text(name: FlagName): string | undefined {
    return this.entries(name).at(-1)?.[1];
  }

  /** Each value of a flag as the numbers that `pattern` captures. */
  allNumbers(name: FlagName, pattern: RegExp): number[][] {
    return this.entries(name).map(([, text]) => {
      const parts: (string | undefined)[] | undefined = pattern.exec(text.trim())?.slice(1);
      if (!parts) throw usageError(`expected ${describeFlag(name)[0]}, not "${text}"`);
      return parts.filter((part) => part !== undefined).map(Number);
    });
  }

  numbers(name: FlagName, pattern: RegExp): number[] | undefined {
    return this.allNumbers(name, pattern).at(-1);
  }
}
