// The table of commands, and the step from the words of a command line to what the chosen command found.

import { Command as Parser, CommanderError, type Option } from "commander";
import type { Command, Outcome } from "./command.js";
import { checkCommand } from "./commands/check.js";
import { chosenGpuRemarks, devicesCommand, infoCommand, profileCommand } from "./commands/devices.js";
import { emitCommand } from "./commands/emit.js";
import { inspectCommand } from "./commands/inspect.js";
import { runCommand } from "./commands/launch.js";
import { lspCommand } from "./commands/lsp.js";
import { markCommand } from "./commands/mark.js";
import { predictCommand } from "./commands/predict.js";
import { launchCommand } from "./commands/suggest.js";
import { tuneCommand } from "./commands/tune.js";
import { typesCommand } from "./commands/types.js";
import { usageError } from "./failure.js";
import { FLAGS, type Flags } from "./flags.js";
import { version } from "./version.js";

const COMMANDS: Record<string, Command> = {
  inspect: inspectCommand,
  launch: launchCommand,
  run: runCommand,
  check: checkCommand,
  predict: predictCommand,
  tune: tuneCommand,
  mark: markCommand,
  emit: emitCommand,
  types: typesCommand,
  devices: devicesCommand,
  info: infoCommand,
  profile: profileCommand,
  lsp: lspCommand,
};

const EPILOGUE = `
\`clscope COMMAND --help\` lists a command's flags. A file may be - for standard input.
The exit status is 0 for success, 1 for errors in the kernel, and 2 for bad usage or unreadable input.
A CUDA program has its own status, and its arguments go after --.`;

/**
 * Commander takes any word for a value, as `--options -DN=4` needs. In `--kernel --json`, though, the value was forgotten.
 * A value that does start with two dashes is written `--kernel=--json`.
 */
function refuseFlagsAsValues(words: string[], options: readonly Option[]): void {
  for (const [index, word] of words.entries()) {
    const option = options.find(({ required, long, short }) => required && (word === long || word === short));
    if (option && words[index + 1]?.startsWith("--")) throw usageError(`option '${option.flags}' needs a value`);
  }
}

/** Those before `--`. The rest are a program's. */
export const ownWords = (words: string[]): string[] =>
  words.includes("--") ? words.slice(0, words.indexOf("--")) : words;

/** Runs the command that `words` ask for, and prints nothing. Bad usage rejects with a `usageError`. */
export async function execute(words: string[]): Promise<Outcome> {
  let printed = "";
  const collect = (text: string): void => void (printed += text);
  let outcome: Outcome = { text: () => printed };

  const parser = new Parser("clscope")
    .exitOverride()
    .configureOutput({ writeOut: collect, writeErr: collect })
    .configureHelp({ subcommandTerm: (command) => `${command.name()} ${command.usage()}`.replace(" [options]", "") })
    .enablePositionalOptions()
    .helpOption("-h, --help", "prints this text")
    .helpCommand("help [COMMAND]", "lists the commands, or a command's flags")
    .version(version(), "--version", "prints the version")
    .addHelpText("after", EPILOGUE);
  for (const [name, command] of Object.entries(COMMANDS)) {
    const subcommand = parser.command(name).summary(command.summary).description(`It ${command.summary}.`);
    if (command.operand) subcommand.argument(`<${command.operand}${command.takesMany ? "..." : ""}>`);
    if (command.others) subcommand.argument(command.others);
    for (const flag of command.flags) subcommand.addOption(FLAGS[flag]);
    subcommand.action(async () => {
      refuseFlagsAsValues(ownWords(words), subcommand.options);
      const { args } = subcommand;
      const ownCount = command.takesMany ? args.length - words.slice(ownWords(words).length + 1).length : 1;
      const [operands, programArguments] = [args.slice(0, ownCount || 1), args.slice(ownCount || 1)];
      const flags = { ...subcommand.opts<Flags>(), operands, programArguments };
      const found = await command.execute(flags, args[0] ?? "");
      outcome = { ...found, remarks: [...(await chosenGpuRemarks(flags.device)), ...(found.remarks ?? [])] };
    });
  }

  try {
    await parser.parseAsync(words, { from: "user" });
  } catch (error) {
    if (!(error instanceof CommanderError)) throw error;
    // Commander also throws once it has printed the help or the version that was asked for. After `help`, a word that is
    // no command gets the list of commands.
    if (error.exitCode === 0 || words[0] === "help") return outcome;
    if (error.code === "commander.help") throw usageError(`a command is missing\n\n${printed.trimEnd()}`);
    throw usageError(error.message.replace(/^error: /, ""));
  }
  return outcome;
}
