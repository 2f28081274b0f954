// Hands a launch to the playground in a new tab. `www/playground/captured.ts` is the other side.
//
// The launch goes by `postMessage`, which takes any size, and only to the playground's origin.

import type { CapturedLaunch } from "../types.js";

const READY = "clscope: ready for a launch";
const PATIENCE_MS = 60_000;
const POLL_MS = 250;

function playgroundUrl(address: string): URL {
  const url = URL.canParse(address, location.href) && address.trim() ? new URL(address, location.href) : undefined;
  if (!url || !/^https?:$/.test(url.protocol))
    throw new Error("Give the address of a clscope playground, starting with https:// or http://.");
  url.hash = "capture";
  return url;
}

function whenReady(tab: Window, origin: string): Promise<void> {
  const [waiting, deadline] = [new AbortController(), Date.now() + PATIENCE_MS];
  let timer: ReturnType<typeof setInterval>;
  return new Promise<void>((resolve, reject) => {
    const onMessage = (event: MessageEvent): void => {
      if (event.source === tab && event.origin === origin && event.data === READY) resolve();
    };
    addEventListener("message", onMessage, { signal: waiting.signal });
    timer = setInterval(() => {
      // A tab also seems closed if a Cross-Origin-Opener-Policy has cut it off.
      if (tab.closed || Date.now() > deadline)
        reject(new Error(`No playground answered at ${origin}. Save the launch, and drop the file on the playground.`));
    }, POLL_MS);
  }).finally(() => {
    waiting.abort();
    clearInterval(timer);
  });
}

/** Call it within the user's click, or the browser blocks the tab. */
export async function openInPlayground(address: string, makeLaunch: () => Promise<CapturedLaunch>): Promise<void> {
  const url = playgroundUrl(address);
  const tab = open(url);
  if (!tab) throw new Error("The browser blocked the new tab. Allow pop-ups for this page, or save the launch.");
  const made = makeLaunch();
  made.catch(() => tab.close());
  const [launch] = await Promise.all([made, whenReady(tab, url.origin)]);
  tab.postMessage({ launch }, url.origin);
}
