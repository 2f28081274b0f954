// The compiler's report on each program, kept until a file that it read changes.

import { inspect, type Diagnostic, type ReadFile, type Report } from "clscope";
import type { Program, Programs } from "./programs.js";

export interface Outcome {
  /** Absent if the device or the options are wrong. */
  report?: Report;
  /** In the source, its headers and its project file. */
  diagnostics: Diagnostic[];
}

interface Kept {
  settings: string;
  /** Each path that was tried, whether or not a file was there. */
  paths: Set<string>;
  outcome: Promise<Outcome>;
}

/** A library of functions is no mistake in an editor. */
export const isAboutKernels = ({ message }: Diagnostic): boolean => message.startsWith("no kernel found");

const keyOf = ({ file, line, column, message }: Diagnostic): string => `${file}:${line}:${column} ${message}`;

function atStart(file: string, message: string): Diagnostic {
  const place = { file, line: 1, column: 1, endLine: 1, endColumn: 1 };
  return { ...place, severity: "error", message, notes: [], macros: [], rendered: message };
}

export class Reports {
  /** By main file. */
  readonly #kept = new Map<string, Kept>();

  constructor(readonly programs: Programs) {}

  /** Drops the reports that read `path`, or all of them. Gives their main files. */
  forget(path?: string): string[] {
    const stale = [...this.#kept]
      .filter(([, { paths }]) => path === undefined || paths.has(path))
      .map(([main]) => main);
    return stale.filter((main) => this.#kept.delete(main));
  }

  of(program: Program): Promise<Outcome> {
    const { fileName, device, language, options, project } = program;
    const settings = JSON.stringify([device, language, options]);
    let kept = this.#kept.get(fileName);
    if (kept?.settings !== settings) {
      const paths = new Set([fileName, device, ...project.searched.map((path) => path.replaceAll("\\", "/"))]);
      kept = { settings, paths, outcome: this.#compile(program, paths) };
      this.#kept.set(fileName, kept);
    }
    return kept.outcome;
  }

  async #compile(program: Program, paths: Set<string>): Promise<Outcome> {
    const { fileName, device, language, options, project } = program;
    const { read } = this.programs.files;
    const readFile: ReadFile = Object.assign((path: string) => (paths.add(path), read(path)), { list: read.list });
    try {
      const report = await inspect(read(fileName) ?? "", { fileName, device, language, options, readFile });
      const found = report.diagnostics
        .filter((it) => !isAboutKernels(it))
        .map((it) => project.blame({ diagnostics: [it] }) ?? it);
      // A report leaves out the device functions that no kernel calls yet.
      const uncalled =
        report.language === "cuda" ? (await this.programs.ask(program, { ask: "overview" })).diagnostics : [];
      const byKey = new Map([...uncalled, ...project.diagnostics, ...found].map((it) => [keyOf(it), it]));
      return { report, diagnostics: [...byKey.values()] };
    } catch (error) {
      return {
        diagnostics: [...project.diagnostics, project.blame(error) ?? atStart(fileName, (error as Error).message)],
      };
    }
  }
}
