// What the views of time call things.

import type { Bound, SuggestedLaunch } from "../../index.js";
import { count, workItems } from "../format.js";
import { trimmed } from "../range.js";

export const BOUNDS: Record<Bound, { name: string; meaning: string }> = {
  memory: { name: "memory", meaning: "It moves as many bytes as the GPU's memory can." },
  cache: { name: "cache", meaning: "Its accesses keep the caches busy." },
  "local-memory": { name: "local memory", meaning: "Its accesses keep local memory busy." },
  arithmetic: { name: "arithmetic", meaning: "Its instructions keep the GPU busy." },
  latency: { name: "latency", meaning: "It waits for results, with too little else to do meanwhile." },
  launch: { name: "launch cost", meaning: "Starting it and its work-groups takes longer than their work." },
};

const MAX_LISTED = 4;
/** A smaller integer is more likely a switch or a radius. */
const LEAST_SIZE = 32;

/** Such as "4,096 × 4,096 work-items, with n = 4,096". */
export function sizeText({ global, args }: SuggestedLaunch): string {
  const sizes = Object.entries(args).flatMap(([name, value]) =>
    Number.isInteger(value) && (value as number) >= LEAST_SIZE ? `${name} = ${count(value as number)}` : [],
  );
  const given = sizes.length ? `, with ${sizes.slice(0, MAX_LISTED).join(", ")}` : "";
  return `${workItems(trimmed(global))}${given}`;
}
