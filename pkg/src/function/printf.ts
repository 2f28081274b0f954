// Reads the records that a kernel's `printf` calls left, and formats them as `src/compiler/builtins/printf.rs` does.

import type { PrintCall } from "../bindings/functions.js";
import { need, readBack } from "./buffers.js";
import type { Binding, Call } from "./description.js";

const BUFFER_BYTES = 4 << 20;
const SPECIFICATION = /%([-+ #0']*)(\*|\d*)(?:\.(\*|\d*))?(?:v\d*)?([hlzjtL]*)([%diouxXfFeEgGaAcsp])/g;

/** A string literal, or the bits of each lane of a number. */
type Operand = string | { bits: number; lanes: bigint[] };

/** One call of `printf`. A fatal one has the text that starts its error, such as `a.cu:3: `. */
interface Print extends Pick<PrintCall, "format" | "operands"> {
  failsAt?: string;
}

interface Specification {
  flags: string;
  precision?: number;
  length: string;
  conversion: string;
}

/** What stands before any zeros of padding, and what comes after. */
type Parts = [prefix: string, body: string, mayUseZeros?: boolean];

const signOf = (isNegative: boolean, flags: string): string =>
  isNegative ? "-" : flags.includes("+") ? "+" : flags.includes(" ") ? " " : "";

function integerParts({ flags, precision, length, conversion }: Specification, lane: bigint, bits: number): Parts {
  const isSigned = "di".includes(conversion);
  const value = BigInt[isSigned ? "asIntN" : "asUintN"]({ hh: 8, h: 16 }[length] ?? bits, lane);
  const radix = conversion === "o" ? 8 : "xX".includes(conversion) ? 16 : 10;
  let digits = value
    .toString(radix)
    .replace(/^[-0]/, "")
    .padStart(precision ?? 1, "0");
  const isMarked = flags.includes("#");
  if (isMarked && radix === 8 && !digits.startsWith("0")) digits = `0${digits}`;
  return [
    isSigned ? signOf(value < 0, flags) : isMarked && radix === 16 && value ? "0x" : "",
    digits,
    precision === undefined,
  ];
}

/** `numerator / denominator`, with a tie going to the even neighbour. JavaScript's `toFixed` rounds it up. */
function rounded(numerator: bigint, denominator: bigint): bigint {
  const [quotient, twiceRest] = [numerator / denominator, 2n * (numerator % denominator)];
  return quotient + BigInt(twiceRest > denominator || (twiceRest === denominator && quotient % 2n === 1n));
}

const withPoint = (digits: string, places: number): string =>
  places ? digits.padStart(places + 1, "0").replace(new RegExp(`.{${places}}$`), ".$&") : digits;

const withoutTrailingZeros = (digits: string): string => (digits.includes(".") ? digits.replace(/\.?0*$/, "") : digits);

/** The digits of `significand × 2^power`, and their exponent if the style has one. */
function floatDigits(
  { flags, precision, conversion }: Specification,
  significand: bigint,
  power: number,
): [string, string] {
  const style = conversion.toLowerCase();
  const signed = (exponent: number, digits: number): string =>
    (exponent < 0 ? "-" : "+") + String(Math.abs(exponent)).padStart(digits, "0");
  if (style === "a") {
    const places = precision ?? 13;
    const digits = withPoint(rounded(significand << BigInt(4 * places), 1n << 52n).toString(16), places);
    return [
      precision === undefined ? withoutTrailingZeros(digits) : digits,
      `p${signed(significand ? power + 52 : 0, 1)}`,
    ];
  }
  const raise = (base: bigint, exponent: number): bigint => base ** BigInt(Math.max(0, exponent));
  const scaled = (places: number): string =>
    String(rounded(significand * raise(2n, power) * raise(10n, places), raise(2n, -power) * raise(10n, -places)));
  const places = style === "g" ? Math.max(precision ?? 6, 1) - 1 : (precision ?? 6);
  if (style === "f") return [withPoint(scaled(places), places), ""];
  // No double has more digits after its point. Rounding may carry into one more digit.
  const EXACT_PLACES = 1074;
  let exponent = significand ? scaled(EXACT_PLACES).length - 1 - EXACT_PLACES : 0;
  if (scaled(places - exponent).length > places + 1) exponent++;
  const isFixed = style === "g" && exponent >= -4 && exponent <= places;
  const digits = withPoint(scaled(places - exponent), isFixed ? places - exponent : places);
  const isTrimmed = style === "g" && !flags.includes("#");
  return [isTrimmed ? withoutTrailingZeros(digits) : digits, isFixed ? "" : `e${signed(exponent, 2)}`];
}

function floatParts(specification: Specification, lane: bigint, bits: number): Parts {
  const { flags, conversion } = specification;
  const fractionBits = bits === 64 ? 52 : bits === 32 ? 23 : 10;
  const top = 2 ** (bits - 1 - fractionBits) - 1;
  const [biased, fraction] = [Number(lane >> BigInt(fractionBits)) & top, BigInt.asUintN(fractionBits, lane)];
  const sign = signOf(BigInt.asIntN(bits, lane) < 0, flags);
  if (biased === top) return [sign, fraction ? "nan" : "inf"];
  let significand = biased ? fraction | (1n << BigInt(fractionBits)) : fraction;
  let power = Math.max(biased, 1) - (top >> 1) - fractionBits;
  // As a double has it.
  for (; significand && significand < 1n << 52n && power > -1074; power--) significand *= 2n;
  const [digits, exponent] = floatDigits(specification, significand, power);
  const point = flags.includes("#") && !digits.includes(".") ? "." : "";
  return [sign + ("aA".includes(conversion) ? "0x" : ""), digits + point + exponent, true];
}

function laneParts(specification: Specification, lane: bigint, bits: number): Parts {
  const { conversion } = specification;
  if (conversion === "c") return ["", String.fromCharCode(Number(lane & 0xffn))];
  if (conversion === "p") return ["0x", lane.toString(16), true];
  return ("diouxX".includes(conversion) ? integerParts : floatParts)(specification, lane, bits);
}

/** A specification that has no operand of its kind appears as it was written. */
function formatted(format: string, operands: Operand[]): string {
  return format.replace(SPECIFICATION, (written: string, ...captures: (string | undefined)[]) => {
    const [flags = "", widthText, precisionText, length = "", conversion = ""] = captures;
    if (conversion === "%") return "%";
    const [width = 0, given] = [widthText, precisionText].map((text) => {
      if (text !== "*") return text === undefined ? text : Number(text);
      return Number(BigInt.asIntN(32, (operands.shift() as { lanes?: bigint[] } | undefined)?.lanes?.[0] ?? 0n));
    });
    const precision = given !== undefined && given >= 0 ? given : undefined;
    const pad = ([prefix, body, mayUseZeros]: Parts): string => {
      const size = Math.abs(width);
      if (flags.includes("-") || width < 0) return (prefix + body).padEnd(size);
      return mayUseZeros && flags.includes("0")
        ? prefix + body.padStart(size - prefix.length, "0")
        : (prefix + body).padStart(size);
    };
    const operand = operands.shift();
    if (operand === undefined || (typeof operand === "string") !== (conversion === "s")) return written;
    if (typeof operand === "string") return pad(["", operand.slice(0, precision)]);
    const text = operand.lanes.map((lane) =>
      pad(laneParts({ flags, precision, length, conversion }, lane, operand.bits)),
    );
    return /[A-Z]/.test(conversion) ? text.join().toUpperCase() : text.join();
  });
}

/** Word 0 counts the rest. A record is its call's number, from 1, and then its lanes. */
function printed(calls: Print[], words: Uint32Array): string {
  need(words[0]! < words.length, `the kernel printed more than the ${BUFFER_BYTES >> 20} MiB that a function takes`);
  let [text, next] = ["", 1];
  const laneOf = (bits: number): bigint => BigInt(words[next++]!) | (bits === 64 ? BigInt(words[next++]!) << 32n : 0n);
  while (next <= words[0]!) {
    const { format, operands, failsAt } = calls[words[next++]! - 1]!;
    const values = operands.map((it) =>
      typeof it === "string" ? it : { bits: it.bits, lanes: Array.from({ length: it.count }, () => laneOf(it.bits)) },
    );
    if (failsAt !== undefined) throw new Error(failsAt + formatted(format, values));
    text += formatted(format, values);
  }
  return text;
}

export interface PrintfBinding extends Binding {
  calls: Print[];
}

export function bindPrintf(binding: PrintfBinding, call: Call): GPUBufferBinding {
  const { onPrintf = (text) => console.log(text.replace(/\n$/, "")) } = call.options;
  const buffer = call.workBuffer(binding, BUFFER_BYTES);
  readBack(call, buffer, BUFFER_BYTES, "the output of `printf` and `assert`", (bytes) => {
    const text = printed(binding.calls, new Uint32Array(bytes.buffer));
    if (text) onPrintf(text);
  });
  call.encoder.clearBuffer(buffer, 0, 4);
  return { buffer };
}
