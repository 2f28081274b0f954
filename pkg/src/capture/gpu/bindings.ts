// Finds what a dispatch has bound, without reading its shader.

import type { Copier } from "./copier.js";
import { bindGroups, type GroupLayout, type Pipeline } from "./objects.js";
import type { Pass } from "./pass.js";
import { readingOf, type Reading } from "./readings.js";

export interface Binding extends Reading {
  group: number;
  binding: number;
  /** Whether its contents are read after the dispatch too. */
  isOutput: boolean;
}

/** Whether the group is for this pipeline. A pass keeps those that earlier pipelines needed. */
function isUsed(pipeline: Pipeline, index: number, layout?: GroupLayout): boolean {
  const { groups } = pipeline;
  return groups === "auto" ? layout?.owner === pipeline : !groups || !!groups[index];
}

/** An explicit layout may have more than the shader uses. A string is the reason why they cannot be known. */
export function bindingsOf(pass: Pass, pipeline: Pipeline, copier: Copier): Binding[] | string {
  const bindings: Binding[] = [];
  for (const [group, set] of pass.groups) {
    const { layout, entries } = bindGroups.get(set.group) ?? {};
    if (!isUsed(pipeline, group, layout)) continue;
    if (!entries) return "one of its bind groups was made before the capture began";
    if (set.offsets.length && !layout?.entries)
      return "a layout with dynamic offsets was made before the capture began";
    const offsets = [...set.offsets];
    for (const { binding, resource } of entries) {
      const { isDynamic, isForCompute = true, isReadOnly } = layout?.entries?.get(binding) ?? {};
      const shift = (isDynamic && offsets.shift()) || 0;
      if (!isForCompute) continue;
      const bound = resource?.kind === "buffer" ? { ...resource, offset: resource.offset + shift } : resource;
      const reading = readingOf(bound, pipeline.source, copier);
      bindings.push({ ...reading, group, binding, isOutput: !isReadOnly && !!reading.contents?.isWritable });
    }
  }
  return bindings;
}

/** The memory that their copies take. */
export const bytesOf = (bindings: Binding[]): number =>
  bindings.reduce((sum, { contents, isOutput }) => sum + (contents?.bytes ?? 0) * (isOutput ? 2 : 1), 0);
