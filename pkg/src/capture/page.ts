// `capture-page.js`: one script tag that records every device that the page requests, and shows the panel.
//
// It is a classic script, so that it has run before any script below it starts.

import { addPanel } from "./panel/panel.js";
import { Recording, type Api } from "./recording.js";
import type { CaptureOptions } from "./types.js";

const script = document.currentScript as HTMLScriptElement | null;
const { label, frames, maxBytes, maxDispatches, playground } = script?.dataset ?? {};
const numberIn = (text?: string): number | undefined => (text ? Number(text) : undefined);
const [first = 0, last = first] = frames?.split("-").map((part) => numberIn(part.trim()) ?? Infinity) ?? [0, Infinity];
const options: CaptureOptions = {
  label,
  frames: [first, last],
  maxBytes: numberIn(maxBytes),
  maxDispatches: numberIn(maxDispatches),
};

// A classic script from another origin cannot import by a relative path.
const api = script ? new URL("index.js", script.src).href : "./index.js";

if (navigator.gpu) {
  const recording = new Recording(navigator.gpu, options, () => import(api) as Promise<Api>);
  Object.assign(globalThis, { clscopeRecording: recording });
  addPanel(recording, { playground });
} else {
  console.warn("clscope: this page has no WebGPU, so there is nothing to capture");
}
