// `clscope/element`. Importing it registers `<clscope-kernel>` and the components that it is made of:
// `<clscope-source>`, `<clscope-diagnostics>` and `<clscope-views>`, which a page can put together around a `Session`.

import { define } from "./define.js";
import { KernelElement } from "./embed/kernel.js";

export { KernelElement };
export type { Expectation } from "../index.js";
export { fileValue, isDataFile, namesFile, type DataFile } from "../data/file-value.js";
export type { DebugRequest, ResultElement, Stepper } from "./debug/hooks.js";
export { ENGINE_CALLS, localEngine, type Engine } from "./engine.js";
export { wordsOf } from "./format.js";
export { parseLaunch, setupFromLaunch, setupFromTunable } from "./launch-file.js";
export { chooseFiles, download, readSource } from "./parts/files.js";
export {
  choicesOf,
  isSymbolOf,
  programOf,
  withArgument,
  withChoices,
  withFile,
  withFileMoved,
  withLog,
  withProgram,
  type DebugView,
  type Given,
  type GivenValue,
  type Inputs,
  type KernelChoices,
  type LineBreakpoint,
  type Log,
  type Parameter,
  type Pin,
  type Program,
  type Project,
  type TuningChoices,
} from "./project/project.js";
export { withDataFiles } from "./project/data-files.js";
export { elementsOf } from "./project/elements.js";
export { digest, isSame } from "./project/records.js";
export { projectOf, withSetup } from "./project/update.js";
export { Session, type Inspected, type Place } from "./session.js";
export type { LocalArgument, Setup } from "./setup.js";
export { runSource } from "./start.js";
export { launchOf } from "./suggestion.js";
export { controls, tokens } from "./theme.js";
export { SessionElement } from "./view.js";
export type { ViewName } from "./views/index.js";

define("clscope-kernel", KernelElement);
