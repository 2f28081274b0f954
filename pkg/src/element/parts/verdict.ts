// What an exercise says of the last run. "Correct." is only ever said of the present code and the exercise's own inputs.

import { html, nothing, type TemplateResult } from "lit";
import { EXPECT_FIELDS } from "../../bindings/launch-format.js";
import type { NamedResult } from "../../index.js";
import { isMarkable } from "../execution.js";
import { choicesOf, inputsOf, withChoices } from "../project/project.js";
import type { Session } from "../session.js";
import { notice, prose } from "./bits.js";

const MAX_SHOWN_FAILURES = 3;

function changedInputs(session: Session): TemplateResult {
  if (session.misfits.length)
    return notice("note", "Not marked.", `The type of ${session.misfits.join(", ")} is no longer the exercise's.`);
  const restore = (): void =>
    session.change((project) => withChoices(project, inputsOf(choicesOf(project).exercise?.inputs ?? {})));
  return notice(
    "note",
    "Not marked.",
    html`The sizes or arguments are no longer those that the expected output is for.
      <button class="link" @click=${restore}>Restore them</button>`,
  );
}

export function verdictNotice(session: Session): TemplateResult | typeof nothing {
  const { exercise } = choicesOf(session.project);
  if (!exercise) return nothing;
  if (!isMarkable(exercise.expect)) {
    const fields = EXPECT_FIELDS.map((name) => `\`${name}\``).join(", ");
    const advice = `Its author must give the launch's \`expect\` one of ${fields}.`;
    return notice("error", "This exercise cannot be marked.", prose(advice));
  }
  if (!session.setup.expect) return changedInputs(session);

  const { ran } = session.execution;
  if (!ran?.result.verdict) return nothing;
  return session.isCurrent(ran.setup)
    ? markOf(ran.result)
    : notice("note", "Not marked.", "Run it again, as it is now.");
}

/** The verdict on a launch or a whole program. */
export function markOf({
  verdict,
  findings,
}: Pick<NamedResult, "verdict" | "findings">): TemplateResult | typeof nothing {
  if (!verdict) return nothing;
  const { passed, failures } = verdict;
  if (!passed) {
    const more = failures.length - MAX_SHOWN_FAILURES;
    const listed = failures.slice(0, MAX_SHOWN_FAILURES).join(" ");
    return notice("warning", "Not yet.", prose(more > 0 ? `${listed} And ${more} more.` : listed));
  }
  return findings?.some(({ severity }) => severity === "error")
    ? notice("note", "As expected.", "The run has the faults that the exercise asks for.")
    : notice("good", "Correct.", "The output is as expected.");
}
