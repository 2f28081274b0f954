// The control that sizes a `__local` argument.

import { html, type TemplateResult } from "lit";
import { live } from "lit/directives/live.js";
import type { KernelReport } from "../../index.js";
import { product } from "../range.js";
import type { Session } from "../session.js";
import type { LocalArgument } from "../setup.js";
import { countField } from "./inputs.js";

/** `usual` is the size that applies while the user gives none. */
export function localArgumentControl(
  session: Session,
  kernel: KernelReport,
  index: number,
  usual?: number,
): TemplateResult {
  const size = session.setup.localArgs?.[index];
  const elementBytes = kernel.argLayouts[index]?.size || 4;
  const name = kernel.args[index]?.CL_KERNEL_ARG_NAME ?? `argument ${index}`;
  const set = (next?: LocalArgument): void =>
    session.setArgument(name, next && { local: next.bytes, perItem: next.perItem });
  const toggle = (): void => {
    if (size?.perItem) set({ bytes: size.bytes * product(kernel.launch.local), perItem: false });
    else set({ bytes: elementBytes, perItem: true });
  };
  return html`<span class="row">
    ${countField(
      { label: `Bytes of ${name}`, hideLabel: true, placeholder: String(usual ?? "unset") },
      size?.bytes,
      (bytes) => set(bytes ? { bytes, perItem: size?.perItem ?? false } : undefined),
    )}
    <span class="muted">bytes</span>
    <label><input type="checkbox" .checked=${live(size?.perItem ?? false)} @change=${toggle} />per work-item</label>
  </span>`;
}
