// The launch at the size that times are for, and the choice of that size.

import type { TemplateResult } from "lit";
import type { KernelReport, SuggestedLaunch } from "../../index.js";
import type { Engine } from "../engine.js";
import { picker } from "../parts/inputs.js";
import { AS_LAUNCHED } from "../project/elements.js";
import { withChoices } from "../project/project.js";
import { isSame, mapEntries, own } from "../project/records.js";
import { completeLaunch } from "../run/complete.js";
import type { Session } from "../session.js";
import type { Setup } from "../setup.js";

const SIZES = [20, 22, 24, 26].map((power) => 2 ** power);

/** The launch at a size. Of what the user gave, the larger one keeps all that does not follow the size, such as a radius. */
export async function launchAt(
  elements: number,
  setup: Setup,
  kernel: KernelReport,
  engine: Engine,
): Promise<SuggestedLaunch> {
  if (elements === AS_LAUNCHED) return completeLaunch(setup, kernel, engine);
  const open = { ...setup, global: undefined, offset: undefined, repeat: undefined, args: undefined };
  const large = await completeLaunch(open, kernel, engine, elements);
  if (!setup.args) return large;
  const small = await completeLaunch(open, kernel, engine);
  const isFixed = (name: string): boolean => isSame(own(small.args, name), own(large.args, name));
  const args = mapEntries(setup.args, (name, value) => [name, isFixed(name) ? value : undefined]);
  return Object.keys(args).length ? completeLaunch({ ...open, args }, kernel, engine, elements) : large;
}

export const sizeName = (elements: number): string =>
  elements === AS_LAUNCHED ? "as it runs" : `${elements / 2 ** 20} million elements`;

export function sizePicker(session: Session, elements: number): TemplateResult {
  const choices = [...new Set([AS_LAUNCHED, ...SIZES, elements])].map(
    (size) => [String(size), sizeName(size)] as const,
  );
  const choose = (size: string): void => session.change((project) => withChoices(project, { elements: Number(size) }));
  return picker("Size", String(elements), choices, choose);
}
