// Other OpenCL implementations as oracles. Each runs in a process of its own, since a kernel can crash or hang it.

import { fork } from "node:child_process";
import type { ChildProcess } from "node:child_process";
import type { NativeLaunch, NativeResult } from "./launch.js";

export * from "./launch.js";

export interface Driver {
  library: string;
  /** A part of the platform's name. */
  platform: string;
  environment?: Record<string, string>;
}

export const POCL: Driver = { library: "libOpenCL.so.1", platform: "Portable Computing Language" };
export const OCLGRIND: Driver = {
  library: "/usr/lib/oclgrind/liboclgrind-rt.so",
  platform: "Oclgrind",
  environment: { OCLGRIND_DATA_RACES: "1" },
};

export interface LoggedResult extends NativeResult {
  /** What the driver wrote to standard error. */
  log: string;
}

export class NativeRunner {
  private child: ChildProcess | undefined;

  constructor(
    private readonly driver: Driver = POCL,
    private readonly timeoutSeconds = 60,
  ) {}

  /** One at a time. Rejects if the build fails, or the driver crashes or times out; the next call starts it again. */
  async run(launch: NativeLaunch): Promise<LoggedResult> {
    const { library, platform, environment } = this.driver;
    const child = (this.child ??= fork(new URL("child.ts", import.meta.url), [library, platform], {
      execArgv: ["--import", import.meta.resolve("tsx")],
      env: { ...process.env, ...environment },
      serialization: "advanced",
      stdio: ["ignore", "ignore", "pipe", "ipc"],
    }));
    const timer = setTimeout(() => child.kill("SIGKILL"), this.timeoutSeconds * 1000);
    try {
      return await new Promise((resolve, reject) => {
        let log = "";
        let reply: { result?: NativeResult; error?: string } | undefined;
        const settle = (): void => {
          if (!reply || !log.endsWith("\0")) return;
          if (reply.result) resolve({ ...reply.result, log: log.slice(0, -1) });
          else reject(new Error(reply.error));
        };
        child.stderr?.on("data", (chunk: Buffer) => {
          log += chunk.toString();
          settle();
        });
        child.on("message", (message: typeof reply) => {
          reply = message;
          settle();
        });
        child.on("close", (code, signal) => {
          this.child = undefined;
          reject(new Error(`${platform} ended with ${String(signal ?? code)}\n${log}`));
        });
        child.send(launch);
      });
    } finally {
      clearTimeout(timer);
      child.removeAllListeners("message").removeAllListeners("close").stderr?.removeAllListeners("data");
    }
  }

  close(): void {
    this.child?.kill();
    this.child = undefined;
  }
}
