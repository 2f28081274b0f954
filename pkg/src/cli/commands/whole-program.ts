// `clscope run` and `clscope check` on a CUDA file that has a `main`.

import { mkdir, writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import { decodeSource, inspect, runProgram, type ProgramResult } from "clscope";
import { forwardSlashes } from "clscope/config";
import type { Outcome } from "../command.js";
import { STATUS, usageError } from "../failure.js";
import { sourceOptions, type Assignment, type Flags } from "../flags.js";
import { STDIN, readInput, systemReason } from "../input.js";
import { findingsText } from "../result-text.js";
import { rendered } from "../text.js";
import { withTimeout } from "../timeout.js";

/** Whether the file is run whole. A flag that describes one launch asks for that kernel alone. */
export async function isProgram(file: Uint8Array, path: string, flags: Flags): Promise<boolean> {
  const { kernel, global, local, localArg, arg } = flags;
  if ([kernel, global, local, localArg, arg].some((value) => value !== undefined) || /\.jsonc?$/i.test(path))
    return false;
  if (!/\bmain\b/.test(await decodeSource(file).catch(() => ""))) return false;
  return (await inspect(file, { ...sourceOptions(flags, path), device: "simulator" })).hasMain === true;
}

/** Saves the files that `--save` names, and says which others the program wrote. */
async function saveFiles(files: ProgramResult["files"], saves: Assignment[]): Promise<string[]> {
  const remarks = [];
  for (const [name, path] of saves) {
    if (!Object.hasOwn(files, name)) {
      remarks.push(`clscope: ${path} is not saved, since the program wrote no file ${name}`);
      continue;
    }
    try {
      await mkdir(dirname(path), { recursive: true });
      await writeFile(path, files[name]!);
    } catch (error) {
      throw usageError(`cannot write ${path}: ${systemReason(error)}`);
    }
  }
  const unsaved = Object.keys(files).filter((name) => !saves.some(([saved]) => saved === name));
  return [
    ...remarks,
    ...unsaved.map((name) => `clscope: the program wrote ${name}; to keep it, give --save ${name}=FILE`),
  ];
}

/** A program that is one of many gets no standard input. */
export async function runWhole(
  file: Uint8Array,
  path: string,
  flags: Flags,
  check: boolean,
  isAlone = true,
): Promise<Outcome> {
  const { device, json, programArguments: args, save = [] } = flags;
  const { fileName, options, readFile } = sourceOptions(flags, path);
  const given = await Promise.all(
    (flags.file ?? []).map(async (path) => [forwardSlashes(path), await readInput(path)] as const),
  );
  const data = await withTimeout(flags.timeout, "program", (signal) =>
    runProgram(file, {
      ...{ device, check, args, fileName, options, readFile, signal },
      files: Object.fromEntries(given),
      stdin: isAlone && path !== STDIN ? process.stdin : undefined,
      onOutput: json ? undefined : (_, stream, bytes) => process[stream].write(bytes),
    }),
  );
  const { findings, exitCode, diagnostics, files } = data;
  const hasErrors = findings.some(({ severity }) => severity === "error");
  // Standard output is the program's alone, so that it can be piped or compared.
  const report = check && !json ? [findingsText(findings, data.device.id)] : [];
  return {
    data,
    text: () => "",
    remarks: [...rendered(diagnostics), ...(await saveFiles(files, save)), ...report],
    status: hasErrors ? STATUS.faultyKernel : exitCode,
  };
}
