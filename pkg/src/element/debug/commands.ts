// The debugger's commands, with their keys: those of Visual Studio Code, and Chrome's for keyboards with no F-keys.

import type { Debugging, Move } from "./debugging.js";

export type CommandName = Move | "end";

interface Command {
  name: string;
  /** On its button. One with none shows only its icon. */
  short?: string;
  /** Ctrl stands for Cmd too. The first is the one that is shown. */
  keys: string[];
}

export const COMMANDS: Record<CommandName, Command> = {
  continue: { name: "Continue", keys: ["F5", "Ctrl+Backslash"] },
  back: { name: "Step back", short: "Back", keys: ["F7"] },
  stepOver: { name: "Step over", short: "Over", keys: ["F10", "Ctrl+Quote"] },
  step: { name: "Step into", short: "Into", keys: ["F11", "Ctrl+Semicolon"] },
  stepOut: { name: "Step out", short: "Out", keys: ["Shift+F11", "Ctrl+Shift+Semicolon"] },
  toBarrier: { name: "Run to the next barrier", short: "Barrier", keys: ["Ctrl+F11"] },
  reverseContinue: { name: "Run back to the previous breakpoint", keys: ["Shift+F7"] },
  restart: { name: "Restart", keys: ["Ctrl+Shift+F5"] },
  end: { name: "Stop debugging", keys: ["Shift+F5"] },
};

export function commandFor({ ctrlKey, metaKey, shiftKey, altKey, code }: KeyboardEvent): CommandName | undefined {
  const key = `${altKey ? "Alt+" : ""}${ctrlKey || metaKey ? "Ctrl+" : ""}${shiftKey ? "Shift+" : ""}${code}`;
  return (Object.keys(COMMANDS) as CommandName[]).find((name) => COMMANDS[name].keys.includes(key));
}

export function isPossible({ stop, job }: Debugging, name: CommandName): boolean {
  if (name === "end") return Boolean(stop ?? job);
  if (job?.isSlow) return false;
  if (!stop) return !job && ["continue", "step", "stepOver"].includes(name);
  const { canGoBack, position, reason } = stop.state;
  if (name === "back" || name === "reverseContinue") return canGoBack;
  return name === "restart" || (position !== null && reason !== "fault");
}

/** Before the start, a step starts at the first statement, and Continue runs to the first breakpoint. */
export function runCommand(debugging: Debugging, name: CommandName): void {
  if (!isPossible(debugging, name)) return;
  if (name === "end") debugging.end();
  else void (debugging.stop ? debugging.move(name) : debugging.start({}, name !== "continue"));
}
