// Other OpenCL implementations as oracles. Each runs in a process of its own, since a kernel can crash or hang it.

import { fork } from "node:child_process";
import type { ChildProcess } from "node:child_process";
import { randomUUID } from "node:crypto";
import { closeSync, openSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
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
  // Oclgrind's limit on errors counts over the whole process. Reaching it would silence all later launches.
  environment: { OCLGRIND_DATA_RACES: "1", OCLGRIND_MAX_ERRORS: "2000000000" },
};

export interface LoggedResult extends NativeResult {
  /** What the driver wrote to standard error. */
  log: string;
}

interface Reply {
  result?: NativeResult;
  error?: string;
}

export class NativeRunner {
  private child: ChildProcess | undefined;
  /** The driver's standard error. A full pipe would make C++ streams fail for good. */
  private readonly logPath = join(tmpdir(), `clscope-native-${randomUUID()}.log`);

  constructor(
    private readonly driver: Driver = POCL,
    private readonly timeoutSeconds = 60,
  ) {}

  private start(): ChildProcess {
    const { library, platform, environment } = this.driver;
    const log = openSync(this.logPath, "a");
    const child = fork(new URL("child.ts", import.meta.url), [library, platform], {
      execArgv: ["--import", import.meta.resolve("tsx")],
      env: { ...process.env, ...environment },
      serialization: "advanced",
      stdio: ["ignore", "ignore", log, "ipc"],
    });
    closeSync(log);
    return child;
  }

  /** Calls must not overlap. Rejects if the build fails, or the driver crashes or times out. The next restarts it. */
  async run(launch: NativeLaunch): Promise<LoggedResult> {
    writeFileSync(this.logPath, "");
    const child = (this.child ??= this.start());
    const timer = setTimeout(() => child.kill("SIGKILL"), this.timeoutSeconds * 1000);
    const { result, error } = await new Promise<Reply>((resolve) => {
      child.once("message", resolve).once("close", (code, signal) => {
        this.child = undefined;
        resolve({ error: `${this.driver.platform} ended with ${String(signal ?? code)}` });
      });
      child.send(launch);
    });
    clearTimeout(timer);
    child.removeAllListeners("message").removeAllListeners("close");
    const log = readFileSync(this.logPath, "utf8");
    if (!result) throw new Error(`${error}\n${log}`);
    return { ...result, log };
  }

  close(): void {
    this.child?.kill();
    this.child = undefined;
    rmSync(this.logPath, { force: true });
  }
}
