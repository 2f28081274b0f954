// What makes an expectation an exercise, in a page and on the command line alike.

import type { Expectation } from "./launch-expectation.js";

/** Right values may come by luck, as from a race, so an exercise must be clean unless it asks for a finding. */
export function asExercise<Rules extends Pick<Expectation, "clean" | "findings">>(expect: Rules): Rules {
  return { intendedRaces: false, ...expect, clean: expect.findings ? expect.clean : true };
}
