// Publishes the diagnostics of the programs that the open files belong to, and offers their fixes.

import { posix } from "node:path";
import type { Diagnostic, Edit, Fix, Position } from "clscope";
import { PROJECT_FILE, checkProjectFile } from "clscope/config";
import * as lsp from "vscode-languageserver";
import type { Files } from "./files.js";
import type { Reports } from "./reports.js";

/** The pause after a keystroke before compiling: as long as the last compile took, within these bounds. */
const [LEAST_PAUSE_MS, MOST_PAUSE_MS] = [5, 500];

const SEVERITIES = {
  error: lsp.DiagnosticSeverity.Error,
  warning: lsp.DiagnosticSeverity.Warning,
  note: lsp.DiagnosticSeverity.Information,
};

/** The build options, for one, are in no file. */
const isInFile = (place?: Position): place is Position => place !== undefined && !place.file.startsWith("<");

export function workspaceEdit(files: Files, edits: Edit[]): lsp.WorkspaceEdit {
  const changes: Record<string, lsp.TextEdit[]> = {};
  for (const { place, text } of edits)
    (changes[files.uriOf(place.file)] ??= []).push({ range: files.toRange(place), newText: text });
  return { changes };
}

function converted(files: Files, diagnostic: Diagnostic): lsp.Diagnostic {
  const { severity, message, hint, macros, notes } = diagnostic;
  const unplaced = notes.filter(({ place }) => !isInFile(place)).map(({ message }) => message);
  const relatedInformation = [...macros, ...notes].flatMap(({ place, message }) =>
    isInFile(place) ? { location: { uri: files.uriOf(place.file), range: files.toRange(place) }, message } : [],
  );
  const text = [message, ...unplaced, hint].filter(Boolean).join("\n");
  return {
    range: files.toRange(diagnostic),
    severity: SEVERITIES[severity],
    source: "clscope",
    message: text,
    relatedInformation,
  };
}

/** `diagnostics`, each in a file. A header's first error is also shown in `main`, where it would go unnoticed. */
function placed(diagnostics: Diagnostic[], main: string): Diagnostic[] {
  const [all, reported] = [[] as Diagnostic[], new Set([main])];
  for (const diagnostic of diagnostics) {
    const { file, line, severity, message, notes } = diagnostic;
    all.push(
      file.startsWith("<") ? { ...diagnostic, file: main, line: 1, column: 1, endLine: 1, endColumn: 1 } : diagnostic,
    );
    const include = notes.findLast(
      ({ place, message }) => place?.file === main && message === "included from here",
    )?.place;
    if (!include || severity !== "error" || reported.has(file)) continue;
    reported.add(file);
    const summary = `${posix.basename(file)}:${line}: ${message}`;
    all.push({
      ...include,
      severity,
      message: summary,
      notes: [{ place: diagnostic, message }],
      macros: [],
      rendered: summary,
    });
  }
  return all;
}

/** The fix that a hint suggests for a misspelt name. */
function respelling(files: Files, diagnostic: Diagnostic): Fix | undefined {
  const [, text] = /^did you mean '(\w+)'\?$/.exec(diagnostic.hint ?? "") ?? [];
  const isOnName = /^\w+$/.test(files.open.get(diagnostic.file)?.getText(files.toRange(diagnostic)) ?? "");
  const isSpelt = isOnName && !diagnostic.macros.length;
  return text && isSpelt ? { title: `Write ${text}`, edits: [{ place: diagnostic, text }] } : undefined;
}

export class Diagnostics {
  #timer?: NodeJS.Timeout;
  #pause = LEAST_PAUSE_MS;
  /** Counts the changes, so that a result for an older text is dropped. */
  #generation = 0;
  /** By URI, what was sent last. */
  #published = new Map<string, string>();

  constructor(
    readonly connection: lsp.Connection,
    readonly files: Files,
    readonly reports: Reports,
  ) {}

  schedule(): void {
    this.#generation++;
    clearTimeout(this.#timer);
    this.#timer = setTimeout(
      () => void this.#publish().catch((error) => this.connection.console.error(String(error))),
      this.#pause,
    );
  }

  /** Those of the program that an open file belongs to. */
  async #around(path: string): Promise<Diagnostic[]> {
    if (posix.basename(path) === PROJECT_FILE) return checkProjectFile(path, this.files.read(path) ?? "");
    const program = await this.reports.programs.of(path);
    return program ? placed((await this.reports.of(program)).diagnostics, program.fileName) : [];
  }

  async #publish(): Promise<void> {
    const [generation, start] = [this.#generation, performance.now()];
    const byFile = new Map([...this.files.open.keys()].map((path) => [path, new Map<string, lsp.Diagnostic>()]));
    for (const path of this.files.open.keys()) {
      for (const diagnostic of await this.#around(path)) {
        const { file, line, column, message } = diagnostic;
        const known = byFile.get(file) ?? new Map<string, lsp.Diagnostic>();
        byFile.set(file, known.set(`${line}:${column} ${message}`, converted(this.files, diagnostic)));
      }
      // Requests are answered between one program and the next.
      await new Promise(setImmediate);
      if (generation !== this.#generation) return;
    }
    this.#pause = Math.min(Math.max(performance.now() - start, LEAST_PAUSE_MS), MOST_PAUSE_MS);
    const [before, now] = [this.#published, new Map<string, string>()];
    for (const [path, found] of byFile) {
      const params = {
        uri: this.files.uriOf(path),
        version: this.files.open.get(path)?.version,
        diagnostics: [...found.values()],
      };
      now.set(params.uri, JSON.stringify(params));
      if (before.get(params.uri) !== now.get(params.uri)) void this.connection.sendDiagnostics(params);
    }
    for (const uri of before.keys()) if (!now.has(uri)) void this.connection.sendDiagnostics({ uri, diagnostics: [] });
    this.#published = now;
  }

  /** The fixes of the diagnostics on the lines of `range`. */
  async actions(path: string, { start, end }: lsp.Range): Promise<lsp.CodeAction[]> {
    return (await this.#around(path)).flatMap((diagnostic) => {
      const { file, line, endLine, fix = respelling(this.files, diagnostic) } = diagnostic;
      const isHere = file === path && line - 1 <= end.line && endLine - 1 >= start.line;
      if (!isHere || !fix?.edits.every(({ place }) => isInFile(place))) return [];
      const edit = workspaceEdit(this.files, fix.edits);
      return {
        title: fix.title,
        kind: lsp.CodeActionKind.QuickFix,
        diagnostics: [converted(this.files, diagnostic)],
        isPreferred: true,
        edit,
      };
    });
  }
}
