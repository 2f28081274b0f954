// A report, and a comparison of devices, as tables.

import { inTermsOf, type Advice, type Figure, type KernelReport, type Occupancy, type Report } from "clscope";
import { shaderText } from "./shader-text.js";
import { count, indent, paragraphs, percent, place, provenance, section, table, type Cell } from "./text.js";

/** Puts a label in the terms of the source's language. */
type Say = (text: string) => string;

/** `CL_KERNEL_ARG_ACCESS_READ_ONLY` as `read_only`. */
const keyword = (name: string): string => name.replace(/^CL_KERNEL_ARG_[A-Z]+_/, "").toLowerCase();

function argumentTable({ args }: KernelReport): string {
  const rows = args.map((argument, index) => [
    index,
    argument.CL_KERNEL_ARG_NAME,
    argument.CL_KERNEL_ARG_TYPE_NAME,
    keyword(argument.CL_KERNEL_ARG_ADDRESS_QUALIFIER),
    [argument.CL_KERNEL_ARG_ACCESS_QUALIFIER, ...argument.CL_KERNEL_ARG_TYPE_QUALIFIER]
      .map(keyword)
      .filter((word) => word !== "none")
      .join(" "),
  ]);
  return rows.length ? table([["#", "Argument", "Type", "Address space", "Qualifiers"], ...rows]) : "";
}

function queryTable({ info, notes }: KernelReport): string {
  // A long string, such as the attributes, would push the other origins off the screen.
  const rows = Object.entries(info).map(([name, figure]) => [
    name,
    provenance(figure),
    Array.isArray(figure.value) ? figure.value.join(", ") : String(figure.value),
  ]);
  const remarks = Object.entries(notes).map(([name, note]) => `${name}: ${note}`);
  return paragraphs(table([["Query", "Origin", "Value"], ...rows]), remarks.join("\n"));
}

function runtimeTable({ runtime }: KernelReport): string {
  const rows = runtime?.map((answer) => [answer.call, answer.name, provenance(answer), answer.value]);
  return rows ? table([["Call", "Answer", "Origin", "Value"], ...rows]) : "";
}

function localMemory({ localMemory: { blocks, total, limit } }: KernelReport, say: Say): string {
  const rows = blocks.map(({ offset, bytes, kind, name }) => [offset, bytes, kind, name]);
  const body = rows.length ? table([["Offset", "Bytes", "Kind", "Name"], ...rows]) : "";
  return section(say(`Local memory: ${total} of ${limit} bytes`), body);
}

function subGroups({ subGroups: { size, count: number, idleLanes } }: KernelReport): string {
  const idle = idleLanes ? `, ${count(idleLanes, "idle lane")} in the last` : "";
  return `Sub-groups: ${number.value} of ${count(size.value, "lane")} (${provenance(size)})${idle}`;
}

function registers({ registers }: KernelReport): string {
  if (!registers) return "";
  const { vector, scalar, scratchBytes } = registers;
  const figures: [Figure | undefined, string][] = [
    [vector, "vector"],
    [scalar, "scalar"],
    [scratchBytes?.value ? scratchBytes : undefined, "bytes of scratch"],
  ];
  const parts = figures.flatMap(([figure, name]) =>
    figure ? [`${figure.value} ${name} (${provenance(figure)})`] : [],
  );
  return `Registers: ${parts.join(", ")}`;
}

function occupancy(occupancy: Occupancy, unit: string, say: Say): string {
  const { fraction, wavesPerSimd, maxWavesPerSimd, groupsPerUnit, limiters, bestLocalSizes, nextStep } = occupancy;
  const { llvmWavesPerSimd: llvm = wavesPerSimd } = occupancy;
  const savings = nextStep?.savings.map(({ limiter, from, to }) => `${limiter} from ${from} to ${to}`);
  const lines = [
    `${wavesPerSimd} of ${maxWavesPerSimd} waves on the fullest SIMD, ${count(groupsPerUnit, "group")} per ${unit}`,
    llvm !== wavesPerSimd && `LLVM would print ${llvm}, an upper bound: a ${unit} holds whole groups only`,
    `Limited by: ${limiters.join(", ")}`,
    bestLocalSizes.length > 0 && `Best local sizes: ${bestLocalSizes.join(", ")}`,
    nextStep && `To reach ${percent(nextStep.fraction)}, cut ${savings?.join(" and ")}`,
  ];
  return section(
    `Occupancy: ${percent(fraction)} (${provenance(occupancy, percent)})`,
    say(lines.filter(Boolean).join("\n")),
  );
}

function advice({ severity, message, position, related }: Advice): string {
  const lines = related.map((other) => indent(`${place(other.position)}: ${other.message}`));
  return [`${position ? `${place(position)}: ` : ""}${severity}: ${message}`, ...lines].join("\n");
}

function kernelText(kernel: KernelReport, { device, language }: Report): string {
  const say: Say = (text) => inTermsOf(language, text);
  const { local, error } = kernel.launch;
  const body = paragraphs(
    error && `Cannot launch (${error.name}): ${error.message}`,
    kernel.shader
      ? shaderText(kernel.shader, kernel)
      : paragraphs(argumentTable(kernel), runtimeTable(kernel) || queryTable(kernel)),
    localMemory(kernel, say),
    [say(subGroups(kernel)), registers(kernel)].filter(Boolean).join("\n"),
    kernel.occupancy && occupancy(kernel.occupancy, device.unit?.name ?? "unit", say),
    section("Advice", kernel.advice.map(advice).join("\n")),
  );
  return `Kernel ${kernel.name}, ${say("local size")} ${local.join("x")}\n\n${indent(body)}`;
}

export function reportText(report: Report): string {
  const kernels = report.kernels.map((kernel) => kernelText(kernel, report));
  return kernels.length ? paragraphs(`Device ${report.device.id}: ${report.device.name}`, ...kernels) : "";
}

/** Puts `~` before an estimate. */
const withEstimateMark = (text: Cell, { origin }: Pick<Figure, "origin">): string =>
  `${origin === "estimated" ? "~" : ""}${text}`;

function comparisonRow({ device, kernels, diagnostics }: Report, name: string): Cell[] {
  const kernel = kernels.find((kernel) => kernel.name === name);
  if (!kernel) {
    const hasErrors = diagnostics.some(({ severity }) => severity === "error");
    return [device.id, "-", "-", "-", "-", "-", hasErrors ? "does not compile" : "has no such kernel"];
  }
  const { launch, subGroups, registers, localMemory, occupancy } = kernel;
  return [
    device.id,
    launch.local.join("x"),
    withEstimateMark(`${subGroups.count.value} of ${subGroups.size.value}`, subGroups.size),
    registers ? withEstimateMark(registers.vector.value, registers.vector) : "-",
    `${localMemory.total}/${localMemory.limit}`,
    occupancy ? withEstimateMark(percent(occupancy.fraction), occupancy) : "-",
    launch.error?.name ?? occupancy?.limiters.join(", ") ?? "",
  ];
}

export function comparisonText(reports: Report[]): string {
  const labels = ["Device", "Local size", "Sub-groups", "Registers", "Local bytes", "Occupancy", "Limited by"];
  const heading = labels.map((label) => inTermsOf(reports[0]?.language, label));
  const names = new Set(reports.flatMap(({ kernels }) => kernels.map(({ name }) => name)));
  const tables = [...names].map((name) => {
    return section(`Kernel ${name}`, table([heading, ...reports.map((report) => comparisonRow(report, name))]));
  });
  return tables.length ? paragraphs(...tables, "~ marks an estimate. Inspect one device for its range.") : "";
}
