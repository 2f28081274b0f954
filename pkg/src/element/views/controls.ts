// The three choices that every answer depends on: device, kernel and local size.

import { css, html, nothing } from "lit";
import type { DeviceSummary } from "../../index.js";
import { picker, sizesField } from "../parts/inputs.js";
import { setOption } from "../parts/options.js";
import { kernelNameOf, programOf } from "../project/project.js";
import { trimmed } from "../range.js";
import { controls } from "../theme.js";
import { Derived, SessionElement } from "../view.js";

const deviceLabel = ({ name, kind }: DeviceSummary): string => (kind === "live" ? `This GPU: ${name}` : name);

export default class ControlsView extends SessionElement {
  static override styles = [
    controls,
    css`
      :host {
        container-type: inline-size;
      }
      select {
        max-width: 21em;
        text-overflow: ellipsis;
      }
      /* Two lists and a field share a row, where it has room for them. */
      @container (min-width: 440px) {
        .crowded select {
          max-width: clamp(12.5em, 50cqi - 150px, 21em);
        }
      }
    `,
  ];

  readonly #devices = new Derived<DeviceSummary[]>(this);

  protected override render(): unknown {
    const { session } = this;
    const { project, setup, current } = session;
    // While the source has errors, these are the kernels of the last one that compiled.
    const names = programOf(project).kernelNames ?? [];
    const kernel = kernelNameOf(programOf(project));
    const kernels = (names.includes(kernel) ? names : [kernel, ...names]).map((name) => [name, name] as const);
    return html`<div class="row ${kernels.length > 1 ? "crowded" : ""}">
      ${this.#devicePicker()} ${this.#shaderPicker()}
      ${kernels.length > 1 ? picker("Kernel", kernel, kernels, (name) => void this.#chooseKernel(name)) : nothing}
      ${sizesField(session.say("Local size"), setup.local, current && trimmed(current.kernel.launch.local), (local) => session.update({ local }))}
    </div>`;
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
      "Shader",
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

  #devicePicker(): unknown {
    const { project, device, report, engine } = this.session;
    const known = this.#devices.from(engine, engine.devices) ?? [];
    const choices = [
      ...Object.entries(project.profiles ?? {}).map(([key, { name }]): [string, string] => [key, `${key} ${name}`]),
      ...known.map((each): [string, string] => [each.id, deviceLabel(each)]),
    ];
    // An imported profile is told apart by its key, since it may have the same id as a model.
    const chosen = (typeof device === "string" ? device : project.device) ?? "";
    if (!choices.some(([key]) => key === chosen)) choices.unshift([chosen, report?.device.name ?? chosen]);
    return picker("Device", chosen, choices, (key) => this.session.chooseDevice(key));
  }
}
