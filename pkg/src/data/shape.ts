// The rows and columns of a result. A buffer is flat, so they come from the launch that filled it.

import { isRecord } from "./file-value.js";
import { product } from "./numbers.js";

/** What a launch says of sizes. */
export interface Sizes {
  kernel?: string;
  global?: readonly number[];
  args?: object;
}

export type Plane = [rows: number, columns: number];

/** The shape that an argument was given in, NumPy's way round. */
export function shapeGiven(argument: unknown): number[] | undefined {
  if (!isRecord(argument)) return undefined;
  if (Array.isArray(argument.shape)) return argument.shape as number[];
  if ("image" in argument && Array.isArray(argument.size)) return (argument.size as number[]).toReversed();
  // A WGSL struct has its array in its last field.
  return shapeGiven(Object.values(argument).at(-1));
}

/** The planes of the arguments that have one, with that of `name` first. */
function givenPlanes({ kernel = "", args = {} }: Sizes, name: string): Plane[] {
  const planesOf = (argument: unknown): Plane[] => {
    const [rows, columns] = shapeGiven(argument) ?? [];
    return rows && columns ? [[rows, columns]] : [];
  };
  const own = planesOf((args as Record<string, unknown>)[name]);
  const others = Object.values(args).flatMap(planesOf);
  const [a, b] = others;
  const ofProduct: Plane[] = a && b && a[1] === b[0] ? [[a[0], b[1]]] : [];
  const turned = /transpos/i.test(kernel) ? others.map(([rows, columns]): Plane => [columns, rows]) : [];
  return [...own, ...ofProduct, ...turned, ...others];
}

/** The planes that scalars such as `width` and `height`, or the range, suggest. */
function likelyPlanes({ args = {}, global: [x = 1, y = 1] = [] }: Sizes): Plane[] {
  const scalars = Object.entries(args).flatMap(([name, value]) =>
    isRecord(value) ? Object.entries(value) : [[name, value] as const],
  );
  const side = (pattern: RegExp): unknown =>
    scalars.find(([name, value]) => typeof value === "number" && pattern.test(name))?.[1];
  const planes = [
    [side(/height|rows|^(h|ny)$/i), side(/width|col(umn)?s|^(w|nx)$/i)],
    [y, x],
  ];
  return planes.filter((plane): plane is Plane => plane.every((size) => typeof size === "number" && size > 1));
}

/**
 * The shape of the result `name`, whose `items` each have `lanes` numbers: rows, columns, and the numbers in each place if
 * those are several. With `likely`, sizes that were not given as a shape count too.
 */
export function shapeOfResult(
  items: number,
  lanes: number,
  launch: Sizes,
  name: string,
  likely: boolean,
): number[] | undefined {
  const own = shapeGiven((launch.args as Record<string, unknown> | undefined)?.[name]);
  if (own && own.length > 2 && product(own) === items * lanes) return own;
  const volumes = Object.values(launch.args ?? {}).map(shapeGiven);
  const volume = volumes.find((shape) => shape && shape.length > 2 && product(shape) === items);
  if (volume && lanes === 1 && !/transpos/i.test(launch.kernel ?? "")) return volume;
  for (const plane of [...givenPlanes(launch, name), ...(likely ? likelyPlanes(launch) : [])]) {
    const perPlace = items / product(plane);
    const isWhole = perPlace === 1 || (lanes === 1 && (perPlace === 3 || perPlace === 4));
    if (isWhole) return perPlace * lanes > 1 ? [...plane, perPlace * lanes] : plane;
  }
  return undefined;
}
