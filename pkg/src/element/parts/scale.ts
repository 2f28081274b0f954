// A chart's axis: from values to pixels and back, with round ticks.

export type Span = readonly [from: number, to: number];

/** The step of 1, 2 or 5 times a power of ten that cuts `span` into nearest to `count` parts. */
function roundStep([from, to]: Span, count: number): number {
  const exact = to / count - from / count;
  const steps = [1, 2, 5, 10].map((digit) => digit * 10 ** Math.floor(Math.log10(exact)));
  const distance = (step: number): number => Math.abs(Math.log(step / exact));
  return steps.reduce((best, step) => (distance(step) < distance(best) ? step : best));
}

/** Without this, 3 × 0.1 would be labelled 0.30000000000000004. */
const rounded = (value: number): number => Number(value.toPrecision(15));

/** `span`, widened to multiples of a round step, unless those are too large for a double. */
export function widened(span: Span, count: number): Span {
  const step = roundStep(span, count);
  const [first, last] = [Math.floor(rounded(span[0] / step)), Math.ceil(rounded(span[1] / step))];
  const ends = [rounded(first * step), rounded(last * step)] as const;
  return ends.every(Number.isFinite) ? ends : span;
}

/** An empty span is put in the middle of the other. Halves are subtracted, since the wholes could overflow. */
function mapped(value: number, [from, to]: Span, [start, end]: Span): number {
  return start + (end - start) * (from === to ? 0.5 : (value / 2 - from / 2) / (to / 2 - from / 2));
}

export class Scale {
  /** `values` must not fall. */
  constructor(
    readonly values: Span,
    readonly pixels: Span,
  ) {}

  at(value: number): number {
    return mapped(value, this.values, this.pixels);
  }

  valueAt(pixel: number): number {
    return mapped(pixel, this.pixels, this.values);
  }

  /** About `count` round values. */
  ticks(count: number): number[] {
    const [from, to] = this.values;
    const step = roundStep(this.values, count);
    if (!(step > 0)) return [from];
    const [first, last] = [Math.ceil(rounded(from / step)), Math.floor(rounded(to / step))];
    return Array.from({ length: last - first + 1 }, (_, index) => rounded((first + index) * step));
  }
}
