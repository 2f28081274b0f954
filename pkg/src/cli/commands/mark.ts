// `clscope mark`: marks students' answers, one at a time, and each by itself.

import { posix } from "node:path";
import { CL, CLError, mark, type Exercise, type Expectation } from "clscope";
import type { Command } from "../command.js";
import { answersAt, exercisesAt, stemOf, type Answer } from "../exercises.js";
import { STATUS, usageError } from "../failure.js";
import type { Flags } from "../flags.js";
import { marksCsv, marksText, printable, type MarkedAnswer } from "../marks-text.js";
import { timeoutSignal } from "../timeout.js";

/** In seconds, for one answer on all its inputs. */
const DEFAULT_TIMEOUT = 60;

/** A reference may be slow, so it is not held to any budget. */
function withoutBudgets(exercise: Exercise): Exercise {
  const expect = exercise.expect as Expectation;
  const inputs = expect.inputs?.map((input) => ({ ...input, expect: { ...input.expect, budget: undefined } }));
  return { ...exercise, expect: { ...expect, budget: undefined, inputs } } as Exercise;
}

/** Counts the exercise's inputs. It rejects if the exercise is at fault, so that no student is marked down for that. */
async function tryOut(name: string, exercise: Exercise, { device }: Flags): Promise<number> {
  const { reference, findings } = exercise.expect!;
  const { source, fileName } = typeof reference === "object" ? reference : { source: reference, fileName: undefined };
  const tried = source ?? exercise.source;
  if (tried === undefined) throw usageError(`the exercise ${name} needs a \`file\`, a \`source\` or a \`reference\``);
  try {
    const { verdict, marks } = await mark(exercise, tried, { fileName, device });
    if (source && !findings && !verdict.passed) {
      const [fault] = (await mark(withoutBudgets(exercise), source, { fileName, device })).verdict.failures;
      if (fault) throw usageError(`its reference fails. ${fault}`);
    }
    return marks.length;
  } catch (error) {
    if (!(error instanceof CLError)) throw error;
    throw new CLError(CL.INVALID_VALUE, `the exercise ${name} cannot be marked: ${error.message}`, error.diagnostics);
  }
}

async function markAnswer(
  { path, read }: Answer,
  exercise: Exercise,
  flags: Flags,
): Promise<Pick<MarkedAnswer, "outcome" | "failures" | "marks">> {
  const { device, timeout = DEFAULT_TIMEOUT } = flags;
  const signal = timeoutSignal(timeout);
  // It stands where the starter does, and so finds the same headers.
  const fileName = posix.join(posix.dirname(exercise.fileName ?? ""), posix.basename(path));
  try {
    const { verdict, marks } = await mark(exercise, await read(), { fileName, device, signal });
    return { outcome: verdict.passed ? "passed" : "failed", failures: verdict.failures, marks };
  } catch (error) {
    if (error === signal?.reason)
      return { outcome: "timeout", failures: [`It did not finish in ${timeout} s.`], marks: [] };
    return { outcome: "error", failures: [(error as Error).message], marks: [] };
  }
}

/** Browsers, and sites that collect work, add to a file's name: `scan (1).cl`, `ada_1234_scan.cl`. */
function exerciseFor(path: string, names: string[]): string | undefined {
  const words = (text: string): string => ` ${text.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, " ")} `;
  const stem = words(stemOf(path));
  const found = names.filter((name) => stem.includes(words(name)));
  // Of `scan` and `scan-twice`, the longer is meant. Of two that are unrelated, neither can be.
  const meant = found.find((name) => found.every((other) => words(name).includes(words(other))));
  // `scan.wgsl.json` takes the place of `scan.json` for answers in WGSL.
  const forLanguage = `${meant}${posix.extname(path).toLowerCase()}`;
  return names.includes(forLanguage) ? forLanguage : meant;
}

export const markCommand: Command = {
  summary: "marks answers to an exercise, or to a folder of exercises",
  operand: "EXERCISE",
  others: "<ANSWERS...>",
  flags: ["device", "timeout", "csv", "json"],
  async execute(flags, path) {
    const exercises = await exercisesAt(path);
    const names = [...exercises.keys()];
    const { answers, others } = await answersAt(flags.programArguments ?? []);
    if (!answers.length)
      throw usageError("there is no answer to mark: no .cl, .cu, .hip, .wgsl or .zip file was found");
    const remarks = others.map(
      (other) => `clscope: ${printable(other)} is not marked, since it is no source or zip file`,
    );
    const isOneExercise = /\.jsonc?$/i.test(path);
    const paired = answers.map((answer) => ({
      answer,
      name: isOneExercise ? names[0] : exerciseFor(answer.path, names),
    }));

    const ready = new Map<string, { exercise: Exercise; inputs: number }>();
    for (const name of names.filter((name) => paired.some((pair) => pair.name === name))) {
      const exercise = await exercises.get(name)!();
      ready.set(name, { exercise, inputs: await tryOut(name, exercise, flags) });
    }
    const marked: MarkedAnswer[] = [];
    for (const { answer, name } of paired) {
      const { exercise, inputs = 0 } = ready.get(name ?? "") ?? {};
      const unknown = (): Promise<string> =>
        answer.read().then(
          () => "Its name is not that of one exercise.",
          ({ message }: Error) => message,
        );
      const result = exercise
        ? await markAnswer(answer, exercise, flags)
        : { outcome: "error" as const, failures: [await unknown()], marks: [] };
      const inputsPassed = result.marks.filter(({ passed }) => passed).length;
      marked.push({ file: answer.path, exercise: name ?? null, inputsPassed, inputs, ...result });
    }
    return {
      data: { version: 1, answers: marked },
      text: () => (flags.csv ? marksCsv(marked) : marksText(marked)),
      remarks,
      status: marked.every(({ outcome }) => outcome === "passed") ? STATUS.success : STATUS.faultyKernel,
    };
  },
};
