// Fields, pickers and the arrow keys: the ways in which views take the user's choices. They are styled by `controls`.

import { html, type TemplateResult } from "lit";
import { live } from "lit/directives/live.js";
import { ref } from "lit/directives/ref.js";
import { parseSizes } from "../format.js";

export const valueOf = (event: Event): string => (event.target as HTMLInputElement).value;

export interface Field {
  label: string;
  /** For a field that something beside it already names. */
  hideLabel?: boolean;
  value: string;
  placeholder?: string;
  /** In characters. */
  width?: number;
  /** For a field that no launch depends on. Any other stops launches while its text is refused. */
  harmless?: boolean;
  /** Called with each new text. It applies the text, or returns a message that says what is wrong with it. */
  accept: (text: string) => string | undefined | void;
}

/** Shows `problem` as the input's tooltip and validation message. "" clears both. */
function setProblem(input: HTMLInputElement, problem: string): void {
  input.title = problem;
  input.setCustomValidity(problem);
}

/** What a field tells its view, with the event `clscope-field`, whenever the user types in it. */
export interface FieldDetail {
  label: string;
  input: HTMLInputElement;
  forget(): void;
}

/**
 * A text field that takes effect as the user types. While it has the focus, the user's spelling is left alone. So is a
 * text that was refused, until the value changes in another way.
 */
export function field({
  label,
  hideLabel,
  harmless,
  value,
  placeholder = "",
  width = 8,
  accept,
}: Field): TemplateResult {
  const onInput = (event: Event): void => {
    const input = event.target as HTMLInputElement;
    setProblem(input, accept(input.value.trim()) ?? "");
    const detail: FieldDetail = { label, input, forget: () => setProblem(input, "") };
    if (!harmless) input.dispatchEvent(new CustomEvent("clscope-field", { detail, bubbles: true, composed: true }));
  };
  const sync = (input?: Element): void => {
    if (!(input instanceof HTMLInputElement)) return;
    const isStillRefused = input.title && input.dataset.shows === `${label}=${value}`;
    input.dataset.shows = `${label}=${value}`;
    if (isStillRefused || input.matches(":focus")) return;
    input.value = value;
    setProblem(input, "");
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
