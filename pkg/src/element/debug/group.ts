// One expression across the work-group, with which lanes are active and the branches that parted the others from them.

import { html, nothing } from "lit";
import { guard } from "lit/directives/guard.js";
import type { GroupLanes } from "../../index.js";
import { define } from "../define.js";
import { count } from "../format.js";
import { placeLink, prose } from "../parts/bits.js";
import { picker } from "../parts/inputs.js";
import { isSame } from "../project/records.js";
import { trimmed } from "../range.js";
import { controls } from "../theme.js";
import { debugViewOf, watchesOf, withDebugView } from "./breakpoints.js";
import type { Cells } from "./cell-layout.js";
import { markStyles } from "./cells.js";
import { DebugPanel, idText, panelStyles } from "./panel.js";
import { shortValuesOf, variableOf, type Stop } from "./stop.js";

type Status = GroupLanes["lanes"][number]["status"];

const MARKS: Record<Status, string> = { active: "", parted: "idle", waiting: "idle", returned: "ended" };
const STATUSES: Record<Status, string> = {
  active: "active",
  parted: "idle",
  waiting: "waiting for other lanes",
  returned: "ended",
};

const counted = ({ lanes }: Stop, status: Status): number =>
  lanes.lanes.filter((lane) => lane.status === status).length;

class GroupElement extends DebugPanel {
  static override styles = [controls, panelStyles, markStyles];

  protected override render(): unknown {
    const { stop } = this.debugging;
    if (!stop) return nothing;
    const { expression, values } = stop.grid ?? {};
    const active = counted(stop, "active");
    return html`<div class="stack close">
      <clscope-cells .grid=${guard([stop], () => this.#cells(stop))}
        >${this.#picker(stop)}
        <span class="small"
          ><i class="key active"></i> <b>${count(active)}</b> of ${count(stop.lanes.lanes.length)} active</span
        ></clscope-cells
      >
      ${typeof values === "string" ? html`<p class="muted small"><code>${expression}</code> has no value here. ${prose(values)}</p>` : nothing}
      ${this.#lanes(stop)}
    </div>`;
  }

  #picker({ scopes, grid }: Stop): unknown {
    const { session } = this;
    const chosen = debugViewOf(session.project).grid;
    const names = [
      chosen,
      ...shortValuesOf(scopes).map((node) => variableOf(node)?.path),
      ...watchesOf(session.project),
    ];
    const choices = [...new Set(names.filter((name) => name !== undefined))].map((name) => [name, name] as const);
    const usual = !chosen && grid ? `${grid.expression} (automatic)` : "what changed last";
    const choose = (name: string): void =>
      session.change((project) => withDebugView(project, { grid: name || undefined }));
    return picker("Show", chosen ?? "", [["", usual], ...choices], choose);
  }

  #cells(stop: Stop): Cells {
    const { session, debugging } = this;
    const { state, grid } = stop;
    const { lanes, branches } = stop.lanes;
    const values = typeof grid?.values === "object" ? grid.values : undefined;
    const sizes = trimmed(state.localSize);
    const chosen = lanes.findIndex(({ workItem }) => isSame(workItem, state.workItem));
    const [workItemWord, subGroupWord] = [session.say("Work-item"), session.say("sub-group")];
    // Once all have ended, their last values are what there is to see.
    const isOver = counted(stop, "returned") === lanes.length;
    const cells = lanes.map(({ workItem, status }, lane) => {
      const text = values?.texts[lane] ?? "";
      const marks = `${isOver ? "" : MARKS[status]} ${lane === chosen ? "own" : ""}`;
      const label = `${workItemWord} ${idText(workItem)}: ${text || "no value"}, ${STATUSES[status]}`;
      return { text, number: values?.numbers[lane] ?? null, marks, label };
    });
    const describe = (lane: number): unknown => {
      const { workItem, status, branch } = lanes[lane]!;
      const [text, size] = [values?.texts[lane], state.subGroupSize];
      const parted = branches[branch ?? -1];
      return html`${workItemWord}
        ${idText(workItem)}${text ? html`: <code>${grid?.expression} = <b>${text}</b></code>` : nothing}
        <span class="muted">
          · lane ${lane % size} of ${subGroupWord} ${Math.floor(lane / size)} ·
          ${STATUSES[status]}${parted ? ` since line ${parted.position.line}` : ""}
        </span>`;
    };
    return {
      label: `${values ? grid!.expression : "The lanes"} across the group. Enter follows a lane.`,
      cells,
      plane: sizes.length > 1 ? sizes.slice(0, 2) : undefined,
      start: 0,
      rowName: (y, z) => (sizes.length > 2 && y === 0 ? `z${z} y0` : `y${y}`),
      band: state.subGroupSize,
      chosen,
      describe,
      choose: (lane) => void debugging.choose(lanes[lane]!.workItem),
    };
  }

  #lanes(stop: Stop): unknown {
    const { session } = this;
    const { lanes, branches } = stop.lanes;
    const size = stop.state.subGroupSize;
    const item = (mark: string, number: number, text: unknown): unknown =>
      number ? html`<li><i class="key ${mark}"></i> <b>${count(number)}</b> ${text}</li>` : nothing;
    const parted = branches.map(({ lanes: number, text, position }) =>
      item(
        "idle",
        number,
        html`idle, since <code>${text}</code> on ${placeLink(session, position)} sent them another way.`,
      ),
    );
    return html`<ul class="small" aria-label="Lanes">
      ${parted} ${item("idle", counted(stop, "waiting"), "waiting for other lanes.")}
      ${item("ended", counted(stop, "returned"), "ended.")}
      ${lanes.length > size ? html`<li class="muted">${session.say(`A line sets off each sub-group of ${size} lanes.`)}</li>` : nothing}
    </ul>`;
  }
}

define("clscope-debug-group", GroupElement);
