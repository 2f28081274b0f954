// An exercise's launches: the one that is marked, and its further inputs as the user's own.

import { asExercise } from "../../exercise-rules.js";
import type { Expectation, ExpectedInput, Launch, NamedArgument, SuggestedLaunch } from "../../index.js";
import { setupFromLaunch } from "../launch-file.js";
import { choicesOf, type Project } from "../project/project.js";
import { mapEntries } from "../project/records.js";
import type { Setup } from "../setup.js";

/** `launch` with its expectation. A reference also needs the arguments that the user's kernel does not take. */
export function markedLaunch(launch: SuggestedLaunch, expect: Expectation, project: Project): SuggestedLaunch {
  const given = expect.reference ? choicesOf(project).exercise?.inputs.args : undefined;
  const all = mapEntries(given, (name, { value }) => [name, value as NamedArgument]);
  return { ...launch, args: { ...all, ...launch.args }, expect: asExercise(expect) };
}

/** What makes `setup` that of a further input, so that the user can run it and step through it. */
export function setupOfInput(setup: Setup, input: ExpectedInput): Partial<Setup> {
  const { grid, global = grid ? undefined : setup.global, offset = setup.offset, repeat = setup.repeat, args } = input;
  const block = input.block ?? input.local ?? setup.local;
  const changed = setupFromLaunch({ grid, global, block, offset, repeat, args } as Launch);
  return {
    ...{ global: changed.global, local: changed.local, offset: changed.offset, repeat },
    args: { ...setup.args, ...changed.args },
    device: input.device ?? setup.expect?.device ?? setup.device,
  };
}
