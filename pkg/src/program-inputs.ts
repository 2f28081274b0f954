// Runs a whole program on each input that its `expect` has, and its reference before it. The core judges each run.

import type { Mark } from "./bindings/launch.js";
import type { ProgramResult } from "./bindings/program.js";
import { CLError, invalidValue } from "./errors.js";
import type { Source } from "./files.js";
import type { ProgramExpectation, ProgramInput } from "./launch-expectation.js";

const MAX_INPUTS = 64;
const INPUT_KEYS = ["about", "args", "stdin", "expect"];

/** What differs between the runs of one marking. Only that on the program's own input is followed by the caller. */
export interface ProgramTrial extends Pick<ProgramInput, "args" | "stdin"> {
  source: Source;
  expect?: ProgramExpectation;
  isOwnInput: boolean;
  isReference?: boolean;
}

function checkInputs(inputs: unknown, hasReference: boolean): void {
  if (!Array.isArray(inputs) || inputs.length > MAX_INPUTS)
    throw invalidValue(`\`expect.inputs\` must be a list of at most ${MAX_INPUTS} inputs`);
  for (const [index, input] of (inputs as (ProgramInput | null)[]).entries()) {
    const field = `\`expect.inputs[${index}]\``;
    if (!input || Object.keys(input).some((key) => !INPUT_KEYS.includes(key)))
      throw invalidValue(`${field} must be an object with any of ${INPUT_KEYS.join(", ")}`);
    if (!hasReference && input.expect?.stdout === undefined)
      throw invalidValue(
        `${field}: nothing says what it should give; give it an \`expect\`, or the program a \`reference\``,
      );
  }
}

function nameOf({ about, args }: ProgramInput, index: number): string {
  return `Input ${index + 1}${about ? `, ${about}` : ""}${args?.length ? ` (${args.join(" ")})` : ""}`;
}

/** Gives the result on the program's own input, with the verdict on all. */
export async function runOnEachInput(
  source: Source,
  { reference, inputs = [], ...rules }: Omit<ProgramExpectation, "device">,
  runOnce: (trial: ProgramTrial) => Promise<ProgramResult>,
): Promise<ProgramResult & { marks: Mark[] }> {
  const solution = typeof reference === "object" ? reference.source : reference;
  if (reference !== undefined && typeof solution !== "string")
    throw invalidValue("`expect.reference` must be the text of a program");
  checkInputs(inputs, solution !== undefined);

  /** What the reference prints, and that it uses the GPU. */
  async function referenceOn(input: Omit<ProgramTrial, "source">): Promise<ProgramExpectation> {
    if (solution === undefined) return {};
    const { stdout, stopped, launches } = await runOnce({ ...input, source: solution, isReference: true }).catch(
      (error: unknown) => {
        throw error instanceof CLError
          ? new CLError(error.code, `\`expect.reference\`: ${error.message}`, error.diagnostics)
          : error;
      },
    );
    if (stopped) throw invalidValue(`\`expect.reference\` does not finish: ${stopped}`);
    return { stdout, launches: launches.length ? 1 : undefined };
  }

  const marks: Mark[] = [];
  let own: ProgramResult | undefined;
  for (const [index, input] of [{ expect: rules } as ProgramInput, ...inputs].entries()) {
    const { args, stdin, expect: stated } = input;
    const given = { args, stdin, isOwnInput: index === 0 };
    // A fault that the exercise asks for need not show on every input.
    const shared = index ? { clean: rules.clean ?? !rules.findings, launches: rules.launches } : {};
    const intendedRaces = rules.intendedRaces ?? !inputs.length;
    const defined = Object.entries({ ...shared, ...stated, intendedRaces }).filter(([, value]) => value !== undefined);
    const expect = { ...(await referenceOn(given)), ...Object.fromEntries(defined) };
    const result = await runOnce({ ...given, source, expect });
    own ??= result;
    const line = result.findings.find(({ severity }) => severity === "error")?.line;
    marks.push({ input: nameOf(input, index), ...result.verdict!, hints: [], line });
  }
  const failures = marks.flatMap(({ input, failures }, index) =>
    failures.map((it) => (index ? `${input}: ${it}` : it)),
  );
  return { ...own!, verdict: { passed: !failures.length, failures }, marks };
}
