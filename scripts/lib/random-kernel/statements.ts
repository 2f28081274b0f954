// Statements that always end, and in which all work-items of a group meet the same barriers.

import type { Expressions, Scope } from "./expressions.js";
import type { Random } from "./random.js";

export const GROUP_SIZE = 8;

/** What surrounds a statement, which decides what the statement may do. */
export interface Context {
  depth: number;
  /** The statements by which one work-item may leave, such as `break;`. None of them skips a barrier. */
  exits: string[];
  /** Whether the whole group gets here together. */
  isUniform: boolean;
  isKernel: boolean;
}

export class Statements {
  /** Functions that take a `uint *` and a `Record *`. */
  readonly procedures: string[] = [];
  private names = 0;

  constructor(
    private readonly random: Random,
    private readonly expressions: Expressions,
  ) {}

  private name(prefix: string): string {
    return `${prefix}${this.names++}`;
  }

  private within(additions: Partial<Scope>, make: () => string): string {
    const outer = this.expressions.scope;
    const { places = [], values = [] } = additions;
    this.expressions.scope = { ...outer, places: [...outer.places, ...places], values: [...outer.values, ...values] };
    const text = make();
    this.expressions.scope = outer;
    return text;
  }

  block(context: Context, count = 1 + this.random.below(3)): string {
    const statements = (): string => Array.from({ length: count }, () => this.statement(context)).join("\n");
    if (this.random.chance(0.7)) return `{\n${statements()}\n}`;
    const [type, name] = [this.expressions.type(), this.name("t")];
    const declaration = `${type} ${name} = ${this.expressions.of(type, 2)};`;
    return `{\n${declaration}\n${this.within({ places: [{ type, spell: () => name }] }, statements)}\n}`;
  }

  private statement(context: Context): string {
    const { random } = this;
    if (context.isUniform && random.chance(0.25)) return this.cooperation(context);
    if (context.exits.length > 0 && random.chance(0.15)) {
      return `if ${this.expressions.condition(1)} ${random.pick(context.exits)}`;
    }
    if (context.depth <= 0 || random.chance(0.55)) return this.simple(context);
    const inner = { ...context, depth: context.depth - 1, isUniform: false };
    return random.oneOf(
      () => `if ${this.expressions.condition(2)} ${this.block(inner)}`,
      () => `if ${this.expressions.condition(2)} ${this.block(inner)} else ${this.block(inner)}`,
      () => this.loop(inner),
      () => this.loop(inner),
      () => this.choice(inner),
      () => this.jumps(inner),
    );
  }

  private simple({ isKernel }: Context): string {
    const { random, expressions } = this;
    const assignment = (): string => {
      const { type, text } = expressions.place(2);
      const wraps = type === "uint" || type === "ulong";
      const operator = random.pick(["=", "=", "^=", "|=", ">>=", ...(wraps ? ["+=", "-=", "*="] : [])]);
      return wraps && random.chance(0.1) ? `${text}++;` : `${text} ${operator} ${expressions.of(type, 3)};`;
    };
    if (!isKernel || random.chance(0.6)) return assignment();
    const [word, index] = [
      (): string => expressions.of("uint", 2),
      (limit: number): string => expressions.index(limit),
    ];
    const vector = (): string => random.pick(expressions.scope.vectors);
    const privateWord = (): string => random.pick(["&x0", "&x1", `&array[${index(6)}]`, "&r.word", "&s.word"]);
    const record = (): string => random.pick(["&r", "&s"]);
    return random.oneOf(
      () => `${vector()} = ${expressions.vector(2)};`,
      () => `${vector()}.${random.pick(["xz", "wy", "lo", "odd"])} = (${expressions.vector(1)}).hi;`,
      () => `p = ${expressions.condition(1)} ? ${privateWord()} : ${privateWord()};`,
      () => `g = ${expressions.condition(1)} ? mine + ${index(4)} : spare + ${index(4)};`,
      () => random.pick(["r = s;", "s = r;", "records[id] = r;", "s = records[id];"]),
      () => `vstore4(${expressions.vector(1)}, 0, ${random.pick(["spare", `array + ${index(3)}`])});`,
      () => `${vector()} = vload4(0, ${random.pick([`in + ${index(8)}`, `array + ${index(3)}`, "table"])});`,
      () => `atomic_${random.pick(["add(totals", "xor(totals + 1", "max(totals + 2"])}, ${word()});`,
      () => (this.procedures.length > 0 ? `${random.pick(this.procedures)}(${privateWord()}, ${record()});` : ";"),
    );
  }

  private loop(context: Context): string {
    const { random, expressions } = this;
    const [counter, limit] = [this.name("i"), this.name("n")];
    const bound = random.chance(0.5) ? `${1 + random.below(4)}` : `${expressions.of("uint", 1)} % 5U`;
    const inner = { ...context, exits: [...context.exits, "break;", "continue;"] };
    const body = this.within({ values: [counter] }, () => this.block(inner));
    return random.pick([
      `for (int ${counter} = 0, ${limit} = ${bound}; ${counter} < ${limit}; ${counter}++) ${body}`,
      `{ uint ${counter} = ${bound}; while (${counter}-- > 0) ${body} }`,
      `{ int ${counter} = ${bound}; do ${body} while (--${counter} > 0); }`,
    ]);
  }

  private choice(context: Context): string {
    const { random } = this;
    const labels = ["case 0:", "case 1: case 5:", "case 3:"];
    labels.splice(random.below(4), 0, random.chance(0.7) ? "default:" : "case 2:");
    const inner = { ...context, depth: context.depth - 1, exits: [...context.exits, "break;"] };
    const arms = labels.map((label) => `${label} ${this.block(inner, 1)}${random.chance(0.6) ? " break;" : ""}`);
    return `switch (${this.expressions.of(random.pick(["uint", "ulong"]), 2)} % 6U) {\n${arms.join("\n")}\n}`;
  }

  /** Three blocks that jump among each other until a counter runs out, which often makes an irreducible loop. */
  private jumps(context: Context): string {
    const [fuel, labels] = [this.name("fuel"), [this.name("at"), this.name("at"), this.name("at")]];
    const jumps = labels.map((label) => `{ if (${fuel}-- > 0) goto ${label}; }`);
    const inner = { ...context, depth: context.depth - 1, exits: [...context.exits, ...jumps] };
    const jump = (): string => `if ${this.expressions.condition(1)} ${this.random.pick(jumps)}`;
    const parts = labels.map((label) => `${label}: ${this.block(inner, 1)}\n${jump()}`);
    return `{\nint ${fuel} = 3;\n${jump()}\n${parts.join("\n")}\n}`;
  }

  /** The conditions are the same for the whole group, but come from memory, where no compiler can tell. */
  private cooperation(context: Context): string {
    const { random, expressions } = this;
    const uniform = (): string => `in[${random.pick(["get_group_id(0)", `${random.below(8)}`])}]`;
    const inner = { ...context, depth: context.depth - 1, exits: [] };
    if (context.depth > 0 && random.chance(0.5)) {
      const counter = this.name("i");
      const header = random.pick([
        `if (${uniform()} & 1)`,
        `for (uint ${counter} = ${uniform()} % 3U; ${counter} > 0; ${counter}--)`,
      ]);
      return `${header} ${this.block(inner, 2 + random.below(2))}`;
    }
    const [tile, barrier] = [random.pick(["tile", "bytes"]), "barrier(CLK_LOCAL_MEM_FENCE);"];
    const [write, neighbour] = [`${tile}[lid] = ${expressions.of("uint", 2)};`, expressions.index(GROUP_SIZE)];
    return `${write}\n${barrier}\n${expressions.place(0).text} ^= ${tile}[${neighbour}];\n${barrier}`;
  }
}
