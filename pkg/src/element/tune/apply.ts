// Makes a candidate the session's own: its values, its local size, and the range that goes with them.

import type { Candidate, NamedLaunch, TunableLaunch } from "../../index.js";
import { setOption } from "../parts/options.js";
import { AS_LAUNCHED } from "../project/elements.js";
import { choicesOf, withArgument, withChoices, type TuningChoices } from "../project/project.js";
import { withSetup } from "../project/update.js";
import type { Session } from "../session.js";
import { inspectOptions, isResizable, type Setup } from "../setup.js";
import { argumentsIn } from "./choices.js";

/** What a search was of. */
export interface Searched {
  choices: TuningChoices;
  launch: TunableLaunch;
  /** The global size that the user had given, and the one that stood for it at the size of the search. */
  ranges?: { given: number[]; searched: number[] };
}

/** The user's global size, changed as the candidate changes that of the search. */
function globalFor({ choices, ranges }: Searched, { global = [], local }: NamedLaunch): number[] | undefined {
  if (ranges && choices.elements === AS_LAUNCHED) return global;
  return ranges?.given.map((size, axis) => {
    const [share, side] = [(global[axis] ?? 1) / (ranges.searched[axis] ?? 1), local?.[axis] ?? 1];
    return Math.ceil((size * share) / side) * side;
  });
}

/** A project keeps a kernel's choices under the name that reports give it, which is `sum<256u>` for `sum<256>`. */
async function reportedName({ engine }: Session, setup: Setup, kernel: string): Promise<string> {
  const { kernels } = await engine.inspect(setup.source, { ...inspectOptions(setup), kernel, instantiate: [kernel] });
  return kernels[0]?.name ?? kernel;
}

/** The values go into the source as it is now, which the user may have edited since the search. */
export async function apply(session: Session, searched: Searched, parameters: Candidate["parameters"]): Promise<void> {
  const { setup, current } = session;
  const { choices, launch } = searched;
  if (!current || typeof setup.source !== "string") return;
  const { source, options, includes } = setup;
  const plain = await session.engine.configure({ ...launch, source, options, includes }, parameters);
  const program = { source: plain.source ?? source, options: plain.options, includes: plain.includes };
  const kernel = choices.kernel && (await reportedName(session, { ...setup, ...program }, plain.kernel ?? ""));
  if (session.setup !== setup) throw new Error("The source changed meanwhile. Apply it again.");

  const sizes = { global: globalFor(searched, plain), local: isResizable(current.kernel) ? plain.local : undefined };
  session.change((before) => {
    // Another instance of a template is another kernel, which takes this one's choices along.
    const { tuning, ...kept } = choicesOf(before);
    const moved = withSetup(before, kernel ? { ...program, kernel } : program);
    const rebased = tuning && { ...tuning, tune: { ...tuning.tune, baseline: parameters } };
    const project = withChoices(moved, { ...kept, ...sizes, tuning: rebased });
    // An argument that follows the parameters at another size is left to be suggested.
    return Object.keys(argumentsIn(choices, current.kernel)).reduce((next, name) => {
      const isKept = choices.elements === AS_LAUNCHED && !launch.guessed?.includes(`args.${name}`);
      return withArgument(next, name, isKept ? plain.args?.[name] : undefined);
    }, project);
  });
  // A parameter that only stands in sizes needs no macro.
  const texts = [source, ...Object.values(includes ?? {})];
  for (const name of Object.keys(parameters))
    if (!texts.some((text) => text.includes(name))) setOption(session, `-D${name}=`);
  if (kernel) setOption(session, "-instantiate=", kernel);
  if (typeof choices.shared === "string") setOption(session, "-shared=", String(plain.shared));
}
