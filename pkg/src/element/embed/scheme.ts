// Tells a dark page from a light one. Many sites switch themes without setting `color-scheme`, but all set a text colour.

/** Text that is lighter than this is meant for a dark page. */
const LIGHT_TEXT = 0.55;

/** From 0 to 1, for a colour as `getComputedStyle` gives it. */
function lightness(colour: string): number {
  const [first = 0, second = 0, third = 0] = colour.match(/(?<![\w-])[\d.]+/g)?.map(Number) ?? [];
  // oklab, oklch, lab and lch state their lightness first. For rgb() and color(), weigh the channels as luma does.
  if (colour.startsWith("ok")) return first;
  if (/^l(ab|ch)/.test(colour)) return first / 100;
  return (0.3 * first + 0.59 * second + 0.11 * third) / (colour.startsWith("rgb") ? 255 : 1);
}

/** The scheme in which `element`'s text colour is readable. */
export function schemeAround(element: Element): "light" | "dark" {
  return lightness(getComputedStyle(element).color) > LIGHT_TEXT ? "dark" : "light";
}
