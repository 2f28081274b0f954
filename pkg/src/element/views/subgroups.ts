// One work-group's work-items, as they lie in space and as the lanes of sub-groups.

import { css, html, nothing, type PropertyDeclarations } from "lit";
import { guard } from "lit/directives/guard.js";
import type { SubGroupProbe } from "../../index.js";
import { count, plural, workItems } from "../format.js";
import { notice, originBadge, rangeText } from "../parts/bits.js";
import { arrowStep, clamp, picker } from "../parts/inputs.js";
import { chosenGroup, coordinates, product } from "../range.js";
import type { Inspected } from "../session.js";
import { isResizable } from "../setup.js";
import { languageOf, type Language } from "../syntax.js";
import { controls, hue } from "../theme.js";
import { Derived, KernelView } from "../view.js";

/** No device launches a larger work-group, and the picture has an element for each work-item. */
const MAX_DRAWN_ITEMS = 2048;
const MAX_LANES_IN_ROW = 32;
const MAX_ITEMS_IN_ROW = 64;
/** A work-group with more work-items gets smaller cells. */
const MANY_ITEMS = 256;

/** The sub-group size, and the `[sub-group, lane]` of each work-item by its local linear id. */
type Mapping = Pick<SubGroupProbe, "size" | "lanes">;

/** The usual mapping: each sub-group is a run of consecutive local ids. */
function consecutive(items: number, size: number): Mapping {
  return { size, lanes: Array.from({ length: items }, (_, item) => [Math.floor(item / size), item % size]) };
}

const upTo = (length: number): number[] => [...Array(length).keys()];

const ID_NAMES: Record<Language, string[]> = {
  opencl: ["get_global_id", "get_group_id", "get_local_id", "get_sub_group_id", "get_sub_group_local_id"],
  wgsl: ["global_invocation_id", "workgroup_id", "local_invocation_id", "subgroup_id", "subgroup_invocation_id"],
  cuda: ["Thread in the grid", "blockIdx", "threadIdx", "Warp", "Lane"],
};

export default class SubGroupsView extends KernelView {
  static override properties: PropertyDeclarations = { item: { state: true } };
  static override styles = [
    controls,
    css`
      .picture {
        display: grid;
        grid-template-columns: minmax(0, 1fr);
        gap: 14px;
        border-radius: 4px;
        cursor: crosshair;
      }
      .row > p {
        flex: 1 1 24em;
      }
      .flow {
        display: flex;
        flex-wrap: wrap;
        gap: 5px 14px;
      }
      .sub-group {
        display: flex;
        align-items: center;
        gap: 6px;
        max-width: 100%;
      }
      .name {
        flex: none;
        min-width: 2.5ch;
        color: var(--muted);
        font: 11px/1 var(--mono);
        text-align: end;
      }
      .plane {
        max-width: 100%;
      }
      .cells {
        display: grid;
        grid-template-columns: repeat(var(--columns), minmax(0, var(--cell)));
        gap: var(--gap, 2px);
        container-type: inline-size;
        width: calc(var(--columns) * (var(--cell) + 2px));
        min-width: 0;
        max-width: 100%;
      }
      i {
        display: grid;
        place-content: center;
        height: var(--cell);
        overflow: hidden;
        border-radius: 2px;
        background: var(--hue);
        font: min(10px, 62cqi / var(--columns)) / 1 var(--mono);
      }
      .idle {
        border: 1px solid var(--line);
        background: var(--hatch);
      }
      .key {
        display: inline-block;
        width: 12px;
        height: 12px;
        vertical-align: -1px;
      }
      .chosen {
        z-index: 1;
        outline: 2px solid var(--text);
      }
      dl {
        display: flex;
        flex-wrap: wrap;
        gap: 6px 22px;
        padding: 8px 12px;
        border-radius: var(--radius);
        background: var(--surface);
      }
      dt {
        color: var(--muted);
        font: 11px/1.5 var(--mono);
      }
      dd {
        font-weight: 600;
        font-variant-numeric: tabular-nums;
      }
    `,
  ];

  /** The local linear id of the work-item that is pointed at. */
  declare item?: number;
  readonly #measured = new Derived<Mapping | null>(this);

  protected draw(current: Inspected): unknown {
    // The report's own local size is a line, which would be no picture of a kernel with more dimensions.
    if (current.kernel.dimensions > 1 && !this.session.setup.local && isResizable(current.kernel))
      this.session.suggest();
    const { local } = this.session.range;
    const items = product(local);
    if (items > MAX_DRAWN_ITEMS) {
      return notice(
        "note",
        "Too large to draw.",
        this.session.say(`No device has work-groups of ${count(items)} work-items.`),
      );
    }
    const measured = this.#measure(current, local);
    const mapping = measured ?? consecutive(items, current.kernel.subGroups.size.value);
    const item = Math.min(this.item ?? 0, items - 1);
    const rowLength = local.length > 1 ? (local[0] ?? 1) : mapping.size;
    const move = (event: KeyboardEvent): void => {
      this.item = clamp(item + arrowStep(event, rowLength), 0, items - 1);
    };
    return html`<div class="stack">
      ${this.#headline(current, local, measured !== undefined)}
      <div
        class="picture"
        role="img"
        tabindex="0"
        aria-label=${this.session.say("The work-items of one work-group, by sub-group. Arrow keys choose one.")}
        @pointerover=${this.#point}
        @keydown=${move}
      >
        ${guard([local.join(), mapping.size, measured], () => [this.#planes(local, mapping), this.#lanes(mapping)])}
      </div>
      ${this.#ids(item, mapping)}
    </div>`;
  }

  /** What the live adapter did with a work-group of this shape, if that agrees with the report. */
  #measure({ kernel, device }: Inspected, local: number[]): Mapping | undefined {
    if (device.kind !== "live" || kernel.launch.error) return undefined;
    const mapping = this.#measured.from(local.join(), () => this.session.engine.measureSubGroups(local));
    return mapping?.size === kernel.subGroups.size.value && mapping.lanes.length === product(local)
      ? mapping
      : undefined;
  }

  #headline({ kernel, device }: Inspected, local: number[], measured: boolean): unknown {
    const { size, count: subGroups, idleLanes } = kernel.subGroups;
    const possibleSizes = rangeText(size.range);
    const sizes = device.subGroups.sizes.map((lanes) => [String(lanes), plural(lanes, "lane")] as const);
    const choose = (lanes: string): void => this.session.update({ subGroupSize: Number(lanes) || undefined });
    return html`<div class="row">
      <p>
        ${this.session.say(workItems(local))} ${product(local) === 1 ? "makes" : "make"}
        <b>${plural(subGroups.value, this.session.say("sub-group"))}</b> of
        ${plural(size.value, "lane")}${possibleSizes && ` (a GPU may use ${possibleSizes})`}.
        ${idleLanes ? html`<i class="idle key"></i> ${plural(idleLanes, "lane")} idle.` : nothing}
        ${originBadge(size.origin)}
        ${measured ? html`<span class="muted">The picture was measured on this GPU.</span>` : nothing}
      </p>
      ${
        sizes.length > 1 && device.kind !== "live"
          ? picker("Lanes", String(this.session.setup.subGroupSize ?? ""), [["", "default"], ...sizes], choose)
          : nothing
      }
    </div>`;
  }

  /** A grid for each plane of a work-group with several dimensions. Each cell shows its sub-group. */
  #planes([width = 1, height = 1, depth = 1]: number[], { lanes }: Mapping): unknown {
    if (height * depth === 1) return nothing;
    const cell = (item: number): unknown => {
      const subGroup = lanes[item]?.[0] ?? 0;
      return html`<i data-item=${item} .style=${`--hue:${hue(subGroup)}`}>${subGroup}</i>`;
    };
    const plane = (z: number): unknown =>
      html`<div class="plane">
        <div class="muted small">
          ${depth > 1 ? `z = ${z}` : this.session.say("x across, y down; each cell names its sub-group")}
        </div>
        <div
          class="cells"
          .style=${`--columns:${Math.min(width, MAX_ITEMS_IN_ROW)};--cell:${lanes.length > MANY_ITEMS ? 13 : 17}px;--gap:1px`}
        >
          ${upTo(width * height).map((index) => cell(z * width * height + index))}
        </div>
      </div>`;
    return html`<div class="flow">${upTo(depth).map(plane)}</div>`;
  }

  /** A numbered row of lanes for each sub-group. */
  #lanes({ size, lanes }: Mapping): unknown {
    const rows: (number | undefined)[][] = [];
    lanes.forEach(([subGroup, lane], item) => {
      const row = (rows[subGroup] ??= Array<undefined>(size).fill(undefined));
      row[lane] = item;
    });
    const cell = (item?: number): unknown =>
      item === undefined ? html`<i class="idle"></i>` : html`<i data-item=${item}></i>`;
    const roomyPixels = size < 16 ? 12 : 17;
    const cellPixels = lanes.length > MANY_ITEMS ? 7 : roomyPixels;
    const layout = `--columns:${Math.min(size, MAX_LANES_IN_ROW)};--cell:${cellPixels}px`;
    return html`<div class="flow" .style=${layout}>
      ${rows.map(
        (row, subGroup) =>
          html`<div class="sub-group" .style=${`--hue:${hue(subGroup)}`}>
            <span class="name">${subGroup}</span>
            <div class="cells">${row.map(cell)}</div>
          </div>`,
      )}
    </div>`;
  }

  #ids(item: number, { lanes }: Mapping): unknown {
    const { setup, range } = this.session;
    const [localId, groupId] = [coordinates(item, range.local), chosenGroup(this.session.group, range)];
    const globalId = range.local.map(
      (size, axis) => (setup.offset?.[axis] ?? 0) + (groupId[axis] ?? 0) * size + (localId[axis] ?? 0),
    );
    const [subGroup = 0, lane = 0] = lanes[item] ?? [];
    const ids = [globalId, groupId, localId, [subGroup], [lane]];
    return html`<dl aria-live=${this.item === undefined ? "off" : "polite"}>
      ${ID_NAMES[languageOf(this.session)].map(
        (name, index) =>
          html`<div>
            <dt>${name}</dt>
            <dd data-id=${name}>${ids[index]?.join(", ")}</dd>
          </div>`,
      )}
    </dl>`;
  }

  #point(event: PointerEvent): void {
    const { item } = (event.target as HTMLElement).dataset;
    if (item) this.item = Number(item);
  }

  /** Moves the chosen work-item's outline outside `draw`, so that pointing does not redraw a thousand cells. */
  protected override updated(): void {
    const root = this.renderRoot;
    const item = Math.min(this.item ?? 0, root.querySelectorAll(".sub-group [data-item]").length - 1);
    root.querySelectorAll(".chosen").forEach((cell) => cell.classList.remove("chosen"));
    root.querySelectorAll(`[data-item="${item}"]`).forEach((cell) => cell.classList.add("chosen"));
  }
}
