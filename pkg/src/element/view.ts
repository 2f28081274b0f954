// What the components that show a session have in common.

import { LitElement, nothing, type PropertyDeclarations, type ReactiveControllerHost } from "lit";
import { messageOf } from "../errors.js";
import type { FieldDetail } from "./parts/inputs.js";
import type { Inspected, Session } from "./session.js";

/** Whether `node` is still among what `view` has drawn. The view itself may be out of sight. */
function isDrawnBy(view: Element, node: Node): boolean {
  const root = node.getRootNode();
  return root instanceof ShadowRoot && (root.host === view || isDrawnBy(view, root.host));
}

/** A component that redraws whenever its session changes. Set `session` once, before it joins the document. */
export class SessionElement extends LitElement {
  static override properties: PropertyDeclarations = { session: { attribute: false } };
  declare session: Session;

  #connection?: AbortController;

  override connectedCallback(): void {
    super.connectedCallback();
    this.#connection = new AbortController();
    this.listen("change", () => this.requestUpdate());
    this.addEventListener("clscope-field", (event) => this.#onField(event), { signal: this.#connection.signal });
    this.requestUpdate();
  }

  override disconnectedCallback(): void {
    super.disconnectedCallback();
    this.#connection?.abort();
  }

  #onField(event: Event): void {
    event.stopPropagation();
    const { label, input, forget } = (event as CustomEvent<FieldDetail>).detail;
    this.session.execution.rejected.set(label, { problem: () => (isDrawnBy(this, input) ? input.title : ""), forget });
  }

  /** Hears an event of the session until this element leaves the document. */
  protected listen(type: string, listener: () => void): void {
    this.session.addEventListener(type, listener, { signal: this.#connection?.signal });
  }
}

/** A view of the session's kernel. It is empty until there is one. */
export abstract class KernelView extends SessionElement {
  protected abstract draw(current: Inspected): unknown;

  protected override render(): unknown {
    return this.session.current ? this.draw(this.session.current) : nothing;
  }
}

/**
 * A value that a component computes asynchronously, such as the WGSL of the present kernel. It is computed again when its
 * key changes, and the component redraws when it arrives. Until then the old value stays.
 */
export class Derived<T> {
  value?: T;
  failure?: string;
  #key: unknown = Symbol();
  /** The newest computation that has not started. */
  #next?: () => Promise<T>;
  #busy = false;
  /** The session's report when the last computation was asked for. */
  #report?: unknown;

  constructor(private readonly host: SessionElement) {}

  /**
   * Call while rendering. One computation runs at a time, so that fast typing does not queue them up. A failed one is
   * tried again with each new report, since the cause may have been the network.
   */
  from(key: unknown, compute: () => Promise<T>): T | undefined {
    const { report } = this.host.session;
    if (key !== this.#key || (this.failure && report !== this.#report)) {
      this.#key = key;
      this.#next = compute;
      this.#report = report;
      if (!this.#busy) void this.#computeUntilCurrent();
    }
    return this.value;
  }

  async #computeUntilCurrent(): Promise<void> {
    this.#busy = true;
    for (let compute = this.#next; compute; compute = this.#next) {
      this.#next = undefined;
      const [value, failure] = await compute().then(
        (result): [T?, string?] => [result],
        (error): [T?, string?] => [undefined, messageOf(error)],
      );
      // The result is out of date if the key has changed meanwhile.
      if (!this.#next) [this.value, this.failure] = [value, failure];
    }
    this.#busy = false;
    this.host.requestUpdate();
  }
}

/** A component's width. A change redraws the component, so that pictures are drawn in whole pixels and their text keeps its size. */
export class Width {
  pixels = 0;

  constructor(host: ReactiveControllerHost & HTMLElement) {
    const observer = new ResizeObserver(() => {
      if (host.clientWidth === this.pixels) return;
      this.pixels = host.clientWidth;
      // Redrawing changes the height, which must not happen while observers are being told of sizes.
      requestAnimationFrame(() => host.requestUpdate());
    });
    host.addController({
      hostConnected: () => observer.observe(host),
      hostDisconnected: () => observer.disconnect(),
    });
  }
}

/** Scrolls a newly opened source to its kernel, once. A real file starts with its licence and its helpers. */
export class FirstScroll {
  #isDone = false;

  /** Call when another program opens. */
  restart(): void {
    this.#isDone = false;
  }

  /** The line of `file` to scroll to. It is given once, and not if the user has chosen a line by then. */
  line({ current, place }: Session, file: string): number | undefined {
    const position = current?.kernel.position;
    if (!position || this.#isDone) return undefined;
    this.#isDone = true;
    return !place && position.file === file ? position.line : undefined;
  }
}
