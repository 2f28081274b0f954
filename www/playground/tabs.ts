// The tabs on the playground's right side.

import type { ViewName } from "clscope/element";

/** The views under each tab of the results. */
export const TABS = {
  Overview: ["summary", "subgroups", "ndrange", "advice"],
  Occupancy: ["summary", "occupancy", "memory", "advice"],
  Run: ["run", "launch", "sweep"],
  Check: ["check", "accesses", "steps"],
  Queries: ["runtime", "queries", "arguments"],
  Devices: ["devices", "clinfo"],
  WGSL: ["bindings", "request", "wgsl"],
} satisfies Record<string, ViewName[]>;

export type Tab = keyof typeof TABS;
