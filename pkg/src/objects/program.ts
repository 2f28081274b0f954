// Programs.

import type { Diagnostic } from "../bindings/data.js";
import { withCudaCompiler } from "../wasm/modules.js";
import type { Info } from "./info.js";
import { CLKernel } from "./kernel.js";
import { CLObject, textOf, type Kind } from "./object.js";
import type { CLDevice } from "./platform.js";

declare module "./info.js" {
  interface ObjectAnswers {
    KERNEL_PROGRAM: CLProgram;
  }
}

/** A source or a binary. Build it, then make kernels from it. */
export class CLProgram extends CLObject {
  /** @internal */
  get kind(): Kind {
    return "program";
  }

  /** Builds for `devices`, or for all of the program's. A failure rejects with an error that holds the diagnostics. */
  async build(devices?: readonly CLDevice[] | null, options?: string | null): Promise<void> {
    return withCudaCompiler(() =>
      this.wasm.build_program(this.handle, this.handlesOf(devices), textOf(options, "the options")),
    );
  }

  /** Compiles without linking, for `context.linkProgram`. `headers` are programs, by the names that include them. */
  async compile(
    devices?: readonly CLDevice[] | null,
    options?: string | null,
    headers: Record<string, CLProgram> = {},
  ): Promise<void> {
    const included = [Object.keys(headers ?? {}), this.handlesOf(Object.values(headers ?? {}))] as const;
    return withCudaCompiler(() =>
      this.wasm.compile_program(this.handle, this.handlesOf(devices), textOf(options, "the options"), ...included),
    );
  }

  /** The answer to a query such as `CL.PROGRAM_BUILD_LOG`. The device may be null if the program has only one. */
  getBuildInfo<Name extends number>(device: CLDevice | null, name: Name): Info<Name> {
    return this.ask("build", name, this.optionalHandleOf(device));
  }

  /** The errors and warnings of the last build, as data. */
  getDiagnostics(device?: CLDevice | null): Diagnostic[] {
    return this.wasm.build_diagnostics(this.handle, this.optionalHandleOf(device));
  }

  createKernel(name: string): CLKernel {
    return new CLKernel(this, this.wasm.create_kernel(this.handle, textOf(name, "the kernel's name")));
  }

  createKernelsInProgram(): CLKernel[] {
    return this.wasm.create_kernels(this.handle).map((handle) => new CLKernel(this, handle));
  }
}
