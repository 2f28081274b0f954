// `node scripts/run.js record-intel DEVICE` records what Intel's OpenCL compiler makes of the corpus, as
// docs/contributing/register-estimate.md describes. `ocloc` must be on the path, and DEVICE is one of its names.

import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { recordMissing } from "./lib/answers.js";
import { fetchClblast, fetchCorpus, fetchExtraPrograms, type CorpusProgram } from "./lib/corpus.js";
import { ScriptError, main, which } from "./lib/process.js";

const TIMEOUT_MS = 25_000;

/** Reads the binary's `.ze_info` section, which is YAML. */
function kernelsOf(binary: string): object[] {
  const [info = ""] = binary.slice(binary.indexOf("\nkernels:")).split(/\0|kernels_misc_info:/, 1);
  const entries = info.split(/^ {2}- name:\s+/m).slice(1);
  const kernels = entries.map((entry) => {
    const figure = (pattern: RegExp): number => Number(pattern.exec(entry)?.[1] ?? 0);
    const intel = {
      simd: figure(/simd_size:\s+(\d+)/),
      slm: figure(/slm_size:\s+(\d+)/),
      scratch: figure(/usage:\s+\w+\s+size:\s+(\d+)/),
    };
    return { name: entry.split(/\s/, 1)[0], intel };
  });
  return kernels.filter(({ name }) => name !== "Intel_Symbol_Table_Void_Program");
}

/** A program that is refused, or takes too long, has no kernels. */
function compile(device: string, { path, options }: CorpusProgram): object[] {
  const cwd = mkdtempSync(join(tmpdir(), "ocloc-"));
  try {
    const args = ["compile", "-q", "-file", path, "-device", device, "--format", "zebin", "-options", `-w ${options}`];
    const { status } = spawnSync("ocloc", [...args, "-output", "out", "-output_no_suffix"], {
      cwd,
      timeout: TIMEOUT_MS,
    });
    return status === 0 ? kernelsOf(readFileSync(join(cwd, "out"), "latin1")) : [];
  } finally {
    rmSync(cwd, { recursive: true });
  }
}

await main(async () => {
  const device = process.argv[2];
  if (device === undefined) throw new ScriptError("usage: node scripts/run.js record-intel tgllp|cfl|dg2-g10");
  if (!which("ocloc")) throw new ScriptError("ocloc is not on the path: it comes with Debian's intel-opencl-icd");
  const programs = [...(await fetchCorpus()), ...(await fetchExtraPrograms()), ...(await fetchClblast())];
  recordMissing(`ocloc-${device}.jsonl`, programs, (program) => compile(device, program));
});
