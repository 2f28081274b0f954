// Starts the playground.

import { Session } from "clscope/element";
import { PlaygroundApp } from "./app.js";
import { workerEngine } from "./worker-engine.js";
import { Workspace } from "./workspace.js";

const workspace = new Workspace(new Session(workerEngine(new URL("worker.js", import.meta.url))));

addEventListener("hashchange", () => void workspace.followLink());
addEventListener("pagehide", () => workspace.save());
document.addEventListener("visibilitychange", () => workspace.save());
addEventListener("beforeunload", (event) => {
  workspace.save();
  if (workspace.hasUnsavedEdits()) event.preventDefault();
});

await workspace.start();
document.querySelector("main")?.replaceChildren(Object.assign(new PlaygroundApp(), { workspace }));
