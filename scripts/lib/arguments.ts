// The command line that the scripts share: `[--quick] [NAME]...`.

import { ScriptError } from "./process.js";

/** `chosen` keeps the order of `names`, and is all of them if the command line has none. */
export function parseChoice<Name extends string>(names: readonly Name[]): { quick: boolean; chosen: Name[] } {
  const words = process.argv.slice(2);
  const given = words.filter((word) => word !== "--quick");
  const unknown = given.find((word) => !names.some((name) => name === word));
  if (unknown) throw new ScriptError(`unknown argument ${unknown}; expected any of: --quick ${names.join(" ")}`);
  return { quick: words.includes("--quick"), chosen: names.filter((name) => !given.length || given.includes(name)) };
}
