// Running other programs. Progress goes to standard error, since `npm pack --json` owns standard output.

import { spawn, spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { root } from "./paths.js";

/** A failure whose message says all that the user needs, so that no stack is printed. */
export class ScriptError extends Error {}

/** Runs a script's body, and turns a `ScriptError` into its message and exit status 1. */
export async function main(body: () => Promise<void> | void): Promise<void> {
  try {
    await body();
  } catch (error) {
    if (!(error instanceof ScriptError)) throw error;
    console.error(`error: ${error.message}`);
    process.exit(1);
  }
}

/** Announces `work` and reports how long it took. */
export async function step<T>(title: string, work: () => T | Promise<T>): Promise<T> {
  const start = performance.now();
  console.error(`> ${title}`);
  const result = await work();
  console.error(`  ${title}: ${((performance.now() - start) / 1000).toFixed(1)} s`);
  return result;
}

/** Runs a program in the project's root and tells whether it succeeded. */
export function attempt(program: string, args: readonly string[], stdout: 1 | 2 = 2): Promise<boolean> {
  return new Promise((resolve) => {
    spawn(program, args, { cwd: root, stdio: ["ignore", stdout, 2] })
      .on("error", () => resolve(false))
      .on("exit", (status) => resolve(status === 0));
  });
}

export async function execute(program: string, args: readonly string[], stdout: 1 | 2 = 2): Promise<void> {
  if (!(await attempt(program, args, stdout))) throw new ScriptError(`failed: ${program} ${args.join(" ")}`);
}

/** Runs a Node program of `node_modules` without a shell, which Windows would need for `node_modules/.bin`. */
export function executeNode(path: string, args: readonly string[]): Promise<void> {
  return execute(process.execPath, [join(root, "node_modules", path), ...args]);
}

/** What a program prints, or `undefined` if it is missing or fails. */
export function output(program: string, args: readonly string[]): string | undefined {
  const { status, stdout } = spawnSync(program, args, { cwd: root, encoding: "utf8", maxBuffer: Infinity });
  return status === 0 ? stdout.trim() : undefined;
}

export function executableName(name: string): string {
  return process.platform === "win32" ? `${name}.exe` : name;
}

/** The path of the first of `names` that is on `PATH`. */
export function which(...names: string[]): string | undefined {
  const folders = (process.env.PATH ?? "").split(delimiter);
  return names.flatMap((name) => folders.map((folder) => join(folder, executableName(name)))).find(existsSync);
}
