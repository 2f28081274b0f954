// Variables or watches as a tree. It is one stop for the Tab key, and the arrows move within it.

import { css, html, nothing, type PropertyDeclarations } from "lit";
import { repeat } from "lit/directives/repeat.js";
import { define } from "../define.js";
import { count } from "../format.js";
import { prose } from "../parts/bits.js";
import { controls } from "../theme.js";
import { watchesOf, withDebugView, withWatches } from "./breakpoints.js";
import { DebugPanel, icon, panelStyles } from "./panel.js";
import { variableOf, type ValueNode } from "./stop.js";

const FIRST_CHILDREN = 16;
const MORE_CHILDREN = 128;

/** A line of the tree: a node, or with `left` the offer of its other children. */
interface Row {
  key: string;
  node: ValueNode;
  level: number;
  parent?: string;
  left?: number;
}

function rowsOf(node: ValueNode, level = 1, parent?: string): Row[] {
  const { key, children = [] } = node;
  const left = node.children ? (variableOf(node)?.childCount ?? 0) - children.length : 0;
  return [
    { key, node, level, parent },
    ...children.flatMap((child) => rowsOf(child, level + 1, key)),
    ...(left > 0 ? [{ key: `${key} …`, node, level: level + 1, parent: key, left }] : []),
  ];
}

/** `<clscope-debug-tree>` shows `nodes`. With `areWatches`, each can be removed. */
class TreeElement extends DebugPanel {
  static override properties: PropertyDeclarations = {
    nodes: { attribute: false },
    label: {},
    areWatches: { attribute: false },
    focused: { state: true },
  };
  static override styles = [
    controls,
    panelStyles,
    css`
      [role="treeitem"] {
        display: flex;
        align-items: baseline;
        gap: 0 8px;
        padding: 1px 4px 1px calc(var(--level) * 14px + 2px);
        border-radius: 4px;
        font: 12.5px/20px var(--mono);
        font-variant-ligatures: none;
        outline-offset: -2px;
        cursor: pointer;
      }
      [role="treeitem"]:hover {
        background: var(--surface);
      }
      [role="treeitem"][aria-selected="true"] {
        background: var(--tint);
      }
      [aria-expanded]::before {
        content: "";
        flex: none;
        width: 6px;
        height: 6px;
        margin-inline: -13px -1px;
        border: solid var(--muted);
        border-width: 0 1.5px 1.5px 0;
        translate: 0 -1px;
        rotate: -45deg;
      }
      [aria-expanded="true"]::before {
        translate: 1px -3px;
        rotate: 45deg;
      }
      .name {
        flex: none;
        max-width: 60%;
        color: var(--syntax-function);
        overflow-wrap: anywhere;
      }
      .value,
      .type {
        overflow: hidden;
        text-overflow: ellipsis;
        white-space: nowrap;
      }
      .value {
        padding-inline: 3px;
        border-radius: 3px;
      }
      .changed {
        background: var(--paused);
        font-weight: 700;
      }
      .type {
        flex: none;
        max-width: 38%;
        margin-inline-start: auto;
        color: var(--muted);
        font-size: 11px;
        text-align: end;
      }
      .reason {
        flex: 1;
        font: 12px/1.5 var(--sans);
      }
      .remove {
        align-self: start;
        margin-inline: -4px;
      }
      .more {
        color: var(--accent);
        font-family: var(--sans);
      }
    `,
  ];

  declare nodes: ValueNode[];
  declare label: string;
  declare areWatches?: boolean;
  /** The key of the row that Tab comes to. */
  declare focused?: string;
  #rows: Row[] = [];

  protected override render(): unknown {
    const rows = (this.#rows = this.nodes.flatMap((node) => rowsOf(node)));
    const tabStop = rows.find(({ key }) => key === this.focused) ?? rows[0];
    return html`<div role="tree" aria-label=${this.label} @keydown=${this.#onKey}>
      ${repeat(
        rows,
        ({ key }) => key,
        (row) => this.#row(row, row === tabStop),
      )}
    </div>`;
  }

  #row(row: Row, isTabStop: boolean): unknown {
    const { node, level, left } = row;
    const variable = left ? undefined : variableOf(node);
    return html`<div
      role="treeitem"
      aria-level=${level}
      aria-expanded=${variable?.childCount ? node.children !== undefined : nothing}
      aria-selected=${variable !== undefined && variable.path === this.debugging.stop?.grid?.expression}
      tabindex=${isTabStop ? 0 : -1}
      .style=${`--level:${level}`}
      @focus=${() => (this.focused = row.key)}
      @click=${() => this.#activate(row)}
    >
      ${left ? html`<span class="more">Show more, of ${count(left)}</span>` : this.#content(row)}
    </div>`;
  }

  #content(row: Row): unknown {
    const { name, variable, isChanged } = row.node;
    const value =
      typeof variable === "string"
        ? html`<span class="reason muted">${prose(variable)}</span>`
        : html`<span class="value ${isChanged ? "changed" : ""}" title=${variable.text}>${variable.text}</span>
            <span class="type" title=${variable.type}>${variable.type}</span>
            ${isChanged ? html`<span class="unseen">changed</span>` : nothing}`;
    const remove = (event: Event): void => {
      event.stopPropagation();
      this.#remove(row);
    };
    const button = html`<button
      class="quiet remove"
      tabindex="-1"
      title="Remove (Delete)"
      aria-label="Remove ${name}"
      @click=${remove}
    >
      ${icon("remove")}
    </button>`;
    return html`<span class="name">${name}</span> ${value} ${this.areWatches && row.level === 1 ? button : nothing}`;
  }

  /** Opens or closes what has parts, and shows a single value across the group. */
  #activate({ node, left }: Row): void {
    const variable = variableOf(node);
    if (left) this.#show(node, node.children!.length + MORE_CHILDREN);
    else if (variable?.childCount) this.#show(node, node.children ? 0 : FIRST_CHILDREN);
    else if (variable) this.session.change((project) => withDebugView(project, { grid: variable.path }));
  }

  #show({ key }: ValueNode, children: number): void {
    this.debugging.wish({ open: new Map(this.debugging.wishes.open).set(key, children) });
  }

  /** Fires `emptied` for the last watch, since the focus then has no row to go to. */
  #remove({ node }: Row): void {
    const index = this.nodes.indexOf(node);
    const next = this.nodes[index + 1] ?? this.nodes[index - 1];
    if (next) this.#focusRow(next.key);
    else this.dispatchEvent(new Event("emptied"));
    this.session.change((project) =>
      withWatches(
        project,
        watchesOf(project).filter((watch) => watch !== node.name),
      ),
    );
  }

  #focusRow(key: string | undefined): void {
    const index = this.#rows.findIndex((row) => row.key === key);
    this.renderRoot.querySelectorAll<HTMLElement>("[role=treeitem]")[index]?.focus();
  }

  #onKey(event: KeyboardEvent): void {
    const rows = this.#rows;
    const index = rows.findIndex(({ key }) => key === this.focused);
    const row = rows[index];
    if (!row || event.altKey || event.ctrlKey || event.metaKey) return;
    const isOpen = !row.left && row.node.children !== undefined;
    const isClosed = !row.left && !isOpen && Boolean(variableOf(row.node)?.childCount);
    const activate = (): void => this.#activate(row);
    const goTo = (key?: string) => (): void => this.#focusRow(key);
    const action = {
      ArrowDown: goTo(rows[index + 1]?.key),
      ArrowUp: goTo(rows[index - 1]?.key),
      ArrowRight: isClosed ? activate : goTo(isOpen ? rows[index + 1]?.key : undefined),
      ArrowLeft: isOpen ? activate : goTo(row.parent),
      Home: goTo(rows[0]?.key),
      End: goTo(rows.at(-1)?.key),
      Enter: activate,
      " ": activate,
      Delete: this.areWatches && row.level === 1 ? () => this.#remove(row) : undefined,
    }[event.key];
    if (!action) return;
    event.preventDefault();
    action();
  }
}

define("clscope-debug-tree", TreeElement);
