// Compiles and runs for the page, so that typing never waits. It has its own wasm instance and GPU device.

import * as clscope from "clscope";
import { isLaunch, type Reply, type Request } from "./rpc.js";

const running = new Map<number, AbortController>();
const reply = (message: Reply): void => postMessage(message);

async function serve(request: Request): Promise<void> {
  const { id } = request;
  if ("abort" in request) return running.get(id)?.abort();
  const { call, args } = request;
  if (isLaunch(call)) {
    const controller = new AbortController();
    running.set(id, controller);
    args[1] = {
      ...(args[1] as object),
      signal: controller.signal,
      onProgress: (progress: number) => reply({ id, progress }),
    };
  }
  try {
    reply({ id, value: await (clscope[call] as (...args: unknown[]) => Promise<unknown>)(...args) });
  } catch (error) {
    const { name, message } = error instanceof Error ? error : new Error(String(error));
    reply({ id, error: { name, message } });
  }
  running.delete(id);
}

const lock = `clscope worker ${Math.random()}`;
// Only a secure page has locks.
void navigator.locks?.request(lock, () => new Promise(() => reply({ lock })));

addEventListener("message", ({ data }: MessageEvent<Request>) => void serve(data));
