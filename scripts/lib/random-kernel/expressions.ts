// Integer expressions with no side effects and no undefined or implementation-defined results.

import type { Random } from "./random.js";

export const INTEGERS = ["char", "uchar", "short", "ushort", "int", "uint", "long", "ulong"] as const;
export type Integer = (typeof INTEGERS)[number];

const bitsOf = (type: Integer): number => 8 << (INTEGERS.indexOf(type) >> 1);
const isSigned = (type: Integer): boolean => !type.startsWith("u");

/** What an expression may use. */
export interface Scope {
  /** Each function writes an lvalue. Its argument writes an index below a given limit. */
  places: { type: Integer; spell: (index: (limit: number) => string) => string }[];
  /** Values that must not be assigned, such as loop counters. */
  values: string[];
  /** Variables of type `uint4`. */
  vectors: string[];
  /** Pure functions of two integers. */
  functions: string[];
}

export class Expressions {
  constructor(
    private readonly random: Random,
    public scope: Scope,
  ) {}

  /** `int` and `uint` are as common as all others together. */
  type(): Integer {
    return this.random.pick(this.random.chance(0.5) ? INTEGERS : (["int", "uint"] as const));
  }

  literal(type: Integer): string {
    const { random } = this;
    const bits = BigInt(bitsOf(type));
    const value = random.oneOf(
      () => BigInt(random.below(5)),
      () => BigInt(random.below(70)) - 4n,
      () => (1n << BigInt(random.below(Number(bits)))) - BigInt(random.below(2)),
      () => (BigInt(random.word()) << 32n) | BigInt(random.word()),
    );
    return `(${type})0x${BigInt.asUintN(Number(bits), value).toString(16)}${bits > 32 ? "UL" : "U"}`;
  }

  index(limit: number, depth = 1): string {
    return this.random.chance(0.5) ? `${this.random.below(limit)}` : `${this.of("uint", depth)} % ${limit}U`;
  }

  place(depth: number): { type: Integer; text: string } {
    const { type, spell } = this.random.pick(this.scope.places);
    return { type, text: spell((limit) => (depth > 0 ? this.index(limit, depth - 1) : `${this.random.below(limit)}`)) };
  }

  /** An expression of exactly this type. */
  of(type: Integer, depth: number): string {
    const { random, scope } = this;
    if (depth <= 0 || random.chance(0.15)) {
      if (random.chance(0.25)) return this.literal(type);
      return `(${type})${random.chance(0.3) ? random.pick(scope.values) : this.place(depth).text}`;
    }
    return `(${type})(${this.operation(random.chance(0.7) ? type : this.type(), depth - 1)})`;
  }

  private operation(type: Integer, depth: number): string {
    const { random, scope } = this;
    const operand = (): string => this.of(type, depth);
    // Signed arithmetic could overflow, and narrow types are promoted to signed ones.
    const wrapping = (): string => `(${bitsOf(type) > 32 ? "ulong" : "uint"})${operand()}`;
    const arithmetic = (): string => `${wrapping()} ${random.pick(["+", "+", "-", "*"])} ${wrapping()}`;
    return random.oneOf(
      arithmetic,
      arithmetic,
      () => `${operand()} ${random.pick(["&", "|", "^"])} ${operand()}`,
      () => `${wrapping()} << ${this.of("uint", depth)}`,
      () => `${operand()} >> ${this.of("uint", depth)}`,
      () => `${operand()} ${random.pick(["/", "%"])} ${this.divisor(type, depth)}`,
      () => random.pick(["~", "!", "-"]) + wrapping(),
      () => `${this.condition(depth)} ? ${operand()} : ${operand()}`,
      () => this.condition(depth),
      () => this.builtin(type, operand),
      () => this.throughFloat(depth),
      () => (scope.vectors.length > 0 ? `(${this.vector(depth)}).${random.pick([..."xyzw"])}` : operand()),
      () => (scope.functions.length > 0 ? `${random.pick(scope.functions)}(${operand()}, ${operand()})` : operand()),
    );
  }

  /** A divisor that is neither 0 nor -1, so that division is defined. */
  private divisor(type: Integer, depth: number): string {
    if (this.random.chance(0.3)) return `${this.random.pick([1, 2, 3, 7, 8, 10, 64])}`;
    const value = this.of(type, depth);
    return isSigned(type) ? `(${type})((${value} | 2) & ~1)` : `(${type})(${value} | 1)`;
  }

  private builtin(type: Integer, operand: () => string): string {
    const { random } = this;
    const binary = ["min", "max", "hadd", "rhadd", "add_sat", "sub_sat", "mul_hi", "rotate"];
    return random.oneOf(
      () => `${random.pick(["clz", "popcount", `convert_${this.type()}_sat`])}(${operand()})`,
      () => `${random.pick(binary)}(${operand()}, ${operand()})`,
      () => `${random.pick(["bitselect", "select"])}(${operand()}, ${operand()}, ${operand()})`,
      () => `clamp(${operand()}, (${type})3, (${type})100)`,
    );
  }

  /** Small multiples of a quarter, so that nothing is rounded and no order of evaluation matters. */
  private throughFloat(depth: number): string {
    const { random } = this;
    const [type, suffix] = random.chance(0.1) ? ["double", ""] : ["float", "f"];
    const number = (): string => `((${type})${this.of("char", depth)} * 0.25${suffix})`;
    const value = random.oneOf(
      () => `${number()} * ${number()} ${random.pick(["+", "-"])} ${number()}`,
      () => `${random.pick(["fmin", "fmax"])}(${number()}, ${number()})`,
      () => `${random.pick(["floor", "ceil", "rint", "round", "trunc", "fabs"])}(${number()})`,
      () => `${number()} ${random.pick(["<", "<=", "==", "!=", ">"])} ${number()} ? ${number()} : -${number()}`,
    );
    return `convert_int${random.pick(["", "_rte", "_rtn", "_rtp", "_sat"])}(${value})`;
  }

  condition(depth: number): string {
    const { random } = this;
    if (depth > 0 && random.chance(0.25)) {
      return `(${this.condition(depth - 1)} ${random.pick(["&&", "||"])} ${this.condition(depth - 1)})`;
    }
    const type = this.type();
    if (random.chance(0.4)) return `((${this.of(type, depth)} & ${random.pick([1, 2, 3, 4])}) != 0)`;
    return `(${this.of(type, depth)} ${random.pick(["<", "<=", ">", ">=", "==", "!="])} ${this.of(this.type(), depth)})`;
  }

  /** A `uint4`. */
  vector(depth: number): string {
    const { random } = this;
    if (depth <= 0) return random.pick(this.scope.vectors);
    const [inner, lane] = [(): string => this.vector(depth - 1), (): string => this.of("uint", depth - 1)];
    const narrow = (): string => random.pick(["uchar16", "ushort8", "ulong2"]);
    const reshaped = (shape: string): string => `as_uint4(as_${shape}(${inner()}) + as_${shape}(${inner()}))`;
    return random.oneOf(
      () => `(${inner()} ${random.pick(["+", "-", "*", "^", "&", "<<", ">>"])} ${random.oneOf(inner, lane)})`,
      () => `((uint4)(${lane()}, (${inner()}).${random.pick(["lo", "hi", "even", "odd", "s31"])}, ${lane()}))`,
      () => `(${inner()}).${Array.from({ length: 4 }, () => random.pick([..."xyzw"])).join("")}`,
      () => `(as_int4(${inner()}) < as_int4(${inner()}) ? ${inner()} : ${inner()})`,
      () => `convert_uint4(convert_${random.pick(["char4", "ushort4", "long4", "uchar4_sat"])}(${inner()}))`,
      () => `shuffle(${inner()}, ${inner()})`,
      () => reshaped(narrow()),
    );
  }
}
