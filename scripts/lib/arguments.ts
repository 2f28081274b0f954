// The command line that the scripts share: `[--quick] [NAME]...`.

import { Argument, Command } from "commander";

/** `chosen` keeps the order of `names`, and is all of them if the command line has none. Bad usage ends the process. */
export function parseChoice<Name extends string>(names: readonly Name[]): { quick: boolean; chosen: Name[] } {
  const command = new Command().option("--quick", "builds without optimising, in less time").showHelpAfterError();
  if (names.length) command.addArgument(new Argument("[NAME...]", "only these").choices(names));
  const given = command.parse().args;
  return {
    quick: command.opts<{ quick?: true }>().quick ?? false,
    chosen: names.filter((name) => !given.length || given.includes(name)),
  };
}
