// The global size and the arguments of a launch. All have defaults, so that a first run needs none of this.

import { css, html, nothing, type PropertyDeclarations } from "lit";
import { messageOf } from "../../errors.js";
import type {
  ArgumentInfo,
  BufferArgument,
  ImageArgument,
  KernelReport,
  LaunchArgument,
  SamplerArgument,
  ScalarType,
} from "../../index.js";
import { plural } from "../format.js";
import { notice, prose } from "../parts/bits.js";
import { chooseFiles } from "../parts/files.js";
import { countField, field, picker, sizesField } from "../parts/inputs.js";
import { localArgumentControl } from "../parts/local-argument.js";
import { own } from "../project/records.js";
import type { Inspected } from "../session.js";
import { controls } from "../theme.js";
import { KernelView } from "../view.js";
import { readValues } from "./data-file.js";
import { ELEMENT_NAMES, parseValue } from "./values.js";
import { hexOfWords, wordsOf } from "./words.js";

const FILLS = [
  ["zero", "zeros"],
  ["iota", "0, 1, 2, …"],
  ["random", "random"],
] as const;
const PIXEL_ORDERS = ["R", "RG", "RGBA"] as const;
const PIXEL_TYPES = ["UNORM_INT8", "FLOAT", "UNSIGNED_INT8", "UNSIGNED_INT32", "SIGNED_INT32"] as const;
const ADDRESSING = ["none", "clamp-to-edge", "clamp", "repeat", "mirrored-repeat"] as const;

const plain = <T extends string>(names: readonly T[]): [T, string][] => names.map((name) => [name, name]);

function declaration({ CL_KERNEL_ARG_ADDRESS_QUALIFIER: space, CL_KERNEL_ARG_TYPE_NAME: type }: ArgumentInfo): string {
  return type.endsWith("*") ? `${space.replace(/.*_/, "").toLowerCase()} ${type}` : type;
}

type ScalarArgument = Extract<LaunchArgument, { scalar: string }>;
type Choose = (argument: LaunchArgument) => void;

function scalarControl({ scalar, value }: ScalarArgument, name: string, set: Choose): unknown {
  const [, type = "", width = ""] = /^(\D+)(\d*)$/.exec(scalar) ?? [];
  const lanes = Number(width || 1);
  const accept = (text: string): string | void => {
    const values = text.split(/[\s,]+/).map((word) => parseValue(word, type as ScalarType));
    if (values.length !== lanes || values.includes(undefined)) return `Give ${plural(lanes, "value")} of type ${type}.`;
    set({ scalar, value: lanes > 1 ? values : values[0] } as ScalarArgument);
  };
  return field({
    label: `Value of ${name}`,
    hideLabel: true,
    value: typeof value === "object" ? Array.from(value).join(", ") : String(value),
    width: lanes > 1 ? 22 : 10,
    accept,
  });
}

/** A struct's fields are unknown here, but most are 32 bits wide. */
function wordsControl(hex: string, name: string, set: Choose): unknown {
  const words = wordsOf(hex);
  const accept = (text: string): string | void => {
    const bytes = hexOfWords(text.split(/[\s,]+/));
    return bytes?.length === hex.length ? set({ bytes }) : `Give ${plural(words.length, "number")} of 32 bits.`;
  };
  return html`${field({ label: `Words of ${name}`, hideLabel: true, value: words.join(", "), width: 28, accept })}
    <span class="muted small">32-bit words: 2 is an integer, 2.0 a float</span>`;
}

function bytesControl(hex: string, name: string, set: Choose): unknown {
  const accept = (text: string): string | void => {
    const digits = text.replace(/\s/g, "");
    return digits.length === hex.length && /^[\da-f]*$/i.test(digits)
      ? set({ bytes: digits })
      : `Give ${hex.length} hexadecimal digits.`;
  };
  return html`${field({ label: `Bytes of ${name}`, hideLabel: true, value: hex, width: 28, accept })}
    <span class="muted">in hex</span>`;
}

function imageControl(argument: ImageArgument, set: Choose): unknown {
  const { image, size, order = "RGBA", type = "FLOAT", fill = "zero" } = argument;
  const change = (changes: Partial<ImageArgument>): void => set({ image, size, order, type, fill, ...changes });
  return [
    sizesField("size", [...size], [...size], (sizes) => change({ size: sizes ?? size })),
    picker("order", order, plain(PIXEL_ORDERS), (choice) => change({ order: choice })),
    picker("type", type, plain(PIXEL_TYPES), (choice) => change({ type: choice })),
    picker("of", String(fill), [...FILLS], (choice) => change({ fill: choice })),
  ];
}

function samplerControl({ sampler }: SamplerArgument, set: Choose): unknown {
  const change = (changes: Partial<typeof sampler>): void => set({ sampler: { ...sampler, ...changes } });
  const units = sampler.normalized ? "normalized" : "pixels";
  return [
    picker("coordinates", units, plain(["pixels", "normalized"]), (choice) =>
      change({ normalized: choice === "normalized" }),
    ),
    picker("addressing", sampler.addressing ?? "clamp-to-edge", plain(ADDRESSING), (addressing) =>
      change({ addressing }),
    ),
    picker("filter", sampler.filter ?? "nearest", plain(["nearest", "linear"] as const), (filter) =>
      change({ filter }),
    ),
  ];
}

export default class LaunchView extends KernelView {
  static override properties: PropertyDeclarations = { problem: { state: true } };
  static override styles = [
    controls,
    css`
      li {
        padding: 7px 0;
        border-top: 1px solid var(--line);
      }
      .name {
        flex: 0 0 10.5em;
        line-height: 1.3;
      }
      .name code {
        display: block;
      }
      .inputs {
        flex: 1 1 18em;
        gap: 6px 8px;
        min-width: 0;
      }
    `,
  ];

  /** Why the last file was refused. */
  declare problem?: string;

  protected draw({ kernel }: Inspected): unknown {
    const { session } = this;
    const { setup } = session;
    if (typeof setup.source !== "string") return nothing;
    const reset = (): void => session.update({ args: undefined, global: undefined, repeat: undefined });
    const args = this.#arguments(kernel);
    const failure = session.suggestionFailure;
    return html`<div class="stack">
      <div class="row">
        ${sizesField("Global size", setup.global, session.range.global, (global) => session.update({ global }))}
        ${setup.args || setup.global ? html`<button class="link small push" @click=${reset}>Fill in from the signature</button>` : nothing}
      </div>
      ${this.problem ? html`<div role="alert">${notice("error", "Not loaded.", prose(this.problem))}</div>` : nothing}
      ${failure ? html`<div role="alert">${notice("error", "No defaults.", prose(failure))}</div>` : nothing}
      <ul>
        ${args.map((argument, index) => this.#row(kernel, argument, index))}
      </ul>
    </div>`;
  }

  /** The launch's arguments, with each default spelt out once the core has answered. */
  #arguments(kernel: KernelReport): LaunchArgument[] {
    const suggested = (this.session.suggest()?.args ?? []) as LaunchArgument[];
    return kernel.args.map(
      ({ CL_KERNEL_ARG_NAME: name }, index) =>
        (own(this.session.setup.args, name) as LaunchArgument | undefined) ?? suggested[index] ?? { default: true },
    );
  }

  #row(kernel: KernelReport, argument: LaunchArgument, index: number): unknown {
    const info = kernel.args[index];
    if (!info) return nothing;
    const name = info.CL_KERNEL_ARG_NAME;
    return html`<li class="row">
      <span class="name"
        ><code><b>${name}</b></code
        ><code class="muted">${declaration(info)}</code></span
      >
      <span class="row inputs" role="group" aria-label="Argument ${name}"
        >${this.#control(kernel, argument, index, name)}</span
      >
    </li>`;
  }

  #control(kernel: KernelReport, argument: LaunchArgument, index: number, name: string): unknown {
    const { session } = this;
    const set: Choose = (next) => session.setArgument(name, next);
    if ("default" in argument) return nothing;
    if ("local" in argument) return localArgumentControl(session, kernel, index, argument.local);
    if ("scalar" in argument) return scalarControl(argument, name, set);
    if ("bytes" in argument)
      return (/^([\da-f]{8})+$/i.test(argument.bytes) ? wordsControl : bytesControl)(argument.bytes, name, set);
    if ("image" in argument) return imageControl(argument, set);
    if ("sampler" in argument) return samplerControl(argument, set);
    if ("buffer" in argument) return this.#bufferControl(argument, name, !kernel.argLayouts[index]?.element, set);
    return html`<code>${JSON.stringify(argument)}</code>`;
  }

  /** `untyped` is for pointers to structs and to `void`, whose elements the user chooses. */
  #bufferControl(argument: BufferArgument, name: string, untyped: boolean, set: Choose): unknown {
    const { buffer, data, length = (data as ArrayLike<unknown> | undefined)?.length, fill = "zero" } = argument;
    const load = async (): Promise<void> => {
      const [file] = await chooseFiles();
      if (!file) return;
      try {
        set({ buffer, data: await readValues(file, buffer, this.session.engine) });
        this.problem = undefined;
      } catch (error) {
        this.problem = `${file.name}: ${messageOf(error)}`;
      }
    };
    const isGiven = data !== undefined || typeof fill !== "string";
    const fills = [...(isGiven ? ([["given", "given values"]] as const) : []), ...FILLS];
    return html`${
        data
          ? html`<span class="mono">${length}</span>`
          : countField(
              { label: `Length of ${name}`, hideLabel: true, width: 8 },
              length,
              (next) => void (next && set({ ...argument, length: next })),
            )
      }
      ${untyped && !data ? picker("of", buffer, plain(ELEMENT_NAMES), (type) => set({ buffer: type, length, fill })) : nothing}
      ${picker(untyped && !data ? "holding" : `× ${buffer},`, isGiven ? "given" : fill, fills, (next) => next !== "given" && set({ buffer, length, fill: next }))}
      <button aria-label="Load ${name} from a file" title="CSV, or little-endian binary" @click=${load}>Load…</button>`;
  }
}
