// The controls of an image or a texture, and of a sampler.

import { html } from "lit";
import { isRecord, namesFile, type DataFile } from "../../data/file-value.js";
import type { ImageArgument, SamplerSettings } from "../../index.js";
import { extent } from "../format.js";
import { picker, sizesField } from "../parts/inputs.js";
import { FILLS, type ArrayHost } from "./array-control.js";
import { fileControl, loadButton } from "./file-control.js";
import type { Part } from "./value-control.js";

type Handle = Pick<Part, "label" | "given" | "guess" | "set">;

const PIXEL_ORDERS = ["R", "RG", "RGBA"];
const PIXEL_TYPES = ["UNORM_INT8", "HALF_FLOAT", "FLOAT", "UNSIGNED_INT8", "UNSIGNED_INT32", "SIGNED_INT32"];
const FILTERS = ["nearest", "linear"] as const;
const ADDRESSING = ["none", "clamp-to-edge", "clamp", "repeat", "mirrored-repeat"] as const;

/** The `usual` names, and `current` even if it is not among them. */
const choices = <T extends string>(usual: readonly T[], current: T): [T, string][] =>
  [...new Set([...usual, current])].map((name) => [name, name]);

export function imageControl({ label, given, guess, set }: Handle, { refuse }: ArrayHost): unknown {
  const load = loadButton(label, set, refuse);
  if (namesFile(given)) return [fileControl(label, given as DataFile, undefined, set), load];
  const argument = { ...(guess as ImageArgument | undefined), ...(given as ImageArgument | undefined) };
  const { image, size, order = "RGBA", type = "FLOAT", data } = argument;
  if (!size) return load;
  if (data) return [html`<span>${extent(size)} given pixels</span>`, load];
  const change = (changes: Partial<ImageArgument>): void =>
    set({ ...((given ?? guess) as object), image, size, order, type, ...changes });
  const fill = String((((given ?? guess) as ImageArgument).fill as string | undefined) ?? "zero");
  const fills = FILLS.some(([id]) => id === fill) ? FILLS : [...FILLS, [fill, fill] as const];
  return [
    sizesField(`Size of ${label}`, [...size], [...size], (sizes) => change({ size: sizes ?? size })),
    picker("order", order, choices(PIXEL_ORDERS, order), (choice) => change({ order: choice })),
    picker("type", type, choices(PIXEL_TYPES, type), (choice) => change({ type: choice, range: undefined })),
    picker("of", fill, [...fills], (choice) => change({ fill: choice as ImageArgument["fill"] })),
    load,
  ];
}

/** WGSL's samplers always take normalised coordinates. */
export function samplerControl({ given, guess, set }: Handle, isWgsl: boolean): unknown {
  const shown = given ?? guess;
  const sampler = (isRecord(shown) ? (shown.sampler ?? shown) : {}) as SamplerSettings;
  const { normalized, addressing = "clamp-to-edge", filter = "nearest" } = sampler;
  const change = (changes: SamplerSettings): void => set({ sampler: { ...sampler, ...changes } });
  const units = normalized ? "normalized" : "pixels";
  const modes = ADDRESSING.filter((mode) => !isWgsl || (mode !== "none" && mode !== "clamp"));
  return [
    !isWgsl &&
      picker("coordinates", units, choices(["pixels", "normalized"], units), (choice) =>
        change({ normalized: choice === "normalized" }),
      ),
    picker("addressing", addressing, choices(modes, addressing), (choice) => change({ addressing: choice })),
    picker("filter", filter, choices(FILTERS, filter), (choice) => change({ filter: choice })),
  ].filter(Boolean);
}
