// Replaces the files that an argument names with their contents.

import { invalidValue, messageOf } from "../errors.js";
import type { KernelReport, ScalarType } from "../bindings/data.js";
import { isRecord, namesFile, type DataFile } from "./file-value.js";
import { ARRAYS } from "./numbers.js";
import type { Guess, Loaded, Reading, Target } from "./read.js";
import { arrayOf } from "./slots.js";

const FILE_KEYS = ["file", "bytes", "column", "pixels", "buffer"];

/** Whether `value` names a file, or is a struct with a field that does. */
export const holdsFile = (value: unknown): boolean =>
  namesFile(value) || (isRecord(value) && Object.values(value).some(namesFile));

/** What gives a file's contents for a parameter. */
export type Load = (file: Omit<DataFile, "bytes"> & Partial<DataFile>, target: Target) => Promise<Loaded>;

/** `suggest` gives the launch that is suggested with nothing given. */
export function targetOf(
  kernel: KernelReport,
  name: string,
  suggest: () => Promise<{ args: Record<string, unknown>; global: readonly number[] }>,
  decode: Target["decode"],
): Target {
  const names = kernel.args.map((argument) => argument.CL_KERNEL_ARG_NAME);
  const layout = kernel.argLayouts[names.indexOf(name)];
  if (!layout) throw invalidValue(`\`${kernel.name}\` has no argument \`${name}\`. It has ${names.join(", ")}.`);
  const guess = (): Promise<Guess | undefined> =>
    suggest().then(
      ({ args, global }) => ({ argument: args[name], global }),
      // The launch itself will tell what is wrong with the kernel.
      () => undefined,
    );
  return { name, layout, guess, decode };
}

/** Rejects with a `CLError` that names the file and the argument. */
export async function loadFile(file: DataFile, target: Target, reading: Reading): Promise<Loaded> {
  const { readData } = await import("./read.js");
  return readData(file, target, reading).catch((error: unknown) => {
    throw invalidValue(`${file.file}, for \`${target.name}\`: ${messageOf(error)}`);
  });
}

/** `value` with the contents of its file. */
export async function withContents(value: unknown, target: Target, load: Load): Promise<unknown> {
  if (!namesFile(value)) {
    if (!holdsFile(value)) return value;
    const fields = Object.entries(value as object).map(async ([key, field]: [string, unknown]) => {
      const type = target.layout.type?.fields?.find(({ name }) => name === key)?.type;
      const guess = async (): Promise<Guess | undefined> => {
        const whole = await target.guess();
        return whole && { ...whole, argument: isRecord(whole.argument) ? whole.argument[key] : undefined };
      };
      const inner = { ...target, name: key, layout: { kind: target.layout.kind, type }, guess };
      return [key, namesFile(field) ? await withContents(field, inner, load) : field] as const;
    });
    return Object.fromEntries(await Promise.all(fields));
  }

  const stranger = Object.keys(value).find((key) => !FILE_KEYS.includes(key));
  if (stranger)
    throw invalidValue(
      `${value.file}, for \`${target.name}\`: a file takes \`column\` and \`pixels\`, not \`${stranger}\`.`,
    );
  const { buffer } = value as { buffer?: ScalarType };
  if (buffer !== undefined) {
    if (!Object.hasOwn(ARRAYS, buffer))
      throw invalidValue(`${value.file}: \`buffer\` must be one of ${Object.keys(ARRAYS).join(", ")}.`);
    const { contents } = await load(value, { ...target, layout: { kind: "buffer", type: arrayOf(buffer) } });
    return { buffer, ...contents };
  }
  const { contents, field } = await load(value, target);
  return field ? { [field]: contents } : contents;
}
