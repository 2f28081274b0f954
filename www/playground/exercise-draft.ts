// Turns the open kernel or program, which is a teacher's solution, into an exercise. It knows no DOM.

import type { Budget, Exercise, ExpectedInput, LaunchChanges, Mark, NamedArgument, NamedLaunch } from "clscope";
import { programOf, wordsOf, type Session } from "clscope/element";

/** The size that a budget of time is for, as in the playground's own predictions. */
const TIMED_ELEMENTS = 2 ** 24;
/** A size is lowered by this, which leaves no power of two dividing it. */
const ODD_STEP = 3;
/** A comment, a string or a bracket. */
const TOKEN = /\/\/.*|\/\*[^]*?\*\/|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|[(){}]/g;

/** What the teacher chooses. */
export interface Choices {
  starter: string;
  inputs: readonly ExpectedInput[];
  budget: Budget;
  tolerance?: number;
}

/** `source` with an empty body for the function whose name is at `position`. */
export function withoutBody(source: string, position: { line: number; column: number }): string {
  const from = source.split("\n", position.line - 1).reduce((sum, line) => sum + line.length + 1, position.column - 1);
  let [depth, start] = [0, -1];
  for (const { 0: token, index } of source.slice(from).matchAll(TOKEN)) {
    if (token === "{" && depth === 0) start = from + index;
    depth += "({".includes(token) ? 1 : ")}".includes(token) ? -1 : 0;
    if (token === "}" && depth === 0 && start >= 0)
      return `${source.slice(0, start)}{\n  // Your code goes here.\n${source.slice(from + index)}`;
  }
  return source;
}

const isObject = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null && Object.getPrototypeOf(value) === Object.prototype;

/** Other contents of the same length and range, or `undefined` for what is no input buffer. */
function otherData(value: unknown, seed: number): unknown {
  if (Array.isArray(value)) return value.length > 4 ? value.toReversed() : undefined;
  if (!isObject(value)) return undefined;
  if (Array.isArray(value.data) && !value.shape) return { ...value, data: value.data.toReversed() };
  if (value.fill === "iota" && value.length) return { ...value, fill: "random", range: [0, value.length], seed };
  return value.fill === "random" ? { ...value, seed } : undefined;
}

/** `value` once for each whole number in it that may be a size, with that number lowered. */
function withSmallerSize(value: unknown): unknown[] {
  if (typeof value === "number") return Number.isInteger(value) && value > 2 * ODD_STEP ? [value - ODD_STEP] : [];
  if (!isObject(value) || ["length", "data", "size", "local"].some((key) => key in value)) return [];
  return Object.entries(value).flatMap(([key, field]) => withSmallerSize(field).map((it) => ({ ...value, [key]: it })));
}

export class ExerciseDraft {
  private constructor(
    private readonly session: Session,
    private readonly solution: { source: string; fileName: string },
    /** The exercise without its source or its `expect`. */
    private readonly base: NamedLaunch,
    /** The model that marks. */
    readonly device: string,
    readonly isProgram: boolean,
    /** The solution with the shown kernel's body taken out. */
    readonly starter: string,
  ) {}

  static async of(session: Session): Promise<ExerciseDraft> {
    await session.settled();
    const { current, stale, hasMain, setup } = session;
    const { source, fileName, options, includes } = setup;
    if (typeof source !== "string" || !current || stale) throw new Error("Open a solution that compiles first.");
    const { argv, stdin } = programOf(session.project);
    const base = hasMain
      ? { fileName, options, includes, args: wordsOf(argv), stdin }
      : { ...(await session.launch()), source: undefined, guessed: undefined, needs: undefined };
    // An imported device, or a GPU that only a log names, is unknown where the exercise is marked.
    const isModel = (await session.engine.devices()).some(({ id, kind }) => kind === "model" && id === session.device);
    const { position } = current.kernel;
    const starter = position?.file === fileName ? withoutBody(source, position) : source;
    const device = isModel ? current.device.id : "simulator";
    return new ExerciseDraft(session, { source, fileName }, base as NamedLaunch, device, hasMain, starter);
  }

  exercise({ starter, inputs, budget, tolerance }: Choices): Exercise {
    const hasBudget = Object.values(budget).some((limit) => limit !== undefined);
    const expect = {
      reference: this.solution,
      device: this.device,
      inputs: inputs.length ? inputs : undefined,
      ...(this.isProgram ? { launches: 1 } : { budget: hasBudget ? budget : undefined, tolerance, clean: true }),
    };
    return { ...this.base, source: starter, expect };
  }

  /** How `answer` fares on each input. By default it is the solution. */
  async marks(choices: Partial<Choices>, answer = this.solution.source): Promise<Mark[]> {
    const exercise = this.exercise({ starter: answer, inputs: [], budget: {}, ...choices });
    return (await this.session.engine.mark(exercise, answer)).marks;
  }

  /** The launch that the core suggests at another size, as changes to this one. */
  async #resized(size: { global?: number[]; elements?: number }): Promise<LaunchChanges> {
    const { fileName, language, kernel, options, includes, local } = this.base;
    const given = { fileName, language, kernel, options, includes, local, device: this.device, ...size };
    const { global, args } = await this.session.engine.suggestLaunch(this.solution.source, given);
    return { global, args };
  }

  /** Other data and other sizes, as far as the solution itself passes on them. */
  async proposedInputs(): Promise<ExpectedInput[]> {
    if (this.isProgram) return [];
    const args = Object.entries(this.base.args ?? {});
    const reseeded = args.map(([name, value], index) => [name, otherData(value, 101 + index)]).filter(([, it]) => it);
    const larger = await this.#resized({ global: this.base.global?.map((size) => 2 * size) }).catch(() => undefined);
    const candidates: ExpectedInput[] = [
      ...(reseeded.length
        ? [{ about: "other data", args: Object.fromEntries(reseeded) as Record<string, NamedArgument> }]
        : []),
      ...args.flatMap(([name, value]) =>
        withSmallerSize(value).map((it) => ({
          about: "a size that does not divide",
          args: { [name]: it as NamedArgument },
        })),
      ),
      ...(larger ? [{ about: "a larger size", ...larger }] : []),
    ];
    const kept = [];
    for (const input of candidates) {
      const marks = await this.marks({ inputs: [input] }).catch(() => []);
      if (marks[1]?.passed) kept.push(input);
    }
    return kept;
  }

  /** What the solution costs, with the `size` that its time is for. A device of unknown speed gives no time. */
  async costs(): Promise<Budget> {
    if (this.isProgram) return {};
    const [{ costs } = {}] = await this.marks({});
    try {
      const size = await this.#resized({ elements: TIMED_ELEMENTS });
      const timed = { ...this.base, ...this.solution, ...size } as NamedLaunch;
      const { ms } = await this.session.engine.predict(timed, { device: this.device });
      return { ...costs, ms: ms.value, size };
    } catch {
      return { ...costs };
    }
  }
}
