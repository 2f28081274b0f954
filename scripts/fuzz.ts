// `node scripts/run.js fuzz [NAME]... [--minutes N]` fuzzes each parser in turn. With `--minutes 0` it only runs the
// inputs that earlier runs kept. docs/contributing/fuzzing.md has the targets.

import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { mkdirSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { buildLinkFuzzer, buildRustFuzzer, type Fuzzer } from "./lib/fuzz-engines.js";
import { FORMATS, dictionary, type Format } from "./lib/fuzz-seeds.js";
import { cache } from "./lib/paths.js";
import { ScriptError, attempt, main, step } from "./lib/process.js";

/** Generous, because debug assertions and coverage counters make the code many times slower than a release. */
const LIMITS = ["-timeout=20", "-rss_limit_mb=1536"];

/** Tells whether every input passes. */
async function fuzz(name: string, format: Format, fuzzer: Fuzzer, minutes: number): Promise<boolean> {
  const folder = join(cache, "fuzz", name);
  const [corpus, findings, words] = [join(folder, "corpus"), join(folder, "findings"), join(folder, "dictionary")];
  [corpus, findings].forEach((path) => mkdirSync(path, { recursive: true }));
  for (const seed of await format.seeds()) {
    if (seed.length <= format.maxBytes)
      writeFileSync(join(corpus, createHash("sha1").update(seed).digest("hex")), seed);
  }
  writeFileSync(words, dictionary(format));

  process.env.CLSCOPE_FUZZ_TARGET = name;
  const common = [...LIMITS, `-max_len=${format.maxBytes}`, `-artifact_prefix=${findings}/`, corpus];
  const search = [...fuzzer.persistence, `-max_total_time=${Math.ceil(minutes * 60)}`, `-dict=${words}`];
  await attempt(...fuzzer.command([...(minutes > 0 ? search : ["-runs=0"]), ...common]));

  for (const file of readdirSync(findings).map((file) => join(findings, file))) {
    const { status, stderr } = spawnSync(...fuzzer.command([...LIMITS, file]), { encoding: "utf8" });
    if (status === 0) rmSync(file);
    else console.log(`${file}: ${/panicked at .*\n.*|Uncaught .*|ERROR: .*/.exec(stderr)?.[0] ?? "failed"}`);
  }
  return readdirSync(findings).length === 0;
}

await main(async () => {
  const { values, positionals } = parseArgs({ allowPositionals: true, options: { minutes: { type: "string" } } });
  const minutes = Number(values.minutes ?? 15);
  if (!(minutes >= 0) || !positionals.every((name) => Object.hasOwn(FORMATS, name))) {
    throw new ScriptError(`usage: fuzz [NAME]... [--minutes N], where the names are ${Object.keys(FORMATS).join(" ")}`);
  }
  const failed: string[] = [];
  for (const [name, format] of Object.entries(FORMATS)) {
    if (positionals.length && !positionals.includes(name)) continue;
    const fuzzer = await (name === "links" ? buildLinkFuzzer() : buildRustFuzzer());
    if (!(await step(`Fuzzing ${name}`, () => fuzz(name, format, fuzzer, minutes)))) failed.push(name);
  }
  if (failed.length) throw new ScriptError(`inputs fail in: ${failed.join(", ")}`);
});
