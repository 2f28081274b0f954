// What a report says of a WGSL shader alone: bindings, struct layouts, overrides and the device to ask for.

import type { KernelReport, ShaderInterface, TypeLayout } from "clscope";
import { count, paragraphs, section, table, type Cell } from "./text.js";

function bindingTable({ bindings }: ShaderInterface): string {
  const rows = bindings.map(({ group, binding, name, addressSpace, access, type, minSize, used }) => [
    ...[group ?? "-", binding ?? "-", name, addressSpace, access, type],
    ...[minSize ?? "-", used ? "" : "unused"],
  ]);
  const heading = ["Group", "Binding", "Variable", "Address space", "Access", "Type", "Minimum size"];
  return rows.length ? table([[...heading, ""], ...rows]) : "";
}

function addStructs(type: TypeLayout | undefined, structs: Map<string, TypeLayout>): void {
  if (!type || structs.has(type.name)) return;
  if (type.fields) structs.set(type.name, type);
  for (const part of type.fields?.map((field) => field.type) ?? [type.item]) addStructs(part, structs);
}

function structText({ name, size, align, fields = [] }: TypeLayout): string {
  const rows = fields.flatMap(({ name, offset, padding, type }): Cell[][] => {
    const isOpenEnded = type.kind === "array" && type.length === undefined;
    const apart = type.item && type.stride !== type.item.size ? `, items ${type.stride} bytes apart` : "";
    const own = [offset, isOpenEnded ? "rest" : type.size, name, type.name + apart];
    return padding ? [own, [offset + type.size, padding, "(padding)"]] : [own];
  });
  const title = `struct ${name}: ${count(size, "byte")}, aligned to ${align}`;
  return section(title, table([["Offset", "Bytes", "Field", "Type"], ...rows]));
}

function overrideTable({ overrides }: ShaderInterface): string {
  const rows = overrides.map(({ name, id, type, value, given }) => {
    const shown = type === "bool" ? value !== 0 : type.startsWith("f") ? Number(value?.toPrecision(7)) : value;
    return [name, id ?? "-", type, value === undefined ? "unused" : `${shown} (${given ? "-D" : "default"})`];
  });
  return rows.length ? table([["Override", "@id", "Type", "Value"], ...rows]) : "";
}

function request({ needs, requestDevice, needsWgpu }: ShaderInterface): string {
  const reasons = needs.map(({ kind, name, value, default: usual, reason }) => {
    const amount = value === undefined ? kind.replace("-", " ") : `${value}, default ${usual}`;
    return `${name} (${amount}): ${reason.replaceAll("`", "")}`;
  });
  const lines = [needsWgpu && "Only wgpu accepts this shader.", requestDevice, ...reasons];
  return section("Device to ask for", lines.filter(Boolean).join("\n"));
}

export function shaderText(shader: ShaderInterface, { argLayouts }: KernelReport): string {
  const structs = new Map<string, TypeLayout>();
  for (const { type } of argLayouts) addStructs(type, structs);
  return paragraphs(
    bindingTable(shader),
    ...[...structs.values()].map(structText),
    overrideTable(shader),
    request(shader),
  );
}
