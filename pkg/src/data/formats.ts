// Tells a data file's format, by its first bytes and only then by its name. Nothing with a header passes for bare values.

/* eslint-disable no-control-regex */

export type Format = "npy" | "text" | "bytes" | { picture: string };

const SNIFFED_BYTES = 1024;

const PICTURES: [name: string, start: RegExp][] = [
  ["PNG", /^\x89PNG/],
  ["JPEG", /^\xff\xd8\xff[\xc0-\xfe]/],
  ["WebP", /^RIFF....WEBP/s],
  ["GIF", /^GIF8[79]a/],
  ["BMP", /^BM.{12}[\x0c\x10\x28\x34\x38\x40\x6c\x7c]\0\0\0/s],
  ["TIFF", /^(II[*+]\0|MM\0[*+])/],
  ["AVIF", /^....ftypavi[fs]/s],
  ["HEIC", /^....ftyp(hei[cxms]|hev[cxms]|m[is]f1)/s],
  ["JPEG XL", /^\0\0\0\x0cJXL /],
  ["JPEG 2000", /^(\0\0\0\x0cjP {2}|\xff\x4f\xff\x51)/],
  ["Netpbm", /^P[1-7fF]\s+(#.*\s+)*(\d+\s+\d|WIDTH)/],
  ["OpenEXR", /^v\/1\x01/],
  ["Radiance", /^#\?(RADIANCE|RGBE)/],
  ["Photoshop", /^8BPS\0/],
  ["QOI", /^qoif/],
  ["DDS", /^DDS \x7c/],
  ["KTX", /^\xabKTX/],
  ["SVG", /^(\xef\xbb\xbf)?\s*<.*?\bsvg\b/s],
];
/** Some of these formats have no mark of their own, and a damaged file has lost it. */
const PICTURE_NAME =
  /\.(a?png|jpe?g|jfif|webp|gif|bmp|tiff?|avif|hei[cf]|jxl|jp2|p[bgpnaf]m|exr|hdr|psd|tga|ico|pcx|svg)$/i;

const REFUSALS: [start: RegExp, reason: string][] = [
  [/^PK\x03\x04.{26}[^/\0]*\.npy/s, "It is an .npz archive. Save the one array with `numpy.save`."],
  [/^(PK\x03\x04|\xd0\xcf\x11\xe0)/, "It is a spreadsheet or an archive. Save the table as CSV."],
  [/^(\x1f\x8b\x08[\0-\x1f]|\x28\xb5\x2f\xfd|\xfd7zXZ|BZh\d1AY)/, "It is compressed. Unpack it first."],
  [
    /^(\x89HDF|MATLAB \d|PAR1|%PDF-|RIFF....[A-Z ]{4}|....ftyp)/s,
    "Its format is not one of CSV, .npy, a picture or bare values.",
  ],
];

const TEXT_NAME = /\.(csv|tsv|txt)$/i;
const BYTES_NAME = /\.(bin|raw)$/i;
const CONTROL_CHARACTER = /[\0-\x08\x0e-\x1f]/;
const ASCII_LINE = /^[\t -~]+$/m;

/** `decode` gives the text of some bytes, or rejects. */
export async function formatOf(
  bytes: Uint8Array,
  name: string,
  decode: (bytes: Uint8Array) => Promise<string>,
): Promise<Format> {
  const head = bytes.slice(0, SNIFFED_BYTES);
  const start = String.fromCharCode(...head);
  if (start.startsWith("\x93NUMPY")) return "npy";
  const [picture] = PICTURES.find(([, pattern]) => pattern.test(start)) ?? [];
  if (picture) return { picture };
  const [, refusal] = REFUSALS.find(([pattern]) => pattern.test(start)) ?? [];
  if (refusal) throw new Error(refusal);
  const extension = PICTURE_NAME.exec(name)?.[1];
  if (extension) return { picture: extension.toUpperCase() };
  if (/\.np[yz]$/i.test(name)) throw new Error("It does not start as NumPy's files do. Name bare values `.bin`.");
  if (BYTES_NAME.test(name)) return "bytes";
  if (TEXT_NAME.test(name)) return "text";
  const text = await decode(head).catch((error: Error) => {
    if (error.name === "CL_INVALID_VALUE") return "";
    throw error;
  });
  // A table's headings may be in any script, but its rows are ASCII.
  return ASCII_LINE.test(text) && !CONTROL_CHARACTER.test(text) ? "text" : "bytes";
}
