// From a key press in the playground to the frame that shows its effect, on a kernel of 300 lines.

import type { Page } from "playwright-core";
import { withPlayground } from "../lib/playground.js";
import { quantile, type Figures } from "./measure.js";

const LINES = 300;
const WARM_UP = 4;
const KEYSTROKES = 40;
const TABS = ["Overview", "Occupancy"];

/** Stages of a filter in local memory. Its first line ends in a number on which every view depends. */
function longKernel(): string {
  const stage = (index: number): string[] => [
    `  float a${index} = tile[(me + ${index + 1}) % SIZE] * weights[${index}];`,
    `  for (int k = 1; k < n; k++)`,
    `    a${index} = mad(in[id + k * ${index + 1}], weights[k], a${index});`,
    `  sum += a${index} > 0.0f ? sqrt(a${index}) : fmax(a${index}, -1.0f);`,
    `  barrier(CLK_LOCAL_MEM_FENCE);`,
    `  tile[me] = sum;`,
    `  barrier(CLK_LOCAL_MEM_FENCE);`,
  ];
  const head = [
    "#define SIZE 256",
    "kernel void stages(global const float *in, constant float *weights, global float *out, int n) {",
    "  local float tile[SIZE];",
    "  int me = get_local_id(0), id = get_global_id(0);",
    "  float sum = tile[me] = in[id]; barrier(CLK_LOCAL_MEM_FENCE);",
  ];
  const stages = Array.from({ length: Math.floor((LINES - head.length - 1) / stage(0).length) }, (_, index) =>
    stage(index),
  );
  return [...head, ...stages.flat(), "  out[id] = sum; }"].join("\n");
}

// This is a string because tsx would make a function call its own helpers, which the page does not have.
const WATCH = `(figure) => {
  globalThis.latency = new Promise((resolve) => addEventListener("keydown", ({ timeStamp }) => {
    const painted = () => setTimeout(() => resolve(performance.now() - timeStamp));
    new MutationObserver((_, observer) => (observer.disconnect(), requestAnimationFrame(painted)))
      .observe(figure, { characterData: true, childList: true, subtree: true });
  }, { once: true, capture: true }));
}`;

async function timeKeystrokes(page: Page): Promise<number[]> {
  const watch = await page.evaluateHandle<(figure: Element) => void>(WATCH);
  await page.locator(".cm-content").press("ControlOrMeta+Home");
  await page.keyboard.press("End");
  const times: number[] = [];
  for (let index = 0; index < WARM_UP + KEYSTROKES; index++) {
    await page.locator('[data-figure="Local memory"]').evaluate((figure, start) => start(figure), watch);
    await page.keyboard.press(index % 2 ? "Backspace" : "0");
    times.push(await page.evaluate<number>("latency"));
  }
  return times.slice(WARM_UP);
}

export function benchKeystroke(): Promise<Figures> {
  return withPlayground({ viewport: { width: 1360, height: 800 } }, async (page) => {
    await page.locator(".cm-content").press("ControlOrMeta+a");
    await page.keyboard.insertText(longKernel());
    await page.locator("clscope-view-summary").getByText("stages").waitFor();
    const rows: Figures = {};
    for (const tab of TABS) {
      await page.getByRole("tab", { name: tab }).click();
      const times = await timeKeystrokes(page);

      rows[`keystroke, ${tab} tab`] = { "median ms": quantile(times, 0.5), "90th percentile ms": quantile(times, 0.9) };
    }
    return rows;
  });
}
