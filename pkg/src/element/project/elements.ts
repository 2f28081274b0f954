// The size that times are for. A suggested launch has some thousands of work-items, so that the simulator can run it, and
// on a GPU it would show only the cost of launching. So unless the user has sized the launch, a larger one is timed.

import { choicesOf, type Project } from "./project.js";

/** In place of a number of elements: the launch that would run. */
export const AS_LAUNCHED = 0;
/** A picture or a matrix of 4,096 by 4,096. Its floats overflow the cache of most GPUs. */
const USUAL_ELEMENTS = 2 ** 24;

/** An example's launch is small for the same reason as a suggested one. */
export function elementsOf(project: Project, usual = USUAL_ELEMENTS): number {
  const { elements, global, args = {} } = choicesOf(project);
  const isSized = global || Object.values(args).some(({ type }) => !type?.startsWith("local"));
  // A project remembers its example after other code is pasted over it.
  const isExample = project.example?.path === project.main;
  return elements ?? (isSized && !isExample ? AS_LAUNCHED : usual);
}
