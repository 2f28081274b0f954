// The calls that an embed makes to run, check and time a kernel. Importing them from here leaves the rest of the API for later.

export { writeData } from "./data-files.js";
export { check, run } from "./objects/run.js";
export { predict } from "./predict.js";
export { suggestLaunch } from "./suggest.js";
