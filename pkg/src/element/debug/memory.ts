// A page of local, global or constant memory, with the last writer of each element.

import { html, nothing } from "lit";
import { guard } from "lit/directives/guard.js";
import type { MemoryDescription } from "../../index.js";
import { define } from "../define.js";
import { count } from "../format.js";
import { placeLink } from "../parts/bits.js";
import { countField, picker } from "../parts/inputs.js";
import { isSame } from "../project/records.js";
import { coordinates } from "../range.js";
import { controls } from "../theme.js";
import type { Cells } from "./cell-layout.js";
import { markStyles } from "./cells.js";
import { DebugPanel, idText, panelStyles } from "./panel.js";
import { pageLength, rowLength, type Stop } from "./stop.js";

type Page = NonNullable<Stop["memory"]>;

/** As the source would name it: `tile[2][5]`, or `out[37]` in a buffer. */
function elementName({ name, space, shape }: MemoryDescription, index: number): string {
  const indices = space === "local" ? coordinates(index, shape.toReversed()).reverse() : [index];
  return name + indices.map((each) => `[${each}]`).join("");
}

class MemoryElement extends DebugPanel {
  static override styles = [controls, panelStyles, markStyles];

  protected override render(): unknown {
    const { debugging, session } = this;
    const { stop } = debugging;
    const page = stop?.memory;
    if (!page) return html`<p class="muted small">This kernel has no memory beside its variables.</p>`;
    const choices = stop.memories.map(
      ({ name, space, type, shape }) =>
        [
          name,
          `${name}: ${type}${shape.map((size) => `[${size}]`).join("")} in ${session.say(`${space} memory`)}`,
        ] as const,
    );
    const key = (mark: string, text: string): unknown => html`<span><i class="key ${mark}"></i> ${text}</span>`;
    return html`<div class="stack close">
      <clscope-cells .grid=${guard([stop], () => this.#cells(stop, page))}>
        ${picker("Array", page.name, choices, (name) => debugging.showMemory(name))}
      </clscope-cells>
      <p class="row muted small">
        ${key("changed", "changed by the last move")} ${key("own", session.say("written by this work-item"))}
        ${page.space === "local" ? key("unset", "not yet written") : nothing}
      </p>
      ${page.length > pageLength(page) ? this.#pager(page) : nothing}
    </div>`;
  }

  #pager(page: Page): unknown {
    const { debugging } = this;
    const { start, length, texts } = page;
    const turn = (text: string, element: number): unknown => {
      const isThere = element >= 0 && element < length;
      return html`<button aria-disabled=${!isThere} @click=${() => isThere && debugging.wish({ element })}>
        ${text}
      </button>`;
    };
    const field = { label: "Element", placeholder: String(start), harmless: true, width: 8 };
    return html`<div class="row compact">
      ${turn("Previous", start - pageLength(page))} ${turn("Next", start + texts.length)}
      ${countField(field, debugging.wishes.element, (element) => debugging.wish({ element }))}
      <span class="muted small">${count(start)} to ${count(start + texts.length - 1)}, of ${count(length)}</span>
    </div>`;
  }

  #cells({ state }: Stop, page: Page): Cells {
    const { debugging } = this;
    const { name, start, texts, numbers, writers, changed, space, shape } = page;
    const workItemWord = this.session.say("work-item");
    const cells = texts.map((text, index) => {
      const writer = writers[index];
      const isUnset = space === "local" && !writer;
      const isOwn = isSame(writer?.workItem, state.workItem);
      const marks = [isUnset && "unset", changed[index] && "changed", isOwn && "own"].filter(Boolean).join(" ");
      const origin = writer ? `, written by ${workItemWord} ${idText(writer.workItem)}` : "";
      const label = `${elementName(page, start + index)}: ${text}${origin}`;
      return { text: isUnset && text === "unset" ? "" : text, number: numbers[index] ?? null, marks, label };
    });
    const wished = (debugging.wishes.element ?? -1) - start;
    const own = writers.findIndex((writer) => isSame(writer?.workItem, state.workItem));
    const columns = shape.length === 2 ? rowLength(page) : undefined;
    return {
      label: `The elements of ${name}`,
      cells,
      plane: columns ? [columns, Infinity] : undefined,
      start,
      rowName: (row) => `[${row + start / (columns ?? 1)}]`,
      chosen: wished >= 0 && wished < texts.length ? wished : Math.max(own, 0),
      describe: (index) => this.#describe(page, index),
      choose: (index) => debugging.wish({ element: start + index }),
    };
  }

  #describe(page: Page, index: number): unknown {
    const { debugging, session } = this;
    const [element, writer] = [page.start + index, page.writers[index]];
    const name = elementName(page, element);
    const value = html`<code>${name} = <b>${page.texts[index]}</b></code>`;
    const link = (text: string, click: () => Promise<void>): unknown =>
      html`<button class="link" @click=${click}>${text}</button>`;
    if (writer) {
      return html`${value}, last written by ${session.say("work-item")} ${idText(writer.workItem)} on
        ${placeLink(session, writer.position)}
        <span class="muted" aria-hidden="true">·</span>
        ${link("Go to that store", () => debugging.goToWriter(page.name, element, name))}`;
    }
    if (page.space === "local") return html`${value}. Nothing has written it yet.`;
    if (page.writersKnown) return html`${value}, as it was before the launch.`;
    return html`${value}. This group has not written it.
    ${link("Look in the earlier groups", () => debugging.findWriters())}`;
  }
}

define("clscope-debug-memory", MemoryElement);
