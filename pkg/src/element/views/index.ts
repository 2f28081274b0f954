// The table of views, and the component that stacks a choice of them. Each is downloaded when first shown.
//
// To add a view, write a module whose default export extends `KernelView`, and give it a row in `VIEWS`.

import { css, html, nothing, type PropertyDeclarations } from "lit";
import { repeat } from "lit/directives/repeat.js";

import { define } from "../define.js";
import { notice } from "../parts/bits.js";
import { controls } from "../theme.js";
import { SessionElement } from "../view.js";

interface ViewEntry {
  title?: string;
  /** The one language that it is shown for. */
  language?: string;
  load: () => Promise<{ default: typeof SessionElement }>;
}

const usual = (name: "controls" | "summary" | "subgroups") => async () => ({
  default: (await import("./usual.js"))[name],
});

const TUNE = { title: "Which configuration is fastest?", load: () => import("../tune/tune.js") };

const VIEWS = {
  controls: { load: usual("controls") },
  imports: { load: () => import("./imports.js") },
  summary: { load: usual("summary") },
  subgroups: { title: "One work-group, by sub-group", load: usual("subgroups") },
  ndrange: { title: "The NDRange, by work-group", load: () => import("./ndrange.js") },
  memory: { title: "Local memory", load: () => import("./memory.js") },
  occupancy: { title: "Occupancy", load: () => import("./occupancy.js") },
  advice: { title: "Advice", load: () => import("./advice.js") },
  arguments: { title: "Arguments", load: () => import("./arguments.js") },
  runtime: { title: "What CUDA's runtime would answer", language: "cuda", load: () => import("./runtime.js") },
  queries: { title: "Queries", load: () => import("./queries.js") },
  devices: { title: "On every device", load: () => import("./devices.js") },
  clinfo: { title: "The device, as clinfo reports it", load: () => import("./clinfo.js") },
  bindings: { title: "Bindings", language: "wgsl", load: () => import("./bindings.js") },
  request: { title: "The device to ask for", language: "wgsl", load: () => import("./request.js") },
  wgsl: { title: "The WGSL that WebGPU runs", load: () => import("./wgsl.js") },
  program: { language: "cuda", load: () => import("../program/program.js") },
  run: { load: () => import("../run/run.js") },
  launch: { title: "Range and arguments", load: () => import("../run/launch.js") },
  speed: { load: () => import("../time/speed.js") },
  time: { load: () => import("../time/time.js") },
  tune: TUNE,
  sweep: TUNE,
  check: { title: "Check for races and bad accesses", load: () => import("../run/check.js") },
  accesses: { title: "Memory accesses, lane by lane", load: () => import("../run/accesses.js") },
  steps: { title: "Local memory, barrier by barrier", load: () => import("../run/steps.js") },
  debug: { load: () => import("../debug/debug.js") },
} satisfies Record<string, ViewEntry>;

/** These draw what a check has recorded, so the `check` view, which starts a check, is shown with them. */
const TRACE_VIEWS = ["accesses", "steps"];

/** A word of the `views` attribute. */
export type ViewName = keyof typeof VIEWS;

const entryOf = (name: string): ViewEntry | undefined =>
  Object.hasOwn(VIEWS, name) ? VIEWS[name as ViewName] : undefined;

/**
 * `<clscope-views>` shows the views called `names` of a `session`, one below the other. If `editable` is set, they may
 * offer to change the source.
 */
class ViewsElement extends SessionElement {
  static override properties: PropertyDeclarations = { names: { attribute: false }, editable: { type: Boolean } };
  static override styles = [
    controls,
    css`
      :host {
        display: grid;
        grid-template-columns: minmax(0, 1fr);
        gap: 24px;
      }
      h2 {
        margin-bottom: 8px;
        font-size: 15px;
        font-weight: 650;
      }
    `,
  ];

  declare names: readonly string[];
  declare editable?: boolean;
  /** Views are kept while out of sight, and so keep what the user chose in them. */
  readonly #rendered = new Map<string, unknown>();
  readonly #views: HTMLElement[] = [];

  protected override render(): unknown {
    for (const view of this.#views) view.toggleAttribute("editable", this.editable ?? false);
    const names = this.names.flatMap((name) => (TRACE_VIEWS.includes(name) ? ["check", name] : name));
    const { language } = this.session.report ?? {};
    const suits = (name: string): boolean => (entryOf(name)?.language ?? language) === language;
    return repeat(new Set(names.filter(suits)), String, (name) => {
      if (!this.#rendered.has(name)) void this.#add(name);
      const [view, title] = [this.#rendered.get(name), entryOf(name)?.title];
      if (!title || !(view instanceof Element)) return view;
      return html`<section part="view">
        <h2 part="heading">${this.session.say(title)}</h2>
        ${view}
      </section>`;
    });
  }

  async #add(name: string): Promise<void> {
    this.#rendered.set(name, nothing);
    this.#rendered.set(name, await this.#make(name));
    this.requestUpdate();
  }

  async #make(name: string): Promise<unknown> {
    const entry = entryOf(name);
    if (!entry) {
      return notice("error", "Unknown view.", `"${name}" is not one of ${Object.keys(VIEWS).join(", ")}.`);
    }
    const module = await entry.load().catch(() => undefined);
    if (!module) return notice("error", "Not loaded.", `The ${name} view could not be downloaded. Reload the page.`);
    // A class can have only one tag, and a view may have two names.
    define(`clscope-view-${name}`, class extends module.default {});
    const view = Object.assign(document.createElement(`clscope-view-${name}`), { session: this.session });
    this.#views.push(view);
    return view;
  }
}

define("clscope-views", ViewsElement);
