// The device that the playground shows until the user chooses one. It follows the source's language.

import type { Project } from "clscope/element";
import { isCuda, textOf } from "./files.js";

const HIP_SIGNS = /\bhip(_runtime|[A-Z]\w+\s*\()/;

/** A model has registers and occupancy to show, which WebGPU does not reveal of the live adapter. */
export function usualDevice(project: Project): string {
  const [path, text] = [project.main, textOf(project, project.main)];
  const isForNvidia = isCuda(path, text) && !/\.hip$/i.test(path) && !HIP_SIGNS.test(text);
  return isForNvidia ? "nvidia-sm86" : "amd-gfx1030";
}

export const isOnUsualDevice = (project: Project): boolean =>
  !project.isDeviceChosen && project.device === usualDevice(project);

/** `after` on the device that suits its source, unless the user has chosen one, by this change or an earlier one. */
export function followLanguage(before: Project, after: Project): Project {
  if (!isOnUsualDevice(before) || isOnUsualDevice(after)) return after;
  return after.device === before.device ? { ...after, device: usualDevice(after) } : { ...after, isDeviceChosen: true };
}
