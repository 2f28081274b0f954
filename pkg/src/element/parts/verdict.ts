// What an exercise says of the last run. "Correct." is only ever said of the present code and the exercise's own inputs.

import { html, nothing, type TemplateResult } from "lit";
import { EXPECT_FIELDS } from "../../bindings/launch-format.js";
import type { Budget, Expectation, Mark, NamedResult } from "../../index.js";
import { failureLink } from "../debug/failure-link.js";
import { isMarkable } from "../execution.js";
import { count, duration, percent, plural } from "../format.js";
import { choicesOf, inputsOf, withChoices } from "../project/project.js";
import { setupOfInput } from "../run/exercise.js";
import type { Session } from "../session.js";
import { notice, placeLink, prose } from "./bits.js";

/** Room for a few wrong values. A fault fills it alone, and one is enough to think about. */
const MAX_SHOWN_LENGTH = 120;

type Marked = Pick<NamedResult, "verdict" | "findings" | "marks">;

/** How each limit of a budget is said. */
const AMOUNTS = {
  transactions: (value) => plural(value, "transaction"),
  bankConflicts: (value) => plural(value, "bank conflict"),
  atomics: (value) => `${plural(value, "atomic operation")} on global memory`,
  idleLanes: (value) => `${percent(value)} of lanes idle`,
  ms: (value) => `a predicted ${duration(value)}`,
} satisfies { [Limit in keyof Budget]: (value: number) => string };

/** The `amounts` of all that `budget` limits, or "" if it limits nothing. */
function amountsText(budget: Budget | undefined, amounts: Budget = budget ?? {}): string {
  const texts = Object.entries(AMOUNTS).flatMap(([name, say]) => {
    const [limit, amount] = [budget, amounts].map((it) => it?.[name as keyof typeof AMOUNTS]);
    return typeof limit === "number" && amount !== undefined ? say(amount) : [];
  });
  return new Intl.ListFormat("en-GB").format(texts);
}

/** What the user is held to, said before the first run. */
function terms(session: Session, { inputs, budget, device }: Expectation): TemplateResult | typeof nothing {
  const limits = amountsText(budget);
  if (!inputs?.length && !limits) return nothing;
  const where = `${inputs?.length ? ` on ${count(inputs.length + 1)} inputs` : ""}${device ? `, as ${device}` : ""}`;
  const allowed = limits && ` The budget is ${session.say(limits)}.`;
  return html`<p class="muted small">Each run is checked for faults and marked${where}.${allowed}</p>`;
}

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
  if (!ran?.result.verdict) return terms(session, exercise.expect);
  return session.isCurrent(ran.setup)
    ? markOf(session, ran.result, exercise.expect)
    : notice("note", "Not marked.", "Run it again, as it is now.");
}

/** The first input that failed, which is the one to think about. */
function failureOf(session: Session, marks: Mark[], expect: Expectation): TemplateResult {
  const index = marks.findIndex(({ passed }) => !passed);
  const { input, failures, hints, line } = marks[index]!;
  const shown = failures.filter((_, last) => !last || failures.slice(0, last + 1).join(" ").length <= MAX_SHOWN_LENGTH);
  const listed = shown.join(" ") + (shown.length < failures.length ? " There is more." : "");
  const further = expect.inputs?.[index - 1];
  const open = (): void => session.update(setupOfInput(session.setup, further!));
  const passed = marks.filter(({ passed }) => passed).length;
  return notice(
    "warning",
    "Not yet.",
    html`${index ? `${input}: ` : ""}${prose(listed)} ${hints.map((hint) => html`<p>${prose(hint)}</p>`)}
      <p class="row">
        ${marks.length > 1 ? html`<span class="muted">It passes ${passed} of ${marks.length} inputs.</span>` : nothing}
        ${placeLink(session, line ? { file: session.setup.fileName, line } : undefined)}
        ${further ? html`<button class="link" @click=${open}>Load this input</button>` : nothing}
        ${failureLink(session, marks[index]!, expect, further)}
      </p>`,
  );
}

/** The verdict on a launch, with its `expect`, or on a whole program. */
export function markOf(
  session: Session,
  { verdict, findings, marks = [] }: Marked,
  expect: Expectation = {},
): TemplateResult | typeof nothing {
  if (!verdict) return nothing;
  if (!verdict.passed) return failureOf(session, marks, expect);
  if (findings?.some(({ severity }) => severity === "error"))
    return notice("note", "As expected.", "The run has the faults that the exercise asks for.");
  const spent = session.say(amountsText(expect.budget, { ...marks[0]?.costs, ms: marks[0]?.ms }));
  const where = marks.length > 1 ? ` on all ${marks.length} inputs` : "";
  return notice("good", "Correct.", `The output is as expected${where}${spent && `, with ${spent}`}.`);
}
