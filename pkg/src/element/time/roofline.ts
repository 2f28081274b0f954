// The roofline: the most arithmetic that a GPU can do at each ratio of arithmetic to memory traffic, and the kernel under it.

import { css, html, nothing, svg, type TemplateResult } from "lit";
import type { Prediction } from "../../index.js";
import { percent } from "../format.js";

const HEIGHT = 220;
const MARGIN = { top: 18, right: 14, bottom: 36, left: 46 };
/** The least distance between labels, in pixels. */
const LABEL_SPACING = 34;

export const rooflineStyles = css`
  .roofline {
    display: block;
    width: 100%;
    fill: none;
  }
  .roofline text {
    fill: var(--muted);
    font-size: 11px;
  }
  .roofline .grid {
    stroke: var(--line);
  }
  .roofline .roof {
    stroke: var(--accent);
    stroke-width: 2;
  }
  .roofline .under {
    fill: var(--tint);
  }
  .roofline .kernel {
    fill: var(--bg);
    stroke: var(--text);
    stroke-width: 2.5;
  }
  .roofline .range {
    stroke: var(--text);
  }
`;

const short = (value: number): string =>
  value.toLocaleString("en-US", { notation: "compact", maximumSignificantDigits: 3 });
const plain = (value: number): string => value.toLocaleString("en-US", { maximumSignificantDigits: 3 });

/** A logarithmic scale over whole powers of ten, and those of them that have room for a label. */
function scale(
  values: number[],
  from: number,
  to: number,
): { at: (value: number) => number; ticks: number[]; ends: number[] } {
  const [low, high] = [Math.floor(Math.log10(Math.min(...values))), Math.ceil(Math.log10(Math.max(...values)))];
  const decade = (to - from) / (high - low);
  const powers = Array.from({ length: high - low + 1 }, (_, index) => 10 ** (low + index));
  return {
    at: (value) => from + decade * (Math.log10(value) - low),
    ticks: powers.filter((_, index) => index % Math.ceil(LABEL_SPACING / Math.abs(decade)) === 0),
    ends: [10 ** low, 10 ** high],
  };
}

/** `width` is in pixels. A kernel whose data stays in the cache is drawn under the cache's roof. */
export function roofline({ roofline: figures, ms }: Prediction, width: number): TemplateResult {
  const { flops, peakGflops: peak } = figures;
  const [bytes, bandwidth, level] = figures.bytes
    ? [figures.bytes, figures.bandwidthGBs, "memory"]
    : [figures.cacheBytes, figures.cacheBandwidthGBs, "cache"];
  const [traffic, gflops] = [bytes / ms.value / 1e6, flops / ms.value / 1e6];
  const moves = `It moves ${plain(traffic)} GB/s, which is ${percent(traffic / bandwidth)} of the ${level}'s ${plain(bandwidth)}.`;
  if (!bytes)
    return html`<p class="muted small">The kernel touches no global memory, so it has no place on a roofline.</p>`;
  // Under the slope, the gap to the roof is the same anywhere. So a kernel with no arithmetic can stand there too.
  const ridge = peak / bandwidth;
  const intensity = flops ? flops / bytes : ridge / 100;
  const heightAt = (time: number): number => (intensity * bytes) / time / 1e6;
  const [slowest, fastest] = [heightAt(ms.range[1]), heightAt(ms.range[0])];
  const x = scale([intensity / 1.5, intensity * 1.5, ridge / 8, ridge * 3], MARGIN.left, width - MARGIN.right);
  const [first = 0, last = 0] = x.ends;
  const y = scale([slowest, fastest, first * bandwidth, peak * 1.1], HEIGHT - MARGIN.bottom, MARGIN.top);
  const [left, right, bottom] = [x.at(first), x.at(last), HEIGHT - MARGIN.bottom];
  const roof = `M${left} ${y.at(first * bandwidth)}L${x.at(ridge)} ${y.at(peak)}H${right}`;
  const place = flops
    ? `The ring is this kernel, at ${plain(intensity)} operations for each byte of ${level} traffic. It does ${plain(gflops)} GFLOP/s, which is ${percent(gflops / peak)} of the peak.`
    : "The ring is this kernel. It has no floating-point arithmetic, so read only how far it lies below the roof.";
  const picture = [
    y.ticks.map(
      (tick) => svg`<path class="grid" d="M${left} ${y.at(tick)}H${right}" />
        <text x=${left - 6} y=${y.at(tick) + 4} text-anchor="end">${short(tick)}</text>`,
    ),
    x.ticks.map((tick) => svg`<text x=${x.at(tick)} y=${bottom + 15} text-anchor="middle">${short(tick)}</text>`),
    svg`<path class="under" d="${roof}V${bottom}H${left}Z" /><path class="roof" d=${roof} />
      <text x="0" y="9">GFLOP/s</text>
      <text x=${right} y=${y.at(peak) - 5} text-anchor="end">peak ${plain(peak)}</text>
      <text x=${(left + right) / 2} y=${HEIGHT - 4} text-anchor="middle">operations for each byte</text>
      <path class="range" d="M${x.at(intensity)} ${y.at(slowest)}V${y.at(fastest)}" />
      <circle class="kernel" cx=${x.at(intensity)} cy=${y.at(heightAt(ms.value))} r="4.5" />`,
  ];
  return html`<figure>
    <svg class="roofline" height=${HEIGHT} role="img" aria-label="Roofline">${width ? picture : nothing}</svg>
    <figcaption class="muted small">${place} ${moves}</figcaption>
  </figure>`;
}
