// Starts the playground.

import { Session } from "clscope/element";
import { PlaygroundApp } from "./app.js";
import { receiveLaunch, takeCaptureRequest } from "./captured.js";
import { workerEngine } from "./worker-engine.js";
import { Workspace } from "./workspace.js";

const workspace = new Workspace(new Session(workerEngine(new URL("worker.js", import.meta.url))));

addEventListener("hashchange", () => void workspace.followLink());
addEventListener("pagehide", () => workspace.saveNow());
document.addEventListener("visibilitychange", () => workspace.saveNow());
addEventListener("beforeunload", (event) => {
  if (workspace.saveNow()) event.preventDefault();
});

const isForCapture = takeCaptureRequest();
await workspace.start();
if (isForCapture) receiveLaunch(workspace);
document.querySelector("main")?.replaceChildren(Object.assign(new PlaygroundApp(), { workspace }));
