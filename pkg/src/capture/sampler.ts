// WebGPU's description of a sampler, as a launch's.

import type { SamplerAddressing, SamplerSettings } from "../bindings/data.js";

const inQuarters = (level: number): number => Math.round(4 * level) / 4;

export function samplerOf(descriptor: GPUSamplerDescriptor): SamplerSettings {
  const { magFilter: filter = "nearest", minFilter = "nearest", mipmapFilter = "nearest", compare } = descriptor;
  const modes = [descriptor.addressModeU, descriptor.addressModeV, descriptor.addressModeW];
  const [addressing, addressingV, addressingW] = modes.map((mode = "clamp-to-edge"): SamplerAddressing =>
    mode === "mirror-repeat" ? "mirrored-repeat" : mode,
  );
  const [lodMinClamp, lodMaxClamp] = [descriptor.lodMinClamp ?? 0, descriptor.lodMaxClamp ?? 32].map(inQuarters);
  const settings = { filter, minFilter, mipmapFilter, addressing, addressingV, addressingW, lodMinClamp, lodMaxClamp };
  return compare ? { ...settings, compare } : settings;
}

/** The names of the settings that {@link samplerOf} rounds or leaves out, and that could change what `shader` reads. */
export function lostSettings(descriptor: GPUSamplerDescriptor, shader: string): string[] {
  const { lodMinClamp = 0, lodMaxClamp = 0, maxAnisotropy = 1 } = descriptor;
  const lost = {
    lodMinClamp: lodMinClamp !== inQuarters(lodMinClamp),
    lodMaxClamp: lodMaxClamp !== inQuarters(lodMaxClamp),
    maxAnisotropy: maxAnisotropy > 1 && shader.includes("textureSampleGrad"),
  };
  return Object.entries(lost).flatMap(([name, isLost]) => (isLost ? name : []));
}
