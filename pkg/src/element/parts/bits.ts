// Small pieces of markup that several views use. They are styled by `controls`.
//
// Styles are set through the `style` property, never the attribute, which a Content-Security-Policy would block.

import { html, nothing, type TemplateResult } from "lit";
import { live } from "lit/directives/live.js";
import { ref } from "lit/directives/ref.js";
import type { Figure, Limiter, Origin } from "../../index.js";
import { count, parseSizes } from "../format.js";
import type { Place, Session } from "../session.js";

const ORIGINS: Record<Origin, string> = {
  exact: "Follows from the source, the API, a vendor binary or your own figure",
  measured: "Observed on this GPU",
  modelled: "Follows from the device's published figures",
  estimated: "A prediction of what another compiler will do",
};

export const LIMITERS: Record<Limiter, string> = {
  waves: "wave slots",
  groups: "work-group slots",
  "vector-registers": "vector registers",
  "scalar-registers": "scalar registers",
  "local-memory": "local memory",
};

export const limitersText = (limiters: Limiter[]): string => limiters.map((name) => LIMITERS[name]).join(" and ");

export function originBadge(origin: Origin): TemplateResult {
  return html`<span class="origin ${origin}" title=${ORIGINS[origin]}>${origin}</span>`;
}

/** "8–16", or "" where there is no doubt. */
export function rangeText(range: Figure["range"], format: (value: number) => string = count): string {
  return range && range[0] !== range[1] ? `${format(range[0])}–${format(range[1])}` : "";
}

/** A bar filled to `value` out of `limit`, with whiskers over `range`. It repeats what the text beside it says. */
export function meter(value: number, limit: number, range?: Figure["range"]): TemplateResult {
  const share = (part: number): number => Math.min(100, (100 * part) / limit);
  const whiskers = range && range[0] !== range[1] && `left:${share(range[0])}%;right:${100 - share(range[1])}%`;
  return html`<span class="meter" aria-hidden="true">
    <span .style=${`width:${share(value)}%`}></span>
    ${whiskers ? html`<span class="range" .style=${whiskers}></span>` : nothing}
  </span>`;
}

/** A sentence from the core, whose names stand between backticks. */
export function prose(text: string): unknown[] {
  return text.split(/`([^`]+)`/).map((part, index) => (index % 2 ? html`<code>${part}</code>` : part));
}

export type Tone = "error" | "warning" | "note" | "good";

/** A message whose `label` says in words what its colour does. */
export function notice(tone: Tone, label: string, content: unknown): TemplateResult {
  return html`<div class="notice ${tone}"><b>${label}</b> ${content}</div>`;
}

/** A link that shows `place` in the source. */
export function placeLink(session: Session, place: Place | undefined): TemplateResult | typeof nothing {
  if (!place?.line) return nothing;
  const text = session.isMainFile(place.file) ? `line ${place.line}` : `${place.file}:${place.line}`;
  return html`<button class="link" @click=${() => session.reveal(place)}>${text}</button>`;
}

export const valueOf = (event: Event): string => (event.target as HTMLInputElement).value;

export interface Field {
  label: string;
  /** For a field that something beside it already names. */
  hideLabel?: boolean;
  value: string;
  placeholder?: string;
  /** In characters. */
  width?: number;
  /** Takes the text, or returns what is wrong with it. */
  accept: (text: string) => string | undefined | void;
}

/** A text field that takes effect as the user types. While it has the focus, the user's spelling is left alone. */
export function field({ label, hideLabel, value, placeholder = "", width = 8, accept }: Field): TemplateResult {
  const onInput = (event: Event): void => {
    const input = event.target as HTMLInputElement;
    input.setCustomValidity((input.title = accept(input.value.trim()) ?? ""));
  };
  const sync = (input?: Element): void => {
    if (!(input instanceof HTMLInputElement) || input.matches(":focus")) return;
    input.value = value;
    input.setCustomValidity((input.title = ""));
  };
  return html`<label>
    <span class=${hideLabel ? "unseen" : "muted"}>${label}</span>
    <input
      class="mono"
      size=${width}
      placeholder=${placeholder}
      spellcheck="false"
      autocomplete="off"
      autocapitalize="off"
      ${ref(sync)}
      @input=${onInput}
      @change=${(event: Event) => (event.target as HTMLInputElement).reportValidity()}
    />
  </label>`;
}

/** A field for one to three sizes. Left empty, it stands for `usual`. */
export function sizesField(
  label: string,
  value: number[] | undefined,
  usual: number[] | undefined,
  choose: (sizes: number[] | undefined) => void,
): TemplateResult {
  const accept = (text: string): string | void => {
    const sizes = parseSizes(text);
    return sizes || !text ? choose(sizes) : "Give one to three whole numbers, such as 256 or 16,16.";
  };
  return field({ label, value: value?.join(",") ?? "", placeholder: usual?.join(","), width: 9, accept });
}

/** A field for a whole number, which may be left empty. */
export function countField(
  options: Omit<Field, "value" | "accept">,
  value: number | undefined,
  choose: (value: number | undefined) => void,
): TemplateResult {
  const accept = (text: string): string | void =>
    /^\d{0,9}$/.test(text) ? choose(text ? Number(text) : undefined) : "Give a whole number of up to nine digits.";
  return field({ width: 6, ...options, value: String(value ?? ""), accept });
}

/** A drop-down list of `[value, text]` choices. */
export function picker<T extends string>(
  label: unknown,
  value: string,
  choices: (readonly [T, string])[],
  choose: (value: T) => void,
): TemplateResult {
  return html`<label>
    <span class="muted">${label}</span>
    <select @change=${(event: Event) => choose(valueOf(event) as T)}>
      ${choices.map(([id, text]) => html`<option value=${id} .selected=${live(id === value)}>${text}</option>`)}
    </select>
  </label>`;
}

/** A row of buttons for `[value, text]` choices, of which one is pressed. */
export function segments<T>(
  label: string,
  value: T,
  choices: (readonly [T, string])[],
  choose: (value: T) => void,
): TemplateResult {
  return html`<span class="segments" role="group" aria-label=${label}>
    ${choices.map(([id, text]) => html`<button aria-pressed=${id === value} @click=${() => choose(id)}>${text}</button>`)}
  </span>`;
}

/** How far an arrow key moves a cursor in a grid that is `columns` wide, or 0 for other keys. */
export function arrowStep(event: KeyboardEvent, columns: number): number {
  const step = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -columns, ArrowDown: columns }[event.key] ?? 0;
  if (step) event.preventDefault();
  return step;
}

export const clamp = (value: number, least: number, most: number): number => Math.max(least, Math.min(most, value));
