// From a project to the setup of its shown kernel on its chosen device, which is all that views read.

import type { LocalArgument, Setup } from "../setup.js";
import { choicesOf, inputsOf, programOf, type Given, type GivenValue, type Project } from "./project.js";
import { isRecord, isSame, mapEntries, own } from "./records.js";

const kindOf = (type: string): string | undefined => type.split(" ")[0];
/** The end of a parameter's type, if it holds scalars or vectors. */
const NUMBERS = /^\w+ (u?(?:char|short|int|long)|half|float|double)(\d*)$/;

/**
 * `given` as a parameter of `type` takes it. Numbers keep their values, never their bits, so bytes that were given for
 * another type give `undefined`.
 */
function converted({ value, type: givenFor }: Given, type: string): GivenValue | undefined {
  if (givenFor === undefined || givenFor === type) return value;
  if (kindOf(givenFor) !== kindOf(type) || value instanceof ArrayBuffer) return undefined;
  if (!isRecord(value)) return value;
  const isRawFile = typeof value.file === "string" && /\.(bin|raw)$/i.test(value.file);
  const isText = typeof (value.bytes ?? value.base64) === "string";
  if (isRawFile || isText || value.data instanceof ArrayBuffer) return undefined;
  const form = ["buffer", "scalar"].find((key) => typeof value[key] === "string");
  if (!form) return value;
  const [, element, lanes] = NUMBERS.exec(type) ?? [];
  if (!element || !NUMBERS.test(givenFor)) return undefined;
  return { ...value, [form]: form === "scalar" ? element + lanes : element };
}

/** The parameters of the shown kernel that cannot take what was given for them. */
export function misfitsOf(project: Project): string[] {
  const { args, parameters = [] } = choicesOf(project);
  return parameters.flatMap(({ name, type }) => {
    const given = own(args, name);
    return given && converted(given, type) === undefined ? name : [];
  });
}

function argumentsOf(project: Project): Pick<Setup, "args" | "localArgs"> {
  const { args: given, parameters: known, exercise } = choicesOf(project);
  const parameters = known ?? [];
  // An exercise may give WGSL variables that the entry point does not use yet.
  const isSpare = ({ type }: Given): boolean => Boolean(type || (known && exercise?.expect?.reference));
  const localArgs: Record<number, LocalArgument> = {};
  const args = mapEntries(given, (name, argument) => {
    const index = parameters.findIndex((parameter) => parameter.name === name);
    const type = parameters[index]?.type;
    const value = type ? converted(argument, type) : isSpare(argument) ? undefined : argument.value;
    const position = type ? index : Number(name);
    const mayBeLocal = type ? kindOf(type) === "local" : position >= 0;
    if (!mayBeLocal || !isRecord(value) || typeof value.local !== "number") return [name, value];
    localArgs[position] = { bytes: value.local, perItem: value.perItem === true };
    return [name, undefined];
  });
  return { args: Object.keys(args).length ? args : undefined, localArgs };
}

/** The setup leaves out the logs, since only the compiler can tell which of them applies. */
export function setupOf(project: Project): Setup {
  const { files, main, options, device = "" } = project;
  const { language, kernel } = programOf(project);
  const choices = choicesOf(project);
  const inputs = inputsOf(choices);
  const { exercise } = choices;
  const isAsSet = exercise && isSame(inputs, inputsOf(exercise.inputs)) && !misfitsOf(project).length;
  return {
    source: files[main] ?? "",
    fileName: main,
    includes: mapEntries(files, (path, text) => [path, path !== main && typeof text === "string" ? text : undefined]),
    language,
    options,
    kernel,
    device: own(project.profiles, device) ?? project.device,
    subGroupSize: own(project.lanes, device),
    registers: own(choices.registers, device),
    ...inputs,
    ...argumentsOf(project),
    expect: isAsSet ? exercise.expect : undefined,
  };
}
