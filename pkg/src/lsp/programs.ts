// The program that each file belongs to, and how it is built. A header is understood within a program that includes it.

import { posix } from "node:path";
import { assist, type AnswerTo, type Ask, type Language, type MainFile, type Question } from "clscope";
import { PROJECT_FILE, projectSettings, type BuildSettings, type ProjectSettings } from "clscope/config";
import type { Files } from "./files.js";
import { Includers, includersOf, isShader } from "./includers.js";

export interface Program extends MainFile {
  device: string;
  project: ProjectSettings;
}

/** Where nothing chooses a device, a model that has registers to report on. The playground starts with the same. */
const defaultDevice = (language?: Language): string => (language === "cuda" ? "nvidia-sm86" : "amd-gfx1030");

/** By the editor's name for them. */
const LANGUAGES: Record<string, Language | undefined> = {
  opencl: "opencl",
  cuda: "cuda",
  "cuda-cpp": "cuda",
  hip: "cuda",
  wgsl: "wgsl",
  wesl: "wgsl",
};
const EXTENSIONS: Record<string, Language | undefined> = {
  ".cl": "opencl",
  ".cu": "cuda",
  ".cuh": "cuda",
  ".hip": "cuda",
  ".wgsl": "wgsl",
  ".wesl": "wgsl",
};

const KERNEL = /\b(__global__|__kernel|kernel\s+(void|__attribute__))\b|@(compute|vertex|fragment)\b/;
const DEVICE_CODE = /\b(__device__|__global|__local|__constant|get_global_id)\b/;
/** How many of a header's includers the compiler is asked about. */
const MAX_TRIED = 8;

export class Programs {
  /** From the command line and the editor. They win over the project file's. */
  settings: BuildSettings = {};
  readonly includers: Includers;
  /** For each header, the main file that was found for it, or `null` if there is none. */
  readonly #mainFiles = new Map<string, string | null>();

  constructor(readonly files: Files) {
    this.includers = new Includers(files);
  }

  /** After any file has been made, saved or removed. */
  forget(): void {
    this.#mainFiles.clear();
    this.files.forgetListings();
  }

  /** The program whose main file is at `path`. */
  at(path: string): Program {
    const project = projectSettings(path, { ...this.settings, readFile: this.files.read });
    const text = (): string => this.files.text(path);
    const language =
      project.language ??
      EXTENSIONS[posix.extname(path).toLowerCase()] ??
      LANGUAGES[this.files.open.get(path)?.languageId ?? ""] ??
      (/\b__(device|global)__\b/.test(text()) && !/\b__kernel\b/.test(text()) ? "cuda" : undefined);
    return {
      fileName: path,
      language,
      options: project.options,
      device: project.device ?? defaultDevice(language),
      project,
    };
  }

  /** None for a project file, and for a header of C that has nothing to do with kernels. */
  async of(path: string): Promise<Program | undefined> {
    if (posix.basename(path) === PROJECT_FILE) return undefined;
    const text = this.files.text(path);
    if (KERNEL.test(text) && !/\.(cuh|clh|h|hh|hpp|inc|inl)$/i.test(path)) return this.at(path);
    const known = this.#mainFiles.get(path);
    const isStillRead = known && (await this.#reads(this.at(known), path));
    const main = known === null || isStillRead ? known : await this.#findMainFile(path);
    this.#mainFiles.set(path, main);
    const isPlainC = /\.(h|hh|hpp)$/i.test(path) && /^(c|cpp)$/.test(this.files.open.get(path)?.languageId ?? "");
    return main ? this.at(main) : isPlainC && !KERNEL.test(text) && !DEVICE_CODE.test(text) ? undefined : this.at(path);
  }

  async #reads(program: Program, path: string): Promise<boolean> {
    const overview = await this.ask(program, { ask: "overview" }).catch(() => undefined);
    return overview?.files.includes(path) ?? false;
  }

  async #findMainFile(header: string): Promise<string | null> {
    // Another shader takes only some of a module's declarations, so a module is best understood alone.
    if (/^\s*#define_import_path\b/m.test(this.files.text(header))) return null;
    const sources = this.includers.sources(header);
    const includers = includersOf([header], sources).filter((path) => /\.(o?cl|cu|hip|w[ge]sl)$/i.test(path));
    const rank = (path: string): number =>
      2 * Number(!KERNEL.test(sources.get(path)!.text)) + Number(!this.files.open.has(path));
    for (const path of includers.sort((one, other) => rank(one) - rank(other)).slice(0, MAX_TRIED)) {
      if (await this.#reads(this.at(path), header)) return path;
    }
    return null;
  }

  /** A device or an option that is wrong has its diagnostic, and must not silence everything else. */
  async ask<Asked extends Ask>(
    program: Program,
    question: Question & { ask: Asked },
    others: Program[] = [],
  ): Promise<AnswerTo<Asked>> {
    const source = this.files.read(program.fileName) ?? "";
    const attempt = (settings: (program: Program) => MainFile): Promise<AnswerTo<Asked>> =>
      assist(source, question, { ...settings(program), readFile: this.files.read, others: others.map(settings) });
    try {
      return await attempt((program) => program);
    } catch (error) {
      const { name, message } = error as Error;
      if (/DEVICE/.test(name)) return attempt((program) => ({ ...program, device: defaultDevice(program.language) }));
      if (name === "CL_INVALID_VALUE" && /build option|-cl-std/.test(message))
        return attempt((program) => ({ ...program, options: "" }));
      throw error;
    }
  }

  /**
   * The other programs that may see the name at a place: those that read a file which mentions it. Unless `all` are wanted,
   * as renaming does to prove its edits, only those that spell the name somewhere else too.
   */
  async othersFor(program: Program, place: Omit<Question, "ask">, name: string, all: boolean): Promise<Program[]> {
    const sources = this.includers.sources(program.fileName, { isWhole: all });
    const spelling = [...sources].filter(([, { text }]) => text.includes(name)).map(([path]) => path);
    const others = new Map<string, Program>();
    for (let count = -1; count !== others.size;) {
      count = others.size;
      const references = await this.ask(program, { ...place, ask: "references" }, [...others.values()]);
      const mentioning = new Set(references.map(({ place }) => place.file));
      const elsewhere = spelling.filter((path) => !mentioning.has(path));
      const useful = new Set([...elsewhere, ...includersOf(elsewhere, sources)]);
      const includers = includersOf(mentioning, sources).filter((path) => all || useful.has(path));
      // An import names the last part of a module's path, or of its file's name.
      const modules = [...mentioning]
        .filter(isShader)
        .map((path) => /#define_import_path.*?(\w+)\s*$/m.exec(this.files.text(path))?.[1] ?? posix.parse(path).name);
      const importers = spelling.filter(
        (path) => isShader(path) && modules.some((module) => imports(sources.get(path)!.text, module)),
      );
      for (const path of new Set([...includers, ...importers, ...[...mentioning].filter(isShader)])) {
        const isMain = KERNEL.test(sources.get(path)?.text ?? "") || /\.(o?cl|cu|hip|w[ge]sl)$/i.test(path);
        const other = isMain && path !== program.fileName && !others.has(path) ? await this.of(path) : undefined;
        if (other && other.fileName !== program.fileName) others.set(other.fileName, other);
      }
    }
    return [...others.values()];
  }
}

const imports = (text: string, module: string): boolean => text.includes(module) && /\bimport\b|::/.test(text);
