// Makes a function of a kernel's description.
//
// A call records and submits before it returns its promise, so calls run in order whether or not they are awaited.

import { valueOf } from "./bindings.js";
import { createBuffer, need, needKnownKeys } from "./buffers.js";
import type { Call, Description, Shader } from "./description.js";
import { overlap } from "./memory.js";
import { dispatchesOf, rangeOf } from "./range.js";
import type { CallOptions, KernelFunction } from "./types.js";

const OPTIONS = ["global", "local", "grid", "block", "offset", "shared", "encoder", "onPrintf"];
const ERROR_KINDS = ["validation", "out-of-memory", "internal"] as const;

/** What a function keeps for one device. Pipelines are by their text, and then by their constants. */
interface Kept {
  pipelines: Map<() => string, Map<string, GPUComputePipeline>>;
  buffers: Map<object, GPUBuffer>;
}

function chooseShader({ shader, overlapping, portable, comparesPointers }: Description, call: Call): Shader {
  const regions = call.args.flatMap(({ region }) => region ?? []);
  let chosen = shader;
  for (const [index, a] of regions.entries()) {
    for (const b of regions.slice(0, index).filter((b) => overlap(a, b))) {
      const canServe = overlapping && !a.isImage && !b.isImage;
      need(
        canServe || !(a.written ?? b.written),
        `\`${b.name}\` and \`${a.name}\` cannot overlap, since one is written`,
      );
      if (canServe && (a.written ?? b.written ?? comparesPointers)) chosen = overlapping;
    }
  }
  const lacking = chosen.features?.find((feature) => !call.device.features.has(feature));
  need(!lacking || portable, `the device needs the feature \`${lacking}\``);
  return lacking ? portable! : chosen;
}

function pipelineFor(
  shader: Shader,
  code: () => string,
  label: string,
  call: Call,
  { pipelines }: Kept,
): GPUComputePipeline {
  const { device, range } = call;
  const constants: Record<string, number> = {};
  for (const [name, source] of Object.entries(shader.constants ?? {})) {
    constants[name] = typeof source === "number" ? source : (valueOf(source, call, range) as number);
  }
  const variants = pipelines.get(code) ?? new Map<string, GPUComputePipeline>();
  const key = JSON.stringify(constants);
  if (!variants.has(key)) {
    const compute = {
      module: device.createShaderModule({ label, code: code() }),
      entryPoint: shader.entryPoint,
      constants,
    };
    pipelines.set(code, variants.set(key, device.createComputePipeline({ label, layout: "auto", compute })));
  }
  return variants.get(key)!;
}

function record(description: Description, given: unknown, call: Call, kept: Kept): void {
  const { device, encoder, range } = call;
  const { name: label, keys, parameters } = description;
  needKnownKeys(given, keys, "the arguments");
  for (const parameter of parameters) {
    const path = parameter.name.match(/[^.[\]]+/g)!;
    const value = path.reduce<unknown>((outer, key) => (outer as Record<string, unknown> | undefined)?.[key], given);
    call.args.push(parameter.read(parameter as never, value, call));
  }
  if (!range.groups.includes(0)) {
    const shader = chooseShader(description, call);
    const { split, bindings } = shader;
    const bound = bindings.map((binding) => [binding.at, binding.bind(binding as never, call)] as const);
    const dispatches = dispatchesOf(range, device.limits.maxComputeWorkgroupsPerDimension, call.mostGroups);
    let { code } = shader;
    if (split && dispatches.length > 1) {
      need(split.code, "this shader cannot have more groups than one dispatch takes");
      code = split.code;
      bound.push([split.binding.at, split.binding.bind(split.binding as never, call)]);
    }
    const pipeline = pipelineFor(shader, code, label, call, kept);
    // All that can throw comes before the pass, which would otherwise stay open in the caller's encoder.
    const bindGroups = dispatches.map(([part]) =>
      [...new Set(bound.map(([[group]]) => group))].map((index) => {
        const entries = bound.flatMap(([[group, binding], resource]) =>
          group === index ? { binding, resource: typeof resource === "function" ? resource(part) : resource } : [],
        );
        return [index, device.createBindGroup({ label, layout: pipeline.getBindGroupLayout(index), entries })] as const;
      }),
    );
    const pass = encoder.beginComputePass({ label });
    pass.setPipeline(pipeline);
    for (const [index, [, groups]] of dispatches.entries()) {
      for (const group of bindGroups[index]!) pass.setBindGroup(...group);
      pass.dispatchWorkgroups(...groups);
    }
    pass.end();
  }
  for (const command of call.afterwards.reverse()) command();
}

/** The function that the plugin exports for a kernel. */
export function kernel(description: Description): KernelFunction {
  let devices = new WeakMap<GPUDevice, Kept>();
  const held: WeakRef<GPUBuffer>[] = [];

  function start(device: GPUDevice, options: CallOptions, { buffers }: Kept): Call {
    function workBuffer(key: object, size: number, contents?: () => ArrayBufferView): GPUBuffer {
      // One that is too small is left to the collector, since an encoder that is still open may use it.
      if ((buffers.get(key)?.size ?? -1) < size) {
        buffers.set(key, createBuffer(device, size, contents?.()));
        held.push(new WeakRef(buffers.get(key)!));
      }
      return buffers.get(key)!;
    }
    const range = rangeOf(description, options, device);
    const encoder = options.encoder ?? device.createCommandEncoder();
    const lists = { args: [], temporaries: [], afterwards: [], results: [] };
    return { device, encoder, options, range, mostGroups: Infinity, workBuffer, ...lists };
  }

  async function perform(device: GPUDevice, given: unknown, options: CallOptions): Promise<void> {
    need(device?.createComputePipeline, "the first argument must be a GPUDevice");
    needKnownKeys(options, OPTIONS, "the options");
    const kept: Kept = devices.get(device) ?? { pipelines: new Map(), buffers: new Map() };
    devices.set(device, kept);
    const call = start(device, options, kept);
    let scopes: Promise<GPUError | null>[];
    try {
      try {
        for (const kind of ERROR_KINDS) device.pushErrorScope(kind);
        record(description, given, call, kept);
        if (!options.encoder) device.queue.submit([call.encoder.finish()]);
      } finally {
        scopes = ERROR_KINDS.map(() => device.popErrorScope());
      }
      const error = (await Promise.all(scopes)).find(Boolean);
      if (error) {
        // What was made for this call may be invalid.
        devices.delete(device);
        throw new Error(error.message);
      }
      for (const result of call.results) await result();
    } finally {
      if (!options.encoder) for (const temporary of call.temporaries) temporary.destroy();
    }
  }

  const call = (device: GPUDevice, given: unknown, options = {} as CallOptions): Promise<void> =>
    perform(device, given, options).catch((error: Error) => {
      throw new (error instanceof TypeError ? TypeError : Error)(`${description.name}: ${error.message}`);
    });
  return Object.assign(call, {
    [Symbol.dispose](): void {
      devices = new WeakMap();
      for (const buffer of held.splice(0)) buffer.deref()?.destroy();
    },
  });
}
