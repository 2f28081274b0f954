// From a key press in the playground's debugger to the frame that shows the step, in the reduction that the page opens with.

import { withPlayground } from "../lib/playground.js";
import { quantile, type Figures } from "./measure.js";

const STEPS = 30;

// This is a string because tsx would make a function call its own helpers, which the page does not have.
const WATCH = `void (globalThis.latency = new Promise((resolve) => addEventListener("keydown", ({ timeStamp }) => {
  const painted = () => setTimeout(() => resolve(performance.now() - timeStamp));
  const { session } = document.querySelector("playground-app");
  session.addEventListener("pause", () => requestAnimationFrame(painted), { once: true });
}, { once: true, capture: true })))`;

export function benchStep(): Promise<Figures> {
  return withPlayground({ viewport: { width: 1360, height: 800 } }, async (page) => {
    await page.getByRole("tab", { name: "Debug" }).click();
    await page.getByRole("button", { name: "Start debugging" }).click();
    await page.getByText("is about to run").waitFor();
    const times: number[] = [];
    while (times.length < STEPS) {
      await page.evaluate(WATCH);
      await page.keyboard.press("F10");
      times.push(await page.evaluate<number>("latency"));
    }
    return { "step in the page": { "median ms": quantile(times, 0.5), "90th percentile ms": quantile(times, 0.9) } };
  });
}
