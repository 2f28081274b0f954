// The Run button and what the kernel gave: its buffers, its printed text and its time.

import { css, html, nothing, type PropertyDeclarations } from "lit";
import { keyed } from "lit/directives/keyed.js";
import type { KernelReport, NamedResult, WebGpuStatus } from "../../index.js";
import type { ResultElement } from "../debug/hooks.js";
import type { Outcome } from "../execution.js";
import { canApply, makeEdits } from "../fixes.js";
import { count, duration, plural, workItems } from "../format.js";
import { notice } from "../parts/bits.js";
import { download } from "../parts/files.js";
import { picker } from "../parts/inputs.js";
import { verdictNotice } from "../parts/verdict.js";
import { own } from "../project/records.js";
import { controls } from "../theme.js";
import { Derived, KernelView } from "../view.js";
import { actionButton, failureNotice, outdatedNote } from "./action.js";
import "./buffer.js";
import type { Shown } from "./buffer.js";
import { guessedNotice } from "./guessed.js";
import { holdsPicture } from "./loaded-files.js";
import { remarks } from "./remarks.js";

/** A browser takes seconds to lay out much more. The rest can be downloaded. */
const MAX_SHOWN_CHARACTERS = 200_000;

/** Whether the kernel cannot write through argument `index`. */
function isReadOnly(kernel: KernelReport, index: number): boolean {
  const info = kernel.args[index];
  if (info?.CL_KERNEL_ARG_ACCESS_QUALIFIER === "CL_KERNEL_ARG_ACCESS_READ_ONLY") return true;
  return info?.CL_KERNEL_ARG_TYPE_QUALIFIER.includes("CL_KERNEL_ARG_TYPE_CONST") ?? false;
}

function buffersOf({ setup, kernel, launch, result }: Outcome<NamedResult>): (Shown & { isOutput: boolean })[] {
  const fromPicture = holdsPicture(setup.args);
  return kernel.args.flatMap(({ CL_KERNEL_ARG_NAME: name }, index) => {
    const contents = own(result.args, name);
    const { type } = kernel.argLayouts[index]!;
    return contents ? { name, contents, type, launch, fromPicture, isOutput: !isReadOnly(kernel, index) } : [];
  });
}

export default class RunView extends KernelView {
  static override properties: PropertyDeclarations = { shown: { state: true }, editable: { type: Boolean } };
  static override styles = [
    controls,
    css`
      pre {
        max-height: 16em;
        padding: 10px 12px;
        border-radius: var(--radius);
        background: var(--surface);
      }
    `,
  ];

  /** The name of the buffer that the user chose to see. */
  declare shown?: string;
  /** Whether the user may change the source. */
  declare editable?: boolean;
  /** Kept from one drawing to the next, so that a large result is laid out once. */
  #results?: { outcome: Outcome<NamedResult>; buffers: ReturnType<typeof buffersOf> };
  readonly #webgpu = new Derived<WebGpuStatus>(this);

  protected draw(): unknown {
    const { session } = this;
    const { execution, engine, setup } = session;
    if (!session.hasSource) return html`<p class="muted">A compiler's output can be inspected, but not run.</p>`;
    const webgpu = this.#webgpu.from(engine, engine.webgpuStatus);
    const choose = (place: string): void => {
      execution.simulate = place === "simulator";
      session.notify();
    };
    session.suggestSizes();
    const replaced = session.misfits.join(", ");
    const verdict = verdictNotice(session);
    const places = [
      ["gpu", "this GPU"],
      ["simulator", "the simulator"],
    ] as const;
    return html`<div class="stack">
      <div class="row">
        ${actionButton(session, "run", "Run", () => execution.run())}
        ${webgpu?.available ? picker("on", execution.simulate ? "simulator" : "gpu", [...places], choose) : nothing}
        <span class="muted small" ?hidden=${!setup.global && session.suggestionFailure}
          >${session.say(workItems(session.range.global))}${setup.repeat !== undefined ? `, ${plural(setup.repeat, "time")}` : ""}</span
        >
      </div>
      ${webgpu?.available === false && !execution.simulate ? notice("note", "No WebGPU, so kernels run on the simulator.", webgpu.reason) : nothing}
      ${replaced ? notice("warning", "Wrong type.", `What was given for ${replaced} does not fit the signature, so a guess is used.`) : nothing}
      ${failureNotice(session, "run")}
      <div role="status" class="stack" ?hidden=${!execution.ran && verdict === nothing}>
        ${verdict}
        ${execution.ran && [this.#timing(execution.ran), guessedNotice(session, execution.ran.launch), remarks(session, execution.ran.result)]}
      </div>
      ${execution.ran && [this.#fixButton(execution.ran), this.#printed(execution.ran.result), this.#buffer(execution.ran)]}
    </div>`;
  }

  #timing(outcome: Outcome<NamedResult>): unknown {
    const { device, kernelMs, slices } = outcome.result;
    if (outcome.launch.repeat === 0) return html`<p class="small">Nothing ran, so these are the inputs.</p>`;
    const time = kernelMs ? html`in <b>${duration(kernelMs)}</b>` : "too quickly to time";
    return html`<p class="small">
      ${
        device.id === "webgpu"
          ? html`Ran on <b>${device.name}</b> ${time}${slices ? `, over ${plural(slices, "slice")}` : ""}.`
          : html`Ran on <b>the simulator</b>${device.id === "simulator" ? "" : ` as ${device.name}`}, which tells
              nothing of a GPU's speed.`
      }
      ${outdatedNote(this.session, outcome)}
    </p>`;
  }

  /** A run on the GPU has warnings that the report lacks if it is for another device, so their fixes are offered here. */
  #fixButton({ setup, result }: Outcome<NamedResult>): unknown {
    const { session } = this;
    const fixes = result.diagnostics.flatMap(({ fix }) => (fix && canApply(session, fix, setup) ? fix : []));
    const [first] = fixes;
    if (!this.editable || !first) return nothing;
    const title = fixes.length > 1 ? `Apply all ${count(fixes.length)} fixes` : first.title;
    return html`<div class="row"><button @click=${() => makeEdits(session, fixes)}>${title}</button></div>`;
  }

  #printed({ printf }: NamedResult): unknown {
    if (!printf) return nothing;
    const shown = printf.slice(0, MAX_SHOWN_CHARACTERS);
    const rest = html`<p class="muted small">
      These are the first ${count(shown.length)} of ${count(printf.length)} characters.
      <button class="link" @click=${() => download("printf.txt", printf)}>Download all</button>
    </p>`;
    return html`<pre class="scroll" role="group" tabindex="0" aria-label="Printed text">${shown}</pre>
      ${shown.length < printf.length ? rest : nothing}`;
  }

  #buffer(outcome: Outcome<NamedResult>): unknown {
    const { kernel } = outcome;
    if (this.#results?.outcome !== outcome) this.#results = { outcome, buffers: buffersOf(outcome) };
    const { buffers } = this.#results;
    const buffer =
      buffers.find(({ name }) => name === this.shown) ?? buffers.findLast(({ isOutput }) => isOutput) ?? buffers[0];
    if (!buffer) return nothing;
    const choices = buffers.map(({ name }) => [name, name] as const);
    const { session } = this;
    const hasStores = buffer.isOutput && outcome.launch.repeat !== 0 && session.isCurrent(outcome.setup);
    const findStore = (element: ResultElement): void => session.debug({ element });
    return keyed(
      kernel.name,
      html`<clscope-buffer .shown=${buffer} .findStore=${hasStores ? findStore : undefined}>
        ${picker("Buffer", buffer.name, choices, (name) => (this.shown = name))}
      </clscope-buffer>`,
    );
  }
}
