// Takes a launch from the capture panel of the page that opened this tab. `pkg/src/capture/panel/playground.ts` is the other side.
//
// Any page can open the playground and send one. So it is checked as a link is, and opening it runs nothing.

import type { Launch } from "clscope";
import { projectOf, setupFromLaunch } from "clscope/element";
import { checkedSetup } from "./stored.js";
import type { Workspace } from "./workspace.js";

const FRAGMENT = "#capture";
const READY = "clscope: ready for a launch";

/** Whether the address asks for a launch. The request is removed, so that a reload does not repeat it. */
export function takeCaptureRequest(): boolean {
  if (location.hash !== FRAGMENT) return false;
  history.replaceState(null, "", location.pathname + location.search);
  return true;
}

async function openLaunch(workspace: Workspace, launch: Launch): Promise<void> {
  const { source, fileName, needs = [] } = launch;
  await workspace.openOwn(projectOf(checkedSetup({ ...setupFromLaunch(launch), source, fileName })));
  const caveats = needs.map(({ field, message }) => ` ${field}: ${message}.`);
  workspace.set({ note: `Opened ${fileName} with the data of its dispatch.${caveats.join("")}` });
}

export function receiveLaunch(workspace: Workspace): void {
  const app = window.opener as Window | null;
  if (!app) {
    const problem = "The app's page cannot reach this tab. Save the launch in its panel, and drop the file here.";
    return workspace.set({ problem });
  }
  const onMessage = ({ source, data }: MessageEvent<{ launch?: Launch } | null>): void => {
    const launch = source === app && data?.launch;
    if (!launch) return;
    removeEventListener("message", onMessage);
    window.opener = null;
    void workspace.attempt(() => openLaunch(workspace, launch));
  };
  addEventListener("message", onMessage);
  app.postMessage(READY, "*");
}
