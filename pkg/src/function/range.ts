// A call's work-items: its sizes, checked and completed by the rules of `src/cl/runtime/work_size.rs`, and its dispatches.

import { isCount, need, product } from "./buffers.js";
import type { Description, Range, Triple } from "./description.js";
import type { CallOptions, CallSizes } from "./types.js";

/** The shaders keep ids in signed 32-bit numbers. */
const MAX_ID = 2 ** 31 - 1;
const MAX_DISPATCHES = 2 ** 16;

export const triple = (make: (axis: 0 | 1 | 2) => number): Triple => [make(0), make(1), make(2)];

function listOf(sizes: CallSizes | undefined, name: string): number[] | undefined {
  if (sizes === undefined) return undefined;
  const list = typeof sizes === "number" ? [sizes] : Array.from(sizes ?? []);
  need(list.length > 0 && list.length <= 3 && list.every(isCount), `\`${name}\` must be one to three whole numbers`);
  return list;
}

/** The hint if it fits, and otherwise the largest divisors within the usual size, starting with x. */
function chooseLocal({ sizeHint, usualItems }: Description, global: Triple, { limits }: GPUDevice): Triple {
  const divides = sizeHint?.every((size, axis) => global[axis]! % size === 0);
  if (sizeHint && divides && product(sizeHint) <= limits.maxComputeInvocationsPerWorkgroup) return sizeHint;
  let room = usualItems;
  return triple((axis) => {
    let size = room;
    while (global[axis] % size) size--;
    room = Math.floor(room / size);
    return size;
  });
}

export function rangeOf(kernel: Description, options: CallOptions, device: GPUDevice): Range {
  const { requiredSize, mostItems = Infinity } = kernel;
  const [global, grid, local, block, offset] = (["global", "grid", "local", "block", "offset"] as const).map((name) =>
    listOf(options[name], name),
  );
  const [counts, group] = [global ?? grid, local ?? block];
  const isComplete = grid ? !global && (group ?? requiredSize) : global;
  need(counts && isComplete && !(local && block), "give `global` and perhaps `local`, or `grid` and `block`");
  const dimensions = global?.length ?? Math.max(counts.length, group?.length ?? 0);
  const agree = [global && group, offset].every((list) => !list || list.length === dimensions);
  need(agree, "the sizes and the offset must have the same number of dimensions");

  const padded = (list: number[]): Triple => triple((axis) => list[axis] ?? 1);
  const size = group ? padded(group) : (requiredSize ?? chooseLocal(kernel, padded(counts), device));
  need(product(size) > 0 && product(size) <= mostItems, `this kernel cannot have a local size of ${size.join()}`);
  need(size.join() === (requiredSize ?? size).join(), `the kernel requires a local size of ${requiredSize?.join()}`);
  const first = triple((axis) => offset?.[axis] ?? 0);
  need(!(kernel.isWgsl && first.some(Boolean)), "WGSL has no global offset");
  const groups = triple((axis) => {
    const items = padded(counts)[axis] * (grid ? size[axis] : 1);
    const advice = "round it up, and let the kernel skip the extra work-items";
    need(
      items % size[axis] === 0,
      `the global size ${items} is no multiple of the local size ${size[axis]}; ${advice}`,
    );
    need(first[axis] + items <= MAX_ID, `global ids must be below ${MAX_ID}`);
    return items / size[axis];
  });
  return { local: size, offset: first, groups, dimensions: [dimensions], firstGroup: [0, 0, 0], firstItem: [0, 0, 0] };
}

/** Cuts a range into boxes of at most `side` groups along each axis, and `most` in all. Each has its count of groups. */
export function dispatchesOf(range: Range, side: number, most: number): [Range, Triple][] {
  const box = triple((axis) => {
    const size = Math.min(range.groups[axis], side, most);
    most = Math.floor(most / size);
    return size;
  });
  const counts = triple((axis) => Math.ceil(range.groups[axis] / box[axis]));
  need(product(counts) <= MAX_DISPATCHES, `the call needs more than ${MAX_DISPATCHES} dispatches`);
  return Array.from({ length: product(counts) }, (_, index) => {
    const firstGroup = triple(
      (axis) => (Math.floor(index / product(counts.slice(0, axis))) % counts[axis]) * box[axis],
    );
    const firstItem = triple((axis) => firstGroup[axis] * range.local[axis]);
    return [
      { ...range, firstGroup, firstItem },
      triple((axis) => Math.min(box[axis], range.groups[axis] - firstGroup[axis])),
    ];
  });
}
