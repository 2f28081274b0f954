// The three choices that every answer depends on: device, kernel and local size.

import { css, html, nothing } from "lit";
import type { DeviceSummary } from "../../index.js";
import { picker, sizesField } from "../parts/bits.js";
import { controls } from "../theme.js";
import { Derived, SessionElement } from "../view.js";

const deviceLabel = ({ id, name, kind }: DeviceSummary): string =>
  kind === "live" ? `This GPU: ${name}` : kind === "model" && id.includes("-") ? `${name} (${id})` : name;

export default class ControlsView extends SessionElement {
  static override styles = [
    controls,
    css`
      select {
        max-width: 19em;
        text-overflow: ellipsis;
      }
    `,
  ];

  readonly #devices = new Derived<DeviceSummary[]>(this);

  protected override render(): unknown {
    const { session } = this;
    const { setup, report, current } = session;
    const names = report?.kernelNames ?? [];
    const kernel = report?.kernels[0]?.name ?? "";
    const kernels = (kernel ? names : ["", ...names]).map((name) => [name, name] as const);
    return html`<div class="row">
      ${this.#devicePicker()}
      ${kernels.length > 1 ? picker("Kernel", kernel, kernels, (name) => session.chooseKernel(name)) : nothing}
      ${sizesField("Local size", setup.local, current?.kernel.launch.local, (local) => session.update({ local }))}
    </div>`;
  }

  #devicePicker(): unknown {
    const { setup, report, engine } = this.session;
    const known = this.#devices.from(engine, engine.devices) ?? [];
    const choices = known.map((device): [string, string] => [device.id, deviceLabel(device)]);
    // A profile is not in the list, even if it has a model's id.
    const chosen = typeof setup.device === "object" ? "" : (setup.device ?? report?.device.id ?? "");
    if (!known.some(({ id }) => id === chosen)) choices.unshift([chosen, report?.device.name ?? chosen]);
    return picker("Device", chosen, choices, (id) => this.session.chooseDevice(id));
  }
}
