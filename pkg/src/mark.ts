// Marks an answer to an exercise. The rules are those of `expect`, in `src/launch/expect`.

import type { Diagnostic } from "./bindings/data.js";
import type { Launch, LaunchResult, Mark, Verdict } from "./bindings/launch.js";
import type { NamedLaunch } from "./derived-types.js";
import type { DeviceChoice } from "./device.js";
import { invalidValue } from "./errors.js";
import { asExercise } from "./exercise-rules.js";
import type { Source } from "./files.js";
import { decodeSource, inspect } from "./inspect.js";
import type { Expectation, ProgramExpectation } from "./launch-expectation.js";
import { run } from "./objects/run.js";
import { runProgram, type ProgramOptions } from "./program.js";

/** An exercise whose answer is a whole CUDA program. It has no range, which tells it from a launch. */
export interface ProgramExercise extends Pick<Launch, "source" | "file" | "fileName" | "options" | "includes"> {
  args?: readonly string[];
  stdin?: string;
  expect: ProgramExpectation;
}

/** A launch or a program with an `expect`. Its own source is what students start from. */
export type Exercise = Launch | NamedLaunch | ProgramExercise;

/** The options of `mark`. */
export interface MarkOptions extends Pick<ProgramOptions, "signal"> {
  /** The answer's name, which diagnostics give and which tells its language. The default is the exercise's. */
  fileName?: string;
  /** For an exercise that names no device. The default is `simulator`. */
  device?: DeviceChoice;
}

/** What `mark` gives. */
export interface Marking {
  verdict: Verdict;
  /** One for each input. */
  marks: Mark[];
  diagnostics: Diagnostic[];
}

type Settings = Pick<ProgramOptions, "device" | "readFile" | "signal">;

const isProgram = (exercise: Exercise): exercise is ProgramExercise =>
  !["global", "grid", "steps"].some((field) => field in exercise);

/** An answer is a stranger's, and must not be able to include the solution. */
const readFile = (): undefined => undefined;

/** Gives a reference that is plain text a name of its own, so that it keeps its language whatever the answer's is. */
function withNamedReference({ expect, file, fileName = file, language }: Launch): Expectation | undefined {
  if (typeof expect?.reference !== "string" || language) return expect;
  const name = fileName?.replace(/(\.\w+)?$/, ".reference$1") ?? "reference";
  return { ...expect, reference: { source: expect.reference, fileName: name } };
}

/** Which of an answer's several kernels is meant, if the exercise does not say: the one that the starter has. */
async function meantKernel(exercise: Launch, answer: Launch, settings: Settings): Promise<string | undefined> {
  if (exercise.steps || !exercise.source) return undefined;
  const namesIn = async ({ source, fileName, language, options, includes }: Launch): Promise<string[]> => {
    const { kernels } = await inspect(source!, { fileName, language, options, includes, ...settings });
    return kernels.map(({ name }) => name);
  };
  const names = await namesIn(answer);
  const [meant] = names.length > 1 ? await namesIn(exercise) : [];
  if (meant === undefined || names.includes(meant)) return meant;
  throw invalidValue(`the answer has the kernels ${names.join(", ")}: name the one to mark \`${meant}\``);
}

async function runAnswer(exercise: Launch, answer: Launch, settings: Settings): Promise<LaunchResult> {
  const kernel = exercise.kernel ?? (await meantKernel(exercise, answer, settings));
  return run({ ...answer, kernel }, { ...settings, expect: asExercise(withNamedReference(exercise)!) });
}

/**
 * Runs `answer` in place of the exercise's source, under the checker and on each of its inputs. No file is read, so the
 * exercise must hold its reference, headers and data. It rejects as `run` does if the answer does not build or cannot
 * finish the first input.
 */
export async function mark(exercise: Exercise, answer: Source, options: MarkOptions = {}): Promise<Marking> {
  if (!exercise?.expect) throw invalidValue("an exercise needs an `expect`");
  const { signal, fileName = exercise.fileName ?? exercise.file } = options;
  const settings = { device: exercise.expect.device ?? options.device ?? "simulator", readFile, signal };
  const source = await decodeSource(answer);
  const result = isProgram(exercise)
    ? await runProgram(source, { ...exercise, ...settings, fileName, expect: asExercise(exercise.expect) })
    : await runAnswer(exercise as Launch, { ...(exercise as Launch), source, fileName, file: undefined }, settings);
  const { verdict, marks, diagnostics } = result;
  return { verdict: verdict!, marks: marks!, diagnostics };
}
