// Reads the text of one project file, and points at its mistakes.

import { statSync } from "node:fs";
import { dirname, resolve } from "node:path";
import type { Diagnostic } from "clscope";
import { findNodeAtLocation, getNodeValue, parseTree, printParseErrorCode } from "jsonc-parser";
import type { JSONPath, Node, ParseError } from "jsonc-parser";
import type * as z from "zod/mini";
import { overrideFormat, projectFormat, type ProjectData, type Section } from "./format.js";

/** Far above any real file, and low enough that the parser's recursion and its list of mistakes stay small. */
const MAX_CHARACTERS = 1 << 20;
const MAX_MISTAKES = 20;
/** How many characters of a line are shown on each side of the caret. */
const EXCERPT_REACH = 120;

type Stretch = Pick<Node, "offset" | "length">;
const START: Stretch = { offset: 0, length: 0 };

/** `PropertyNameExpected` becomes "property name expected". */
const inWords = (code: string): string => code.replace(/\B[A-Z]/g, " $&").toLowerCase();

/** Such as `overrides[0].define`. */
const spelled = (path: JSONPath): string =>
  path.map((key, index) => (typeof key === "number" ? `[${key}]` : index ? `.${key}` : key)).join("");

export class ProjectFile {
  readonly diagnostics: Diagnostic[] = [];
  /** The top of the file and then each override, with their paths in it. Empty if the file has an error. */
  readonly sections: [Section, JSONPath][] = [];
  readonly folder: string;
  #tree: Node | undefined;

  /** `name` is what diagnostics call the file at `path`. */
  constructor(
    path: string,
    private readonly name: string,
    private readonly text: string,
  ) {
    this.folder = dirname(path);
    const data = this.#parse();
    if (!data) return;
    this.sections.push([data, []]);
    data.overrides?.forEach((section, index) => this.sections.push([section, ["overrides", index]]));
    for (const [{ include = [] }, path] of this.sections) {
      for (const [index, folder] of include.entries()) {
        if (isFolder(resolve(this.folder, folder))) continue;
        this.#report("warning", `there is no folder ${folder}`, this.#nodeAt([...path, "include", index]));
      }
    }
  }

  /** An error at the value that `path` leads to. */
  errorAt(path: JSONPath, message: string): Diagnostic {
    return this.#diagnostic("error", message, this.#nodeAt(path));
  }

  /** The value as it is written, which keeps the point of `1.0` and every digit of a long integer. */
  textAt(path: JSONPath): string {
    const { offset, length } = this.#nodeAt(path) ?? START;
    return this.text.slice(offset, offset + length);
  }

  #nodeAt(path: JSONPath): Node | undefined {
    return this.#tree && findNodeAtLocation(this.#tree, path);
  }

  #parse(): ProjectData | undefined {
    if (this.text.length > MAX_CHARACTERS) return this.#report("error", "a project file may have up to 1 MiB");
    const errors: ParseError[] = [];
    let value: unknown;
    try {
      this.#tree = parseTree(this.text, errors, { allowTrailingComma: true, allowEmptyContent: true });
      value = this.#tree ? getNodeValue(this.#tree) : {};
    } catch {
      return this.#report("error", "this is nested too deeply");
    }
    // The errors after the first mostly follow from it.
    const [first] = errors;
    if (first) return this.#report("error", `this is not JSON: ${inWords(printParseErrorCode(first.error))}`, first);
    if (this.#tree) this.#refuseRepeatedKeys(this.#tree);
    const { data, error } = projectFormat.safeParse(value);
    // The other keys of a later version are no mistakes.
    const version = error?.issues.find(({ path }) => path[0] === "version");
    for (const issue of version ? [version] : (error?.issues ?? [])) this.#reportIssue(issue);
    return this.diagnostics.length ? undefined : data;
  }

  #refuseRepeatedKeys({ type, children = [] }: Node): void {
    const seen = new Set<unknown>();
    for (const child of children) {
      const key = type === "object" ? child.children?.[0] : undefined;
      if (key && seen.has(key.value)) this.#report("error", `\`${key.value}\` is given twice`, key);
      seen.add(key?.value);
      this.#refuseRepeatedKeys(child);
    }
  }

  #reportIssue(issue: z.core.$ZodIssue): void {
    const path = issue.path as JSONPath;
    const keyAt = (path: JSONPath): Node | undefined => this.#nodeAt(path)?.parent?.children?.[0];
    if (issue.code === "unrecognized_keys") {
      const known = Object.keys((path.length ? overrideFormat : projectFormat).shape);
      for (const key of issue.keys) {
        const advice =
          key === "instantiate" ? "it belongs in one of `overrides`, with its `files`" : `use ${known.join(", ")}`;
        this.#report("error", `unknown key \`${key}\`; ${advice}`, keyAt([...path, key]));
      }
    } else {
      const node = issue.code === "invalid_key" ? keyAt(path) : this.#nodeAt(path);
      const subject = path.length ? `\`${spelled(path)}\`` : "a project file";
      this.#report("error", `${subject} ${issue.message}`, node ?? this.#nodeAt(path.slice(0, -1)));
    }
  }

  #report(severity: Diagnostic["severity"], message: string, at?: Stretch): undefined {
    if (this.diagnostics.length < MAX_MISTAKES) this.diagnostics.push(this.#diagnostic(severity, message, at));
  }

  /** In the compiler's form. A value of several lines is marked on its first. */
  #diagnostic(severity: Diagnostic["severity"], message: string, { offset, length }: Stretch = START): Diagnostic {
    const lines = this.text.slice(0, offset).split(/\r\n?|\n/);
    const [before, [after = ""]] = [lines.at(-1)!, this.text.slice(offset).split(/[\r\n]/, 1)];
    const [line, column, marked] = [lines.length, before.length + 1, Math.min(length, after.length)];
    const [lead, tail] = [before.slice(-EXCERPT_REACH), after.slice(0, EXCERPT_REACH)];
    const rendered = [
      `${this.name}:${line}:${column}: ${severity}: ${message}`,
      `${String(line).padStart(5)} | ${lead}${tail}`,
      `      | ${" ".repeat(lead.length)}${"^".padEnd(Math.min(marked, tail.length), "~")}`,
    ].map((row) => `${row.replace(/\p{Cc}/gu, " ")}\n`);
    const place = { file: this.name, line, column, endLine: line, endColumn: column + marked };
    return { severity, message, ...place, notes: [], macros: [], rendered: rendered.join("") };
  }
}

function isFolder(path: string): boolean {
  try {
    return statSync(path).isDirectory();
  } catch {
    return false;
  }
}
