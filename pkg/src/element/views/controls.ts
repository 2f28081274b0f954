// The choices that every answer depends on: device, kernel, local size and CUDA's dynamic shared memory.

import { css, html, nothing, type PropertyDeclarations } from "lit";
import { live } from "lit/directives/live.js";
import type { DeviceSummary } from "../../index.js";
import { countField, picker, sizesField, valueOf } from "../parts/inputs.js";
import { optionOf, setOption } from "../parts/options.js";
import { kernelNameOf, programOf } from "../project/project.js";
import { trimmed } from "../range.js";
import { controls } from "../theme.js";
import { Derived, SessionElement } from "../view.js";
import type { DeviceChoice } from "./device-search.js";

function choiceOf({ id, name, kind, vendor }: DeviceSummary): DeviceChoice {
  // A model's name starts with its maker's, which is shorter than `vendor`.
  const group = kind === "model" && vendor !== "WebGPU" ? name.split(" ")[0]! : "WebGPU and the simulator";
  return { key: id, label: kind === "live" ? `This GPU: ${name}` : name, group };
}

export default class ControlsView extends SessionElement {
  static override properties: PropertyDeclarations = { search: { state: true } };
  static override styles = [
    controls,
    css`
      :host {
        container-type: inline-size;
        position: relative;
        z-index: 2;
      }
      select {
        max-width: 21em;
        text-overflow: ellipsis;
      }
      .device {
        display: inline-flex;
        gap: 2px;
        min-width: 0;
      }
      .device button {
        flex: none;
        padding-inline: 6px;
      }
      svg {
        display: block;
        width: 16px;
        fill: none;
        stroke: currentColor;
        stroke-width: 1.6;
      }
      /* Two lists and a field share a row, where it has room for them. */
      @container (min-width: 440px) {
        .crowded select {
          max-width: clamp(12.5em, 50cqi - 150px, 21em);
        }
      }
    `,
  ];

  /** The module that draws the search for a device, while that is open. */
  declare search?: typeof import("./device-search.js");
  readonly #devices = new Derived<DeviceSummary[]>(this);

  protected override render(): unknown {
    const { session } = this;
    const { project, setup, current } = session;
    // While the source has errors, these are the kernels of the last one that compiled.
    const names = programOf(project).kernelNames ?? [];
    const kernel = kernelNameOf(programOf(project));
    const kernels = (names.includes(kernel) ? names : [kernel, ...names]).map((name) => [name, name] as const);
    const choices = this.#deviceChoices();
    return html`<div class="row ${kernels.length > 1 ? "crowded" : ""}">
        ${this.#devicePicker(choices)} ${this.#shaderPicker()}
        ${kernels.length > 1 ? picker("Kernel", kernel, kernels, (name) => void this.#chooseKernel(name)) : nothing}
        ${sizesField(session.say("Local size"), setup.local, current && trimmed(current.kernel.launch.local), (local) => session.update({ local }))}
        ${this.#sharedField()}
      </div>
      ${this.search && html`<clscope-device-search .choices=${choices} .close=${(key?: string) => this.#closeSearch(key)}></clscope-device-search>`}`;
  }

  #sharedField(): unknown {
    const { session } = this;
    const blocks = session.current?.kernel.localMemory.blocks;
    if (!blocks?.some(({ kind, argument }) => kind === "argument" && argument === undefined)) return nothing;
    const bytes = optionOf(session, "-shared=");
    const choose = (bytes?: number): void => setOption(session, "-shared=", bytes?.toString());
    return countField(
      { label: "Dynamic shared bytes", placeholder: "unset" },
      bytes ? Number(bytes) : undefined,
      choose,
    );
  }

  #shaderPicker(): unknown {
    const { session } = this;
    const shaders = session.report?.shaders ?? [];
    const chosen = shaders.find((shader) => shader.chosen)?.name;
    if (shaders.length <= Number(chosen !== undefined)) return nothing;
    const choose = (name: string): void => {
      session.update({ kernel: undefined });
      setOption(session, "-shader=", name);
      const position = shaders.find((shader) => shader.name === name)?.position;
      if (position) session.reveal(position);
    };
    const names = [...(chosen === undefined ? [""] : []), ...shaders.map(({ name }) => name)];
    return picker(
      session.report?.language === "cuda" ? "Source" : "Shader",
      chosen ?? "",
      names.map((name) => [name, name] as const),
      choose,
    );
  }

  async #chooseKernel(name: string): Promise<void> {
    const { session } = this;
    session.chooseKernel(name);
    await session.settled();
    const position = session.current?.kernel.position;
    if (position) session.reveal(position);
  }

  /** An imported profile is told apart by its key, since it may have the same id as a model. */
  #deviceChoices(): DeviceChoice[] {
    const { project, engine } = this.session;
    const imported = Object.entries(project.profiles ?? {});
    return [
      ...imported.map(([key, { name }]) => ({ key, label: `${key} ${name}`, group: "Yours" })),
      ...(this.#devices.from(engine, engine.devices) ?? []).map(choiceOf),
    ];
  }

  #devicePicker(known: DeviceChoice[]): unknown {
    const { project, device, report } = this.session;
    const chosen = (typeof device === "string" ? device : project.device) ?? "";
    const unlisted = { key: chosen, label: report?.device.name ?? chosen, group: "Yours" };
    const choices = known.some(({ key }) => key === chosen) ? known : [unlisted, ...known];
    const option = ({ key, label }: DeviceChoice): unknown =>
      html`<option value=${key} .selected=${live(key === chosen)}>${label}</option>`;
    const group = (name: string): unknown =>
      html`<optgroup label=${name}>${choices.filter(({ group }) => group === name).map(option)}</optgroup>`;
    return html`<span class="device">
      <label>
        <span class="muted">Device</span>
        <select @change=${(event: Event) => this.session.chooseDevice(valueOf(event))}>
          ${[...new Set(choices.map(({ group }) => group))].map(group)}
        </select>
      </label>
      <button
        class="quiet"
        title="Find a GPU"
        aria-label="Find a GPU"
        aria-expanded=${!!this.search}
        @click=${this.#toggleSearch}
      >
        <svg viewBox="0 0 16 16" aria-hidden="true"><path d="M10 10a4.2 4.2 0 1 0-6-6 4.2 4.2 0 0 0 6 6l4 4" /></svg>
      </button>
    </span>`;
  }

  async #toggleSearch(): Promise<void> {
    this.search = this.search ? undefined : await import("./device-search.js");
  }

  #closeSearch(key?: string): void {
    this.search = undefined;
    if (key) this.session.chooseDevice(key);
    this.renderRoot.querySelector("select")?.focus();
  }
}
