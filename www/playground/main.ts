// Starts the playground.

import { Session } from "clscope/element";
import { PlaygroundApp } from "./app.js";
import { workerEngine } from "./worker-engine.js";
import { Workspace } from "./workspace.js";

const workspace = new Workspace(new Session(workerEngine(new URL("worker.js", import.meta.url))));

addEventListener("hashchange", () => void workspace.followLink());
addEventListener("pagehide", () => workspace.saveNow());
document.addEventListener("visibilitychange", () => workspace.saveNow());
addEventListener("beforeunload", (event) => {
  if (workspace.saveNow()) event.preventDefault();
});

await workspace.start();
document.querySelector("main")?.replaceChildren(Object.assign(new PlaygroundApp(), { workspace }));
