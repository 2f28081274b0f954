// Reads and writes data files for types that are spelt out here, with no kernel.

import { readFileSync } from "node:fs";
import { decodeSource } from "clscope";
import { tsImport } from "tsx/esm/api";

const [{ readData }, { writeContents }] = await Promise.all(
  ["read", "write"].map((name) => tsImport(`../../../pkg/src/data/${name}.ts`, import.meta.url)),
);

const SIZES = { char: 1, short: 2, int: 4, long: 8, half: 2, float: 4, double: 8 };

export const fixture = (name) => readFileSync(new URL(`../../fixtures/data/${name}`, import.meta.url));

export function vector(element, lanes = 1) {
  const size = SIZES[element.replace(/^u/, "")] * (lanes === 3 ? 4 : lanes);
  return {
    name: element + (lanes > 1 ? lanes : ""),
    kind: lanes > 1 ? "vector" : "scalar",
    element,
    lanes,
    size,
    align: size,
  };
}

export const BODY = {
  name: "Body",
  kind: "struct",
  size: 48,
  fields: [
    { name: "mass", offset: 0, type: vector("float") },
    { name: "at", offset: 16, type: vector("float", 3) },
    { name: "id", offset: 32, type: vector("ulong") },
  ],
};

function pointerTo(type) {
  const item = typeof type === "string" ? vector(type) : type;
  return { kind: "array", item, stride: item.size };
}

/** `type` is that of the buffer's items. `guess` stands for the suggested launch. */
export async function load(content, { name = "data.csv", type = "float", argument = "in", guess, ...choices } = {}) {
  const bytes = new Uint8Array(await new Blob([content]).arrayBuffer());
  const layout = type === "image" ? { kind: "image" } : { kind: "buffer", type: pointerTo(type) };
  const reading = { notes: [] };
  const target = { name: argument, layout, guess: async () => guess, decode: decodeSource };
  return { ...(await readData({ file: name, bytes, ...choices }, target, reading)).contents, ...reading };
}

const VIEWS = { float: Float32Array, short: Int16Array, uchar: Uint8Array };

export async function numbersOf(content, options = {}) {
  const { data } = await load(content, options);
  return [...(data instanceof ArrayBuffer ? new VIEWS[options.type ?? "float"](data) : data)];
}

export const save = (data, format, { type = "float", ...options } = {}) =>
  writeContents({ data }, { format, type: pointerTo(type), ...options });
