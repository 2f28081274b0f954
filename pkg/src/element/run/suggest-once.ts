// Keeps an engine's latest suggestions. Each costs trial runs, and the views of runs, times and tuning ask for the same ones.

import type { SuggestedLaunch, SuggestOptions } from "../../index.js";
import type { Engine } from "../engine.js";
import { isSame } from "../project/records.js";
import type { Setup } from "../setup.js";

/** A kernel needs up to four for its run and its time, and three for the Devices table. */
const MAX_KEPT = 8;

interface Asked {
  question: [Setup["source"], SuggestOptions];
  launch: Promise<SuggestedLaunch>;
}

/** The most recently used come first. */
const kept = new WeakMap<Engine, Asked[]>();

export function suggestOnce(engine: Engine, ...question: Asked["question"]): Promise<SuggestedLaunch> {
  const earlier = kept.get(engine) ?? [];
  const asked = earlier.find((each) => isSame(each.question, question)) ?? {
    question,
    launch: engine.suggestLaunch(...question),
  };
  const without = (list: Asked[] = []): Asked[] => list.filter((each) => each !== asked);
  kept.set(engine, [asked, ...without(earlier)].slice(0, MAX_KEPT));
  // A failure may have been the network's, so it is not kept.
  asked.launch.catch(() => kept.set(engine, without(kept.get(engine))));
  return asked.launch;
}
