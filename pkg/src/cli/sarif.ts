// What `clscope check` found, as a log in SARIF 2.1.0 with the properties that GitHub's code scanning requires.

import { createHash } from "node:crypto";
import { existsSync, readFileSync, realpathSync, statSync } from "node:fs";
import { dirname, isAbsolute, join, relative, resolve, sep } from "node:path";
import { pathToFileURL } from "node:url";
import type {
  CLError,
  Diagnostic,
  Finding,
  LaunchResult,
  NamedResult,
  Position,
  ProgramResult,
  Severity,
} from "clscope";
import { textOf } from "clscope/config";
import { findNodeAtLocation, parseTree } from "jsonc-parser";
import type { Location, Log, Result } from "sarif";
import { STATUS } from "./failure.js";
import { isJson } from "./project.js";
import { RULES, type RuleId } from "./sarif-rules.js";
import { version } from "./version.js";

/** One launch or program of a file, or a file that gave none. */
export interface Checked {
  file: string;
  kernel?: string;
  status: number;
  /** Whether the launch was suggested. */
  isGuessed?: boolean;
  result?: ((LaunchResult | NamedResult) & { findings: Finding[] }) | ProgramResult;
  error?: CLError;
  /** Why the file's kernels could not be run, where that is no error. */
  unchecked?: Diagnostic;
}

/** Something to report. With no `place`, it is about the file as a whole. */
interface Item {
  rule: RuleId;
  level: Severity;
  message: string;
  place?: Position;
  related?: { message: string; place?: Position }[];
}

const ROOT_ID = "%SRCROOT%";
const LINE_BREAK = /\r\n?|\n/;

function itemOfDiagnostic(diagnostic: Diagnostic): Item {
  const { severity: level, message, hint, macros, notes } = diagnostic;
  const rule = level === "error" ? "compile-error" : "compile-warning";
  return {
    rule,
    level,
    message: hint ? `${message}. Hint: ${hint}` : message,
    place: diagnostic,
    related: [...macros, ...notes],
  };
}

function itemsOf({ kernel, isGuessed, result, error, unchecked }: Checked): Item[] {
  if (unchecked) return [{ ...itemOfDiagnostic(unchecked), rule: "not-checked", level: "warning" }];
  const items = (result ?? error)?.diagnostics.map(itemOfDiagnostic) ?? [];
  const fail = (rule: RuleId, message: string): number => items.push({ rule, level: "error", message });
  if (error && !items.some(({ level }) => level === "error"))
    fail("not-checked", `${kernel ? `${kernel}: ` : ""}${error.message}`);
  if (!result) return items;
  for (const finding of result.findings) {
    const { kind: rule, severity: level, message } = finding;
    const related = finding.related.map((site) => ({ message: site.message, place: site }));
    const origin = isGuessed ? `. Found in a launch that clscope suggested for \`${finding.kernel}\`` : "";
    items.push({ rule, level, message: message + origin, place: finding, related });
  }
  for (const failure of result.verdict?.failures ?? []) fail("failed-expectation", failure);
  if (result.stopped) fail("failed-run", `It stopped early: ${result.stopped}`);
  else if ("exitCode" in result && result.exitCode)
    fail("failed-run", `The program's exit status is ${result.exitCode}`);
  return items;
}

/** Code scanning takes relative paths from the top of the repository. */
function repositoryRoot(): string {
  const start = realpathSync(".");
  for (let folder = start; folder !== dirname(folder); folder = dirname(folder)) {
    if (existsSync(join(folder, ".git"))) return folder;
  }
  return start;
}

const isFile = (path: string): boolean => existsSync(path) && statSync(path).isFile();

/** Finds the places of diagnostics in the files on disk. */
class Places {
  readonly root = repositoryRoot();
  readonly #texts = new Map<string, string>();
  readonly #inlineSources = new Map<string, Position | undefined>();

  #textOf(path: string): string {
    if (!this.#texts.has(path)) this.#texts.set(path, isFile(path) ? textOf(readFileSync(path)) : "");
    return this.#texts.get(path)!;
  }

  lineAt({ file, line }: Position): string {
    return this.#textOf(file).split(LINE_BREAK, line)[line - 1] ?? "";
  }

  /** The key of a launch's `source`, which stands for every line of that text. */
  #inlineSource(launch: string): Position | undefined {
    if (!this.#inlineSources.has(launch)) {
      const tree = /"source"\s*:/.test(this.#textOf(launch)) ? parseTree(this.#textOf(launch)) : undefined;
      const key = tree && findNodeAtLocation(tree, ["source"])?.parent?.children?.[0];
      const lines = this.#textOf(launch).slice(0, key?.offset).split(LINE_BREAK);
      const [line, column] = [lines.length, lines.at(-1)!.length + 1];
      this.#inlineSources.set(
        launch,
        key && { file: launch, line, column, endLine: line, endColumn: column + key.length },
      );
    }
    return this.#inlineSources.get(launch);
  }

  /** A place that is in no file, such as in the build options, is given as the checked file with a remark. */
  find(checked: string, place: Position | undefined): [Position, remark: string] {
    const isLaunch = isJson(checked, this.#textOf(checked));
    const inline = isLaunch ? this.#inlineSource(checked) : undefined;
    const file = place && resolve(isLaunch ? dirname(checked) : ".", place.file);
    if (file && isFile(file) && !(inline && this.#isHeldBy(checked, place.file))) return [{ ...place, file }, ""];
    const start = { file: checked, line: 1, column: 1, endLine: 1, endColumn: 1 };
    return place ? [inline ?? start, ` (at ${place.file}:${place.line}:${place.column})`] : [start, ""];
  }

  /** Whether a launch has its own text under a name, which may then differ from the file of that name. */
  #isHeldBy(launch: string, name: string): boolean {
    const tree = parseTree(this.#textOf(launch))!;
    const at = (...path: string[]): unknown => findNodeAtLocation(tree, path)?.value;
    const isMain = at("fileName") === undefined ? /^kernel\.\w+$/.test(name) : name === at("fileName");
    const text = at("includes", name) ?? (isMain ? at("source") : undefined);
    return text !== undefined && text !== this.#textOf(resolve(dirname(launch), name));
  }

  /** Code scanning shows nothing at a path that goes through a symbolic link. */
  locationOf({ file, line, column, endLine, endColumn }: Position): Location {
    const real = isFile(file) ? realpathSync(file) : resolve(file);
    const path = relative(this.root, real);
    const artifactLocation =
      path.startsWith(`..${sep}`) || isAbsolute(path)
        ? { uri: pathToFileURL(real).href }
        : { uri: path.split(sep).map(encodeURIComponent).join("/"), uriBaseId: ROOT_ID };
    return {
      physicalLocation: { artifactLocation, region: { startLine: line, startColumn: column, endLine, endColumn } },
    };
  }
}

/** A brace would start a placeholder, and `[a](b)` would be a link. */
const escaped = (text: string): string => text.replace(/[{}]/g, "$&$&").replaceAll("](", "] (");

export function sarifOf(checks: Checked[]): Log {
  const [places, ruleIds] = [new Places(), Object.keys(RULES)];
  // Several launches may find the same fault, and each kernel of a source repeats its warnings.
  const results = new Map<string, Result>();
  const repeats = new Map<string, number>();
  for (const check of checks) {
    for (const { rule, level, message, place, related = [] } of itemsOf(check)) {
      const [found, remark] = places.find(check.file, place);
      const location = places.locationOf(found);
      const isFinding = !rule.startsWith("compile-") && place;
      const key = JSON.stringify([rule, location, remark, isFinding ? level : message]);
      if (results.has(key)) continue;
      const relatedLocations = related.flatMap(({ message, place }, index): Location[] => {
        const [other, remark] = places.find(check.file, place);
        return place
          ? [{ id: index + 1, ...places.locationOf(other), message: { text: escaped(message + remark) } }]
          : [];
      });
      // Code scanning shows only the related locations that the message links to.
      const links = relatedLocations.map(
        ({ id, message }) => `\n[${message!.text!.replace(/[[\]\\]/g, "\\$&")}](${id})`,
      );
      const notes = related.flatMap(({ message, place }) => (place ? [] : `\n${escaped(message)}`));
      // It survives edits that only move the line.
      const lineText = places.lineAt(found).trim();
      const identity = JSON.stringify([rule, location.physicalLocation!.artifactLocation!.uri, lineText]);
      repeats.set(identity, (repeats.get(identity) ?? 0) + 1);
      const hash = createHash("sha256").update(identity).digest("hex").slice(0, 16);
      results.set(key, {
        ...{ ruleId: rule, ruleIndex: ruleIds.indexOf(rule), level },
        message: { text: [escaped(message + remark), ...links, ...notes].join("") },
        locations: [location],
        relatedLocations: relatedLocations.length ? relatedLocations : undefined,
        partialFingerprints: { "lineText/v1": `${hash}:${repeats.get(identity)}` },
      });
    }
  }
  const rules = Object.entries(RULES).map(([id, [level, title, description, help]]) => ({
    id,
    shortDescription: { text: title },
    fullDescription: { text: description },
    help: { text: help },
    defaultConfiguration: { level },
  }));
  return {
    $schema: "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json",
    version: "2.1.0",
    runs: [
      {
        tool: { driver: { name: "clscope", semanticVersion: version(), rules } },
        invocations: [{ executionSuccessful: checks.every(({ status }) => status !== STATUS.badUsage) }],
        originalUriBaseIds: { [ROOT_ID]: { uri: pathToFileURL(join(places.root, sep)).href } },
        columnKind: "utf16CodeUnits",
        results: [...results.values()],
      },
    ],
  };
}
