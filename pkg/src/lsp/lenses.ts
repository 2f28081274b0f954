// The figures above each kernel: registers, local memory and occupancy, each with where it comes from.

import { inTermsOf, type KernelReport, type Position, type Report, type SourceSymbol } from "clscope";
import type { CodeLens } from "vscode-languageserver";
import { count, percent, provenance } from "../cli/text.js";
import { isAboutKernels, type Reports } from "./reports.js";

function figures(kernel: KernelReport, { device, language }: Report): string[] {
  const say = (text: string): string => inTermsOf(language, text);
  const { registers, occupancy, localMemory, launch, info, args } = kernel;
  const isSizedByHost =
    args.some((argument) => argument.CL_KERNEL_ARG_ADDRESS_QUALIFIER.endsWith("_LOCAL")) ||
    localMemory.blocks.some(({ bytes }) => bytes === 0);
  const memory = `${count(localMemory.total, "byte")} of ${say("local memory")} (${info.CL_KERNEL_LOCAL_MEM_SIZE?.origin ?? "modelled"})`;
  const scratch = registers?.scratchBytes?.value ? registers.scratchBytes : undefined;
  const size = `${say("local size")} ${launch.local.join("x")}`;
  return [
    registers
      ? `${count(registers.vector.value, "register")} on ${device.id} (${provenance(registers.vector)})`
      : `registers and occupancy are unknown on ${device.id}`,
    scratch && `${count(scratch.value, "byte")} of scratch (${provenance(scratch)})`,
    isSizedByHost ? `${memory}, without what the launch adds` : memory,
    launch.error
      ? `cannot launch: ${launch.error.message}`
      : occupancy && `occupancy ${percent(occupancy.fraction)} at ${size} (${provenance(occupancy, percent)})`,
  ].filter((text) => typeof text === "string");
}

const kernelsAmong = (symbols: SourceSymbol[]): SourceSymbol[] =>
  symbols.flatMap((symbol) => (symbol.kind === "kernel" ? symbol : kernelsAmong(symbol.children)));

export async function lenses(reports: Reports, path: string): Promise<CodeLens[]> {
  const { programs } = reports;
  const program = await programs.of(path);
  if (!program) return [];
  const { report } = await reports.of(program);
  const lens = (place: Position, title: string): CodeLens => ({
    range: programs.files.toRange(place),
    command: { title, command: "" },
  });
  const kernels = (report?.kernels ?? []).filter(({ position }) => position?.file === path);
  const shown = kernels.flatMap((kernel) => {
    const position = kernel.position!;
    // The instances of a template share a line.
    const isShared =
      kernel.name.includes("<") || kernels.some((other) => other !== kernel && other.position!.line === position.line);
    const titles = figures(kernel, report!);
    return isShared
      ? lens(position, `${kernel.name}: ${titles.join(", ")}`)
      : titles.map((title) => lens(position, title));
  });
  if (report?.kernels.length && report.language !== "cuda") return shown;
  // A lens that vanished at each error would make the text jump while it is typed.
  const symbols = kernelsAmong(await programs.ask(program, { ask: "symbols", file: path }));
  const lacking = symbols.filter(
    ({ extent }) => !kernels.some(({ position }) => position!.line >= extent.line && position!.line <= extent.endLine),
  );
  const hasErrors = !report || report.diagnostics.some((it) => it.severity === "error" && !isAboutKernels(it));
  const reason = ({ detail }: SourceSymbol): string[] =>
    hasErrors
      ? ["no figures while there are errors"]
      : detail.startsWith("template")
        ? ["no figures without an instance: see `instantiate` in clscope.json"]
        : [];
  return [...shown, ...lacking.flatMap((symbol) => reason(symbol).map((title) => lens(symbol.place, title)))];
}
