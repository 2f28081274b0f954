// Exercises: compares what a launch gave with what its author expects.

import type { LaunchResult } from "../../index.js";
import { valuesOf } from "./values.js";

/** The `expect` of an exercise's launch. As in launches, a number may be written as a string. */
export interface Expectation {
  /** By argument index: all of a buffer's `data`, or the values `at` some indices. */
  args?: Record<
    string,
    {
      data?: (number | string)[];
      at?: Record<string, number | string>;
      /** A value matches within `tolerance × max(1, |expected|)`. */
      tolerance?: number;
    }
  >;
  /** The lines that the kernel prints, in any order. */
  printf?: string;
}

function matches(actual: number | bigint | undefined, expected: number | string, tolerance: number): boolean {
  if (actual === undefined) return false;
  if (typeof actual === "bigint" && !tolerance) return String(actual) === String(expected);
  const [got, wanted] = [Number(actual), Number(expected)];
  if (!Number.isFinite(wanted)) return Object.is(got, wanted);
  // A `float` holds the nearest value to a decimal such as 0.1.
  const rounded = !Number.isInteger(wanted) && got === Math.fround(wanted);
  return rounded || Math.abs(got - wanted) <= tolerance * Math.max(1, Math.abs(wanted));
}

const sortedLines = (text: string): string => text.trimEnd().split("\n").sort().join("\n");

/** A sentence for each way in which `result` is not as expected. `names` are the arguments'. */
export function mismatches(expect: Expectation, result: LaunchResult, names: string[]): string[] {
  const found = Object.entries(expect.args ?? {}).flatMap(([index, { data, at, tolerance = 0 }]) => {
    const [name, values] = [names[Number(index)] ?? `Argument ${index}`, valuesOf(result, Number(index))];
    if (!values) return [`${name} is not a buffer.`];
    return Object.entries({ ...data, ...at } as Record<string, number | string>)
      .filter(([position, expected]) => !matches(values[Number(position)], expected, tolerance))
      .map(
        ([position, expected]) =>
          `${name}[${position}] is ${values[Number(position)] ?? "missing"}, and should be ${expected}.`,
      );
  });
  const printed = expect.printf === undefined || sortedLines(expect.printf) === sortedLines(result.printf);
  return printed ? found : [...found, "The printed text is not as expected."];
}
