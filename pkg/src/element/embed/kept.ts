// What an embed keeps of a reader's choices beside their text: options, sizes, arguments and a program's input.

import {
  programOf,
  withProgram,
  type Given,
  type Inputs,
  type KernelChoices,
  type Project,
} from "../project/project.js";
import { isSame, mapEntries, own } from "../project/records.js";

/** Larger values, such as data files, would soon fill the storage that the text needs. */
const MAX_ARGUMENT_CHARACTERS = 20_000;

interface KeptInputs extends Omit<Inputs, "args" | "memory"> {
  /** One that is too large, or that JSON cannot hold, is null. It comes back as the author has it. */
  args: Record<string, Given | null>;
}

const NO_INPUTS: KeptInputs = { args: {} };

/** Plain JSON. */
export interface Kept {
  options?: string;
  argv?: string;
  stdin?: string;
  /** By kernel. */
  inputs: Record<string, KeptInputs>;
}

function isSmallJson(given: Given): boolean {
  const text = JSON.stringify(given, (_, value: unknown) =>
    typeof value === "bigint" || ArrayBuffer.isView(value) ? null : value,
  );
  return text.length <= MAX_ARGUMENT_CHARACTERS && isSame(JSON.parse(text), given);
}

/** An exercise's inputs are left out, so that it is marked again on the next visit. */
export function keptOf(project: Project): Kept {
  const { argv, stdin, kernels } = programOf(project);
  const inputs = mapEntries(kernels, (kernel, { global, local, offset, repeat, args, exercise }) => {
    const kept = mapEntries(args, (name, given) => [name, isSmallJson(given) ? given : null]);
    const given = { global, local, offset, repeat, args: kept };
    return [kernel, exercise || isSame(given, NO_INPUTS) ? undefined : given];
  });
  return { options: project.options || undefined, argv, stdin, inputs };
}

/** Gives `project` those inputs in place of its own. It must have compiled, so that its arguments have their names. */
export function withInputs(project: Project, { argv, stdin, inputs }: Kept): Project {
  const { kernels } = programOf(project);
  const changed = mapEntries<unknown, KernelChoices>({ ...kernels, ...inputs }, (kernel) => {
    const authors = own(kernels, kernel);
    const { global, local, offset, repeat, args } = own(inputs, kernel) ?? NO_INPUTS;
    const given = mapEntries(args, (name, it) => [name, it ?? own(authors?.args, name)]);
    return [kernel, authors?.exercise ? authors : { ...authors, global, local, offset, repeat, args: given }];
  });
  return withProgram(project, { argv, stdin, kernels: changed });
}
