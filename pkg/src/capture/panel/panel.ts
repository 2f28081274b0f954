// The list of a recording's dispatches, in a corner of the app's page.

import { adoptStyles, html, nothing, render } from "lit";
import { live } from "lit/directives/live.js";
import { bytes, count, duration, extent } from "../../element/format.js";
import { prose } from "../../element/parts/bits.js";
import { download } from "../../element/parts/files.js";
import { controls, tokens } from "../../element/theme.js";
import { messageOf } from "../../errors.js";
import type { Recording } from "../recording.js";
import type { CapturedDispatch, PanelOptions } from "../types.js";
import { openInPlayground } from "./playground.js";
import { panelStyles } from "./styles.js";

const PAGE_ROWS = 100;
const REFRESH_MS = 200;
const MAX_FILE_BYTES = 128 << 20;
const WARM_UP_MS = 400;
/** An app often listens for these on the whole window. */
const INPUT_EVENTS = ["keydown", "keypress", "pointerdown", "mousedown", "touchstart", "click", "dblclick", "wheel"];

const dispatches = (many: number): string => `${count(many)} ${many === 1 ? "dispatch" : "dispatches"}`;
const valueOf = ({ target }: Event): string => (target as HTMLInputElement).value;
const nameOf = ({ label }: CapturedDispatch): string => label || "no label";

class Panel {
  #dispatches: CapturedDispatch[] = [];
  #chosen?: CapturedDispatch;
  #filter = "";
  #rows = PAGE_ROWS;
  #status?: { text: string; isError: boolean };
  #isRefreshing = false;
  #isStale = false;
  readonly #replayed = new WeakMap<CapturedDispatch, number>();

  constructor(
    private readonly root: ShadowRoot,
    private readonly recording: Recording,
    private playground: string,
  ) {
    recording.addEventListener("change", () => void this.#refresh());
    this.#draw();
    void this.#refresh();
  }

  /** An app may dispatch thousands of times a second, so changes are gathered. */
  async #refresh(): Promise<void> {
    this.#isStale = true;
    if (this.#isRefreshing) return;
    for (this.#isRefreshing = true; this.#isStale; await new Promise((resolve) => setTimeout(resolve, REFRESH_MS))) {
      this.#isStale = false;
      this.#dispatches = await this.recording.dispatches();
      this.#draw();
    }
    this.#isRefreshing = false;
  }

  #draw(): void {
    const [all, filter] = [this.#dispatches, this.#filter.trim().toLowerCase()];
    const matches = ({ labels }: CapturedDispatch): boolean => labels.join("\n").toLowerCase().includes(filter);
    const listed = [...all.entries()].filter(([, dispatch]) => matches(dispatch));
    const shown = listed.slice(0, this.#rows);
    if (!shown.some(([, dispatch]) => dispatch === this.#chosen)) this.#chosen = shown[0]?.[1];
    const total = all.reduce((sum, dispatch) => sum + dispatch.bytes, 0);
    const size = total < 1 << 20 ? bytes(total) : `${count(Math.round(total / 2 ** 20))} MiB`;
    const more = html`<button class="link small" @click=${() => this.#change(() => (this.#rows += PAGE_ROWS))}>
      Show more of the other ${count(listed.length - shown.length)}
    </button>`;
    const empty = all.length ? "No label has that text." : "No compute dispatch has been recorded yet.";
    render(
      html`<details class="frame" open aria-label="clscope capture">
        <summary>
          <b>clscope</b> <span class="muted">${dispatches(all.length)}${total ? `, ${size}` : ""}</span>
        </summary>
        <div class="stack">
          <div class="row">
            <input
              class="grow"
              type="search"
              aria-label="Filter by label"
              placeholder="Filter by label"
              @input=${(event: Event) => this.#change(() => (this.#filter = valueOf(event)))}
            />
            <button title="Forget these, and record from now" @click=${() => this.recording.clear()}>
              Record again
            </button>
          </div>
          ${shown.length ? this.#table(shown, listed.length > shown.length ? more : nothing) : html`<p class="muted small">${empty}</p>`}
          ${this.recording.dropped.map(
            ({ count, label, reason }) =>
              html`<p class="notice warning">
                <b>Left out ${dispatches(count)}</b>${label && ` (${label})`}: ${prose(reason)}
              </p>`,
          )}
          ${this.#actions()}
        </div>
      </details>`,
      this.root,
    );
  }

  #table(shown: [number, CapturedDispatch][], more: unknown): unknown {
    const row = ([index, dispatch]: [number, CapturedDispatch]): unknown =>
      html`<tr @click=${() => this.#change(() => (this.#chosen = dispatch))}>
        <th scope="row">
          <label title=${dispatch.labels.join(" · ")}>
            <input type="radio" name="dispatch" .checked=${live(dispatch === this.#chosen)} />
            <span><span class="muted">${index + 1}</span> ${nameOf(dispatch)}</span>
          </label>
        </th>
        <td class="wide">${count(dispatch.frame)}</td>
        <td class="wide">${extent(dispatch.workgroups)}</td>
        <td>${this.#time(dispatch)}</td>
      </tr>`;
    return html`<div class="scroll">
      <table>
        <thead>
          <tr>
            <th>Dispatch</th>
            <th class="wide">Frame</th>
            <th class="wide">Workgroups</th>
            <th>GPU time</th>
          </tr>
        </thead>
        <tbody>
          ${shown.map(row)}
        </tbody>
      </table>
      ${more}
    </div>`;
  }

  #time(dispatch: CapturedDispatch): unknown {
    const [replayed, timed] = [this.#replayed.get(dispatch), dispatch.ms?.value];
    const from = (name: string, why: string): unknown =>
      html`<span class="origin measured" title=${why}>${name}</span>`;
    if (replayed !== undefined)
      return html`${duration(replayed)}
      ${from("replay", "The mean of many runs of its launch on this GPU, once that is warm")}`;
    if (timed === undefined) return html`<span class="muted">no timestamps</span>`;
    const why = "From the GPU's timestamps around this one dispatch, as the app ran. Browsers round them.";
    return html`${timed ? duration(timed) : "too short"} ${from("timestamps", why)}`;
  }

  #actions(): unknown {
    const [chosen, status] = [this.#chosen, this.#status];
    const action = (
      name: string,
      style: string,
      doing: string,
      act: (dispatch: CapturedDispatch) => Promise<string>,
    ): unknown =>
      html`<button class=${style} ?disabled=${!chosen} @click=${() => this.#perform(doing, act(chosen!))}>
        ${name}
      </button>`;
    return html`<div class="row">
        ${action("Open in playground", "primary", "Opening…", (dispatch) => this.#open(dispatch))}
        ${action("Save launch", "", "Saving…", (dispatch) => this.#save(dispatch))}
        ${action("Time by replay", "", "Replaying…", (dispatch) => this.#replay(dispatch))}
      </div>
      <label class="muted grow">
        Playground
        <input
          type="url"
          placeholder="Its address"
          .value=${this.playground}
          @input=${(event: Event) => (this.playground = valueOf(event))}
        />
      </label>
      <p role="status" class=${status?.isError ? "notice error" : status ? "small" : "unseen"}>
        ${prose(status?.text ?? "")}
      </p>`;
  }

  #change(change: () => void): void {
    change();
    this.#draw();
  }

  /** `job` gives the words for its success. */
  async #perform(doing: string, job: Promise<string>): Promise<void> {
    const say = (text: string, isError = false): void => this.#change(() => (this.#status = { text, isError }));
    say(doing);
    await job.then(say, (error) => say(messageOf(error), true));
  }

  async #open(dispatch: CapturedDispatch): Promise<string> {
    await openInPlayground(this.playground, () => dispatch.launch());
    return `Opened ${nameOf(dispatch)} in the playground.`;
  }

  async #save(dispatch: CapturedDispatch): Promise<string> {
    const launch = await dispatch.launch();
    const name = launch.fileName.replace(/wgsl$/, "json");
    const file = new Blob([JSON.stringify(launch, null, 2)]);
    if (file.size > MAX_FILE_BYTES)
      throw new Error(`A launch file holds at most ${bytes(MAX_FILE_BYTES)}. Open this one in the playground.`);
    download(name, file);
    return `Saved ${name}.`;
  }

  async #replay(dispatch: CapturedDispatch): Promise<string> {
    const [launch, { run }] = await Promise.all([dispatch.launch(), this.recording.loadApi()]);
    const { kernelMs, diagnostics } = await run(launch, { device: "webgpu", warmUpMs: WARM_UP_MS });
    this.#replayed.set(dispatch, kernelMs);
    // One warning is that the shader had to be translated, so that the time is not its own.
    const warnings = diagnostics
      .filter(({ severity }) => severity === "warning")
      .map(({ message }) => ` Warning: ${message}.`);
    return `Timed ${nameOf(dispatch)}.${warnings.join("")}`;
  }
}

export function addPanel(recording: Recording, { playground = "" }: PanelOptions): HTMLElement {
  const host = document.createElement("clscope-capture");
  const root = host.attachShadow({ mode: "open" });
  adoptStyles(root, [tokens, controls, panelStyles]);
  for (const type of INPUT_EVENTS) host.addEventListener(type, (event) => event.stopPropagation(), { passive: true });
  new Panel(root, recording, playground);
  // Beside the body, where no rule such as `body > :last-child` meets it, and an app that replaces the body leaves it.
  const attach = (): void => document.documentElement.append(host);
  if (document.readyState === "loading") document.addEventListener("DOMContentLoaded", attach);
  else attach();
  return host;
}
