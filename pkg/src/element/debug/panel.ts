// What the parts of the debugger's view have in common.

import { css, html, svg, type TemplateResult } from "lit";
import { SessionElement } from "../view.js";
import { Debugging } from "./debugging.js";

/** A component that shows a part of its session's debugger. */
export class DebugPanel extends SessionElement {
  protected get debugging(): Debugging {
    return Debugging.of(this.session);
  }
}

const EMBED = "clscope-kernel";

/** The outermost component around `node`, or the embed if it is in one. */
export function outermost(node: Element): Element {
  const root = node.getRootNode();
  return root instanceof ShadowRoot && node.localName !== EMBED ? outermost(root.host) : node;
}

export const isEmbedded = (node: Element): boolean => outermost(node).localName === EMBED;

/** A work-item's or a group's id: `5`, or `(3, 2)`. */
export const idText = (id: number[]): string => (id.length > 1 ? `(${id.join(", ")})` : String(id[0] ?? 0));

const DOT = "M8 12a1 1 0 1 0 .01 0z";
const ICONS = {
  start: "M4.5 2.5v11l9-5.5z",
  continue: "M3 3v10M6.5 3v10l7-5z",
  pause: "M5.5 3v10M10.5 3v10",
  back: `M14 9a6.2 6.2 0 0 0-11.5-2M2 3.5v4h4${DOT}`,
  stepOver: `M2 9a6.2 6.2 0 0 1 11.5-2M14 3.5v4h-4${DOT}`,
  step: `M8 1.5v7M5 5.5l3 3 3-3${DOT}`,
  stepOut: `M8 9V2M5 5l3-3 3 3${DOT}`,
  toBarrier: "M8 2v8M5 7l3 3 3-3M2 13.5h12",
  reverseContinue: "M13 3v10M9.5 3v10l-7-5z",
  restart: "M3 9a5.2 5.2 0 1 0 1.3-4.5l-1.8 2M2.5 3v3.5H6",
  end: "M4 4h8v8H4z",
  remove: "M4.5 4.5l7 7M11.5 4.5l-7 7",
};
export type IconName = keyof typeof ICONS;

export function icon(name: IconName): TemplateResult {
  return html`<svg class="icon" viewBox="0 0 16 16" aria-hidden="true">${svg`<path d=${ICONS[name]} />`}</svg>`;
}

/** A field and a button that adds what is typed. `add` returns a message if it refuses the text. */
export function addForm(label: string, placeholder: string, add: (text: string) => string | void): TemplateResult {
  const submit = (event: SubmitEvent): void => {
    event.preventDefault();
    const input = (event.target as Element).querySelector("input")!;
    input.setCustomValidity((input.value.trim() && add(input.value.trim())) || "");
    if (input.reportValidity()) input.value = "";
  };
  return html`<form class="add" @submit=${submit}>
    <input
      class="mono"
      aria-label=${label}
      placeholder=${placeholder}
      spellcheck="false"
      autocomplete="off"
      autocapitalize="off"
      @input=${({ target }: Event) => (target as HTMLInputElement).setCustomValidity("")}
    />
    <button aria-label="Add the ${label.toLowerCase()}">Add</button>
  </form>`;
}

export const panelStyles = css`
  .icon {
    flex: none;
    width: 16px;
    height: 16px;
    fill: none;
    stroke: currentColor;
    stroke-width: 1.5;
    stroke-linecap: round;
    stroke-linejoin: round;
  }
  .add {
    display: flex;
    gap: 6px;
  }
  .add input {
    flex: 1;
    width: 0;
  }
  .add > *,
  .compact :is(input, select, button:not(.link)) {
    min-height: 26px;
    padding-block: 1px;
  }
  .stack.close {
    gap: 8px;
  }
  .remove {
    display: grid;
    flex: none;
    place-content: center;
    width: 24px;
    min-height: 22px;
    padding: 0;
    color: var(--muted);
  }
  .failed {
    color: var(--error);
  }
`;
