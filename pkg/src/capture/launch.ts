// Turns a snapshot into a launch. Only here is the shader read, by the package's compiler, to learn what it uses.

import { uint8ArrayToBase64 } from "uint8array-extras";
import type { KernelReport, Report, ShaderBinding, TypeLayout } from "../bindings/data.js";
import type { NamedLaunch } from "../derived-types.js";
import type { inspect } from "../inspect.js";
import type { Base64, NamedArgument } from "../launch-arguments.js";
import type { Pipeline } from "./gpu/objects.js";
import type { BindingSnapshot, Snapshot } from "./gpu/snapshot.js";
import { lostSettings, samplerOf } from "./sampler.js";
import type { CapturedLaunch, CapturedOutputs } from "./types.js";

/** A pipeline as a launch has it. */
export interface Program extends Pick<NamedLaunch, "options" | "overrides"> {
  report: Report;
}

const WGPU_OPTION = "-wgpu-extensions";
const firstError = ({ diagnostics }: Report): string | undefined =>
  diagnostics.find(({ severity }) => severity === "error")?.rendered;

export async function programOf(pipeline: Pipeline, inspector: typeof inspect): Promise<Program> {
  const { source, entryPoint: kernel, constants } = pipeline;
  const entries = Object.entries(constants);
  const truncated = (isInteger: (key: string) => boolean): Record<string, number> =>
    Object.fromEntries(entries.map(([key, value]) => [key, isInteger(key) ? Math.trunc(value) : value]));
  const inspectWith = (overrides: Record<string, number>, options = ""): Promise<Report> => {
    const definitions = Object.entries(overrides).map(([key, value]) => ` -D${key}=${value}`);
    return inspector(source, {
      language: "wgsl",
      device: "simulator",
      kernel,
      options: options + definitions.join(""),
    });
  };

  let [overrides, options]: [Record<string, number>, string?] = [constants];
  let report = await inspectWith(overrides);
  // Firefox takes shaders that Chrome refuses.
  if (firstError(report)?.includes(WGPU_OPTION)) report = await inspectWith(overrides, (options = WGPU_OPTION));
  if (firstError(report) && entries.some(([, value]) => !Number.isInteger(value))) {
    // WebGPU drops the fraction of an integer override, and a launch refuses it.
    const declared =
      (
        await inspectWith(
          truncated(() => true),
          options,
        )
      ).kernels[0]?.shader?.overrides ?? [];
    const integers = declared.filter(({ type }) => type === "i32" || type === "u32");
    overrides = truncated((key) => integers.some(({ name, id }) => key === String(id ?? name)));
    report = await inspectWith(overrides, options);
  }
  return { report, options, overrides: entries.length ? overrides : undefined };
}

function kernelOf({ report }: Program): KernelReport {
  const [kernel] = report.kernels;
  if (!kernel) throw new Error(`clscope cannot compile its shader: ${firstError(report)}`);
  return kernel;
}

/** A binding may be longer than its variable, and a shader sees only the whole elements of an array. */
function visiblePart(bytes: Uint8Array, type?: TypeLayout): Uint8Array {
  const last = type?.fields?.at(-1);
  const { kind, length, stride = 1 } = last?.type ?? type ?? {};
  if (!type || (kind === "opaque" && !type.size)) return bytes;
  if (kind !== "array" || length !== undefined) return bytes.subarray(0, type.size);
  return bytes.subarray(0, bytes.length - ((bytes.length - (last?.offset ?? 0)) % stride));
}

const asBase64 = (bytes: Uint8Array): Base64 => ({ base64: uint8ArrayToBase64(bytes) });

interface Variable extends ShaderBinding {
  layout?: TypeLayout;
  /** Absent for `var<immediate>`. */
  bound?: BindingSnapshot;
}

/** The variables that the entry point uses, in the order of its arguments. */
function variablesOf({ bindings }: Snapshot, { shader, argLayouts }: KernelReport): Variable[] {
  return argLayouts.map(({ type: layout }, index) => {
    const variable = shader!.bindings.find(({ argument }) => argument === index)!;
    const bound = bindings.find(({ group, binding }) => group === variable.group && binding === variable.binding);
    if (!bound && variable.addressSpace !== "immediate")
      throw new Error(`nothing is known to be bound to \`${variable.name}\``);
    return { ...variable, layout, bound };
  });
}

function argumentOf({ name, type, layout, bound }: Variable, immediates: Uint8Array): NamedArgument {
  const { description, before } = bound ?? { description: { kind: "buffer" } as const, before: immediates };
  switch (description.kind) {
    case "refused":
      throw new Error(`\`${name}\` ${description.reason}`);
    case "sampler":
      return { sampler: samplerOf(description.descriptor) };
    case "image": {
      const order = type.startsWith("texture_depth") ? "DEPTH" : description.image.order;
      return { ...description.image, order, ...(before && { data: asBase64(before) }) };
    }
    case "buffer":
      return asBase64(visiblePart(before!, layout));
  }
}

export function launchOf(snapshot: Snapshot, program: Program, label: string): CapturedLaunch {
  const [kernel, { options, overrides }] = [kernelOf(program), program];
  const { pipeline, workgroups, immediates } = snapshot;
  const variables = variablesOf(snapshot, kernel);
  const needs = variables.flatMap(({ name, bound }) => {
    const lost =
      bound?.description.kind === "sampler" ? lostSettings(bound.description.descriptor, pipeline.source) : [];
    return lost.map((setting) => ({
      field: `args.${name}`,
      message: `this sampler cannot have the app's \`${setting}\` exactly`,
    }));
  });
  const { local } = kernel.launch;
  const stem = label
    .replace(/[^\p{L}\p{N}-]+/gu, "_")
    .replace(/^_|_$/g, "")
    .slice(0, 64);
  return {
    version: 1,
    fileName: `${stem || kernel.name}.wgsl`,
    language: "wgsl",
    kernel: kernel.name,
    global: local.map((size, axis) => size * (workgroups[axis] || 1)),
    local: [...local],
    // A launch cannot have a size of 0.
    ...(workgroups.includes(0) && { repeat: 0 }),
    ...(options && { options }),
    ...(overrides && { overrides: { ...overrides } }),
    ...(needs.length > 0 && { needs }),
    source: pipeline.source,
    args: Object.fromEntries(variables.map((variable) => [variable.name, argumentOf(variable, immediates)])),
  };
}

export function outputsOf(snapshot: Snapshot, program: Program): CapturedOutputs {
  const outputs = variablesOf(snapshot, kernelOf(program)).flatMap(({ name, access, layout, bound }) =>
    access !== "read" && bound?.after ? [[name, { data: asBase64(visiblePart(bound.after, layout)) }] as const] : [],
  );
  return { args: Object.fromEntries(outputs) };
}
