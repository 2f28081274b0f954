// The tabs on the playground's right side.

import type { ViewName } from "clscope/element";

/** The views under each tab of the results. */
export const TABS = {
  Program: ["program"],
  Overview: ["summary", "speed", "subgroups", "ndrange", "advice"],
  Occupancy: ["summary", "speed", "occupancy", "memory", "advice"],
  Time: ["time", "advice"],
  Tune: ["tune"],
  Run: ["run", "launch"],
  Check: ["check", "accesses", "steps"],
  Debug: ["debug"],
  Queries: ["runtime", "queries", "arguments"],
  Devices: ["speed", "devices", "clinfo"],
  WGSL: ["bindings", "request", "wgsl"],
} satisfies Record<string, ViewName[]>;

export type Tab = keyof typeof TABS;
