// The link from an exercise's failure into the debugger: to the store of the first wrong element, or else to the fault.

import { nothing } from "lit";
import { rowsOf } from "../../data/rows.js";
import type { Expectation, ExpectedInput, Mark } from "../../index.js";
import { own } from "../project/records.js";
import { setupOfInput } from "../run/exercise.js";
import type { Session } from "../session.js";
import { debugLink } from "./links.js";

/** `further` is the input that `mark` is of, unless that is the launch's own. A whole program's marks have no link. */
export function failureLink(session: Session, mark: Mark, { device }: Expectation, further?: ExpectedInput): unknown {
  const { ran } = session.execution;
  if (!ran?.result.marks?.includes(mark)) return nothing;
  const input = further
    ? { changes: setupOfInput(session.setup, further), inputName: mark.input }
    : { changes: device ? { device } : undefined };
  const { name: buffer = "", index: item = 0 } = mark.element ?? {};
  const contents = own(ran.result.args, buffer);
  if (mark.line || !contents) return debugLink(session, "Debug it", { ...input, fault: { line: mark.line } });

  const { args, argLayouts } = ran.kernel;
  const { isStruct, slots } = rowsOf(
    contents,
    argLayouts[args.findIndex((it) => it.CL_KERNEL_ARG_NAME === buffer)]?.type,
  );
  const [label, choice] = [`${buffer}[${item}]`, { buffer, index: isStruct ? item : item * slots.length }];
  return debugLink(session, `Go to the store of ${label}`, { ...input, element: { choice, item, label } });
}
