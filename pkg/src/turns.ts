// Long work runs in turns, so that the page can draw and answer between them.

/** How long to keep working before the page gets a turn, in milliseconds. */
export const TURN_MS = 8;

/** Runs `task` once pending events have been handled. A timer would add 4 ms to each turn. */
export function afterEvents(task: () => void): void {
  if (typeof setImmediate === "function") return void setImmediate(task);
  const { port1, port2 } = new MessageChannel();
  port1.onmessage = () => {
    port1.close();
    task();
  };
  port2.postMessage(null);
}
