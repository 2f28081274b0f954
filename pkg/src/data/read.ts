// A data file as the argument of a kernel.

import type { ArgumentLayout, ScalarType, TypeLayout } from "../bindings/data.js";
import type { ImageArgument, TypedArray } from "../launch-arguments.js";
import { parseCsv } from "./csv.js";
import { decodePicture } from "./decode-picture.js";
import { checkFileSize, type ColumnChoice, type DataFile, type Pixels } from "./file-value.js";
import { formatOf } from "./formats.js";
import { parseNpy } from "./npy.js";
import { counted, isFloat, product } from "./numbers.js";
import { NUMBERS_IN_PIXEL, ownPixels, pictureNumbers, type Picture } from "./picture.js";
import { arrayIn, arrayOf, slotsOf, type Slot } from "./slots.js";
import { columnLabels, readTable, type Numbers, type Table } from "./table.js";

/** Text takes twenty times its size in memory while it is read. */
const MAX_TEXT_BYTES = 64 << 20;

/** What the launch that is suggested with nothing given says of an argument. */
export interface Guess {
  argument: unknown;
  global: readonly number[];
}

/** The parameter that a file is for. */
export interface Target {
  name: string;
  layout: Pick<ArgumentLayout, "kind" | "type" | "binding">;
  /** Only asked where the type leaves the form of a pixel open. */
  guess(): Promise<Guess | undefined>;
  decode(bytes: Uint8Array): Promise<string>;
}

/** What was learnt of a file. It is filled in as the file is read, so that the choices can be offered after an error too. */
export interface Reading {
  /** What was passed over or assumed. */
  notes: string[];
  /** Of a table with several columns: how to choose each that has numbers. */
  columns?: string[];
  /** The columns that were read. */
  used?: string[];
  /** The shape of the numbers that a table gave. */
  shape?: number[];
  /** Of a picture: its width and height, and the form that its pixels took. */
  size?: number[];
  pixels?: Pixels;
}

export type LoadedBuffer = Numbers | { data: ArrayBuffer; length: number };
export type LoadedImage = Pick<ImageArgument, "image" | "size" | "order" | "type"> & { data: TypedArray };
/** `field` is the array of a WGSL struct that the contents are for. */
export type Loaded = { contents: LoadedBuffer | LoadedImage; field?: string };

type Content = { picture: Picture } | { table: Table; type: ScalarType } | { bytes: Uint8Array };

async function open(source: DataFile, target: Target, wantsIntegers: boolean, reading: Reading): Promise<Content> {
  const { file, bytes, column, pixels } = source;
  checkFileSize(bytes.length);
  const format = await formatOf(bytes, file, target.decode);
  if (pixels && typeof format !== "object") throw new Error(`It is no picture, so it cannot be read as "${pixels}".`);
  if (column !== undefined && format !== "npy" && format !== "text")
    throw new Error("It is no table, so it has no columns.");
  if (typeof format === "object") {
    const picture = await decodePicture(bytes, format.picture);
    reading.size = [picture.width, picture.height];
    return { picture };
  }
  if (format === "bytes") return { bytes };
  if (format === "text" && bytes.length > MAX_TEXT_BYTES)
    throw new Error(`It is larger than the limit of ${MAX_TEXT_BYTES >> 20} MiB for text. Save it as .npy.`);
  const table =
    format === "npy"
      ? parseNpy(bytes)
      : { ...parseCsv(await target.decode(bytes), wantsIntegers, reading.notes), type: "float" as const };
  if (table.columns.length > 1)
    reading.columns = columnLabels(table.columns).filter((_, index) => table.columns[index]?.isNumeric);
  return { table, type: table.type };
}

const choiceOf = ({ column }: DataFile): ColumnChoice[] => (column === undefined ? [] : [column].flat());
const plainSlots = (type: ScalarType): Slot[] => slotsOf(arrayOf(type).item!);

/** For a buffer of plain numbers, the kernel's indices tell how many it takes for a pixel. */
async function usualPixels(picture: Picture, slots: Slot[], target: Target, field?: string): Promise<Pixels> {
  if (slots.length > 1) return slots.length === 3 ? "rgb" : "rgba";
  const { argument, global = [] } = (await target.guess()) ?? {};
  const array = (field ? (argument as Record<string, unknown> | undefined)?.[field] : argument) as
    { length?: number } | undefined;
  const perWorkItem = Math.round((array?.length ?? 0) / product(global));
  if (perWorkItem === 3 || perWorkItem === 4) return perWorkItem === 3 ? "rgb" : "rgba";
  if (slots[0]?.type === "uint") return "packed";
  return perWorkItem === 1 && global.length === 2 ? "grey" : ownPixels(picture);
}

function fromBytes(bytes: Uint8Array, { item, stride }: TypeLayout): LoadedBuffer {
  const size = stride || 1;
  if (bytes.length % size)
    throw new Error(`Its ${counted(bytes.length, "byte")} are not a whole number of ${item?.name} values.`);
  // A Node Buffer's own `slice` would not copy.
  return { data: new Uint8Array(bytes).buffer, length: bytes.length / size };
}

async function readBuffer(source: DataFile, target: Target, reading: Reading): Promise<Loaded> {
  const { array, field } = arrayIn(target.layout.type) ?? {};
  if (!array?.item || target.layout.kind === "local")
    throw new Error(`\`${target.name}\` is no buffer or image, so it takes no file.`);
  const typed = slotsOf(array.item);
  const content = await open(source, target, typed.length > 0 && !typed.some(({ type }) => isFloat(type)), reading);
  if ("bytes" in content) return { contents: fromBytes(content.bytes, array), field };
  // A `void*` takes the file's own type.
  const slots = typed.length ? typed : plainSlots("table" in content ? content.type : "uchar");
  if ("table" in content)
    return { contents: readTable(content.table, slots, target.name, choiceOf(source), reading), field };

  const { picture } = content;
  const { type } = slots[0]!;
  const pixels = (reading.pixels = source.pixels ?? (await usualPixels(picture, slots, target, field)));
  const channels = NUMBERS_IN_PIXEL[pixels];
  const fillsItems =
    slots.length === 1 ||
    slots.length === channels ||
    (source.pixels && (picture.width * channels) % slots.length === 0);
  if (!fillsItems || slots.some((slot) => slot.type !== type))
    throw new Error(`Pixels as "${pixels}" do not make items of type ${array.item.name}.`);
  const row =
    slots.length > 1
      ? [(picture.width * channels) / slots.length, slots.length]
      : [picture.width, ...(channels > 1 ? [channels] : [])];
  return {
    contents: { data: pictureNumbers(picture, pixels, type, reading.notes), shape: [picture.height, ...row] },
    field,
  };
}

/** The type of the numbers that fill an image, by its channel type. */
const CHANNEL_TYPES: Record<string, ScalarType> = {
  UNORM_INT8: "uchar",
  UNORM_INT16: "ushort",
  UNSIGNED_INT8: "uchar",
  UNSIGNED_INT16: "ushort",
  UNSIGNED_INT32: "uint",
  SIGNED_INT8: "char",
  SIGNED_INT16: "short",
  SIGNED_INT32: "int",
  HALF_FLOAT: "half",
  FLOAT: "float",
};
const AXES: Record<string, number> = { "1d": 1, "1d-buffer": 1, "1d-array": 2, "2d": 2, "2d-array": 3, "3d": 3 };
const ORDERS = ["R", "RG", undefined, "RGBA"];

/** The channel type for numbers of `type` that the kernel can read as it reads `usual`. */
function channelType(type: ScalarType, usual: string): string {
  if (usual.startsWith("UNSIGNED"))
    return { uchar: "UNSIGNED_INT8", ushort: "UNSIGNED_INT16" }[type as string] ?? "UNSIGNED_INT32";
  if (usual.startsWith("SIGNED")) return "SIGNED_INT32";
  return { uchar: "UNORM_INT8", ushort: "UNORM_INT16" }[type as string] ?? "FLOAT";
}

async function readImage(source: DataFile, target: Target, reading: Reading): Promise<LoadedImage> {
  const guessed = (await target.guess())?.argument as Partial<ImageArgument> | undefined;
  const { image = "2d", order: usualOrder = "RGBA", type: usualType = "FLOAT" } = guessed ?? {};
  const axes = AXES[image] ?? 2;
  const content = await open(source, target, usualType.includes("SIGNED"), reading);
  if ("bytes" in content)
    throw new Error("Bare values do not tell an image's size. Give a picture, a .npy file or a table.");
  if ("picture" in content) {
    const { picture } = content;
    if (axes !== 2) throw new Error(`It is a picture, but \`${target.name}\` is a ${image} image.`);
    const pixels = (reading.pixels = source.pixels ?? (["R", "DEPTH"].includes(usualOrder) ? "grey" : "rgba"));
    if (pixels !== "grey" && pixels !== "rgba") throw new Error('The pixels of an image are "grey" or "rgba".');
    // Not every adapter has normalised textures of 16 bits, and a depth texture holds floats.
    const isBytes = picture.data instanceof Uint8Array && usualOrder !== "DEPTH";
    const type = channelType(isBytes ? "uchar" : "float", usualType);
    const order = pixels === "rgba" ? "RGBA" : usualOrder === "DEPTH" ? usualOrder : "R";
    const data = pictureNumbers(picture, pixels, CHANNEL_TYPES[type]!, reading.notes);
    return { image, size: [picture.width, picture.height], order, type, data };
  }

  const type = channelType(content.type, usualType);
  const { data, shape } = readTable(
    content.table,
    plainSlots(CHANNEL_TYPES[type]!),
    target.name,
    choiceOf(source),
    reading,
  );
  const order = ORDERS[(shape[axes] ?? 1) - 1];
  if (!order || shape.length < axes || shape.length > axes + 1)
    throw new Error(
      `Its shape is ${shape.join(" × ")}, but a ${image} image has ${counted(axes, "side")} and 1, 2 or 4 channels.`,
    );
  return { image, size: shape.slice(0, axes).reverse(), order, type, data: data as TypedArray };
}

/** Rejects with an `Error` whose message calls the file "it". */
export async function readData(source: DataFile, target: Target, reading: Reading): Promise<Loaded> {
  if (source.pixels !== undefined && !Object.hasOwn(NUMBERS_IN_PIXEL, source.pixels))
    throw new Error(`\`pixels\` must be one of ${Object.keys(NUMBERS_IN_PIXEL).join(", ")}.`);
  return target.layout.kind === "image"
    ? { contents: await readImage(source, target, reading) }
    : readBuffer(source, target, reading);
}
