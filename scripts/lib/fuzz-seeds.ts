// What each fuzz target starts from: sample inputs, and the words of its format.

import { readFileSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { inflateSync } from "node:zlib";
import { fetchCorpus } from "./corpus.js";
import { root } from "./paths.js";
import { filesUnder } from "./stamp.js";

type Seed = string | Buffer;

export interface Format {
  maxBytes: number;
  seeds(): Seed[] | Promise<Seed[]>;
  /** Files and folders whose quoted words go into the dictionary. */
  vocabulary: string[];
}

interface Program {
  source: string;
  options?: string;
}

const EDGES = "0 -1 255 65535 65536 2147483647 -2147483648 4294967295 4294967296 18446744073709551615 1e308 é \u00a0";

const files = (pattern: RegExp, ...places: string[]): string[] =>
  places.flatMap((place) => filesUnder(join(root, place))).filter((path) => pattern.test(path));
const text = (path: string): string => readFileSync(path, "utf8");
const texts = (pattern: RegExp, ...places: string[]): string[] => files(pattern, ...places).map(text);

/** The launches of the cases and of the site, each with its source inside. */
function launches(): Program[] {
  const cases = texts(/json$/, "tests/fixtures/cases").map((json) => JSON.parse(json) as Record<string, Program>);
  const shown = files(/json$/, "www/gallery", "www/lessons").map((path) => {
    const { file, ...rest } = JSON.parse(text(path)) as { file: string };
    return { source: text(join(dirname(path), file)), ...rest };
  });
  return [...cases.flatMap(({ launch, check }) => launch ?? check ?? []), ...shown];
}

/** Small inputs run faster, so a file is also given in pieces, each after the prelude that the file includes. */
function pieces(path: string): string[] {
  const whole = text(path);
  const prelude = whole.includes('"prelude.h"') ? text(join(dirname(path), "prelude.h")) : "";
  return [whole, ...whole.split(/\n\n(?=\S)/)].map((piece) => prelude + piece.replace('#include "prelude.h"', ""));
}

async function openclSources(): Promise<string[]> {
  const small = (await fetchCorpus()).filter(({ path }) => statSync(path).size < 6000);
  return [
    ...files(/\.cl$/, "tests", "scripts/bench/kernels").flatMap(pieces),
    ...[...launches().map(({ source }) => source), ...small.map(({ path }) => text(path))],
  ];
}

function binary({ source, options = "" }: Program, index: number): string {
  const unit = { source, fileName: "a.cl", language: "opencl", options, headers: {} };
  const helper = {
    ...unit,
    source: '#include "b.h"\nint twice(int x) { return N * x; }',
    headers: { "b.h": "#define N 2" },
  };
  const kind = ["executable", "object", "library"][index % 3];
  return `CLSCOPE\0\x01\0\0\0${JSON.stringify({ kind, units: index % 2 ? [unit] : [unit, helper] })}`;
}

function links(): Seed[] {
  const link = text(join(root, "tests/fixtures/stored/v1/link.txt"));
  const setups = launches().map(({ source, ...rest }) => {
    const { args = [] } = rest as { args?: object[] };
    return JSON.stringify({ ...rest, source: source.slice(0, 20), fileName: "a.cl", args: { ...args } });
  });
  return [link, inflateSync(Buffer.from(link.slice("#v1=".length), "base64url")), ...setups];
}

export const FORMATS = {
  preprocessor: {
    maxBytes: 3000,
    seeds: () => [
      ...files(/\.(cl|h)$/, "tests/fixtures/preprocess").flatMap(pieces),
      '#include "a.h"\n#include <b/../a.h>\nF(1)\f#pragma once\n#define F(x, ...) x ## __VA_OPT__(#x)\n',
    ],
    vocabulary: ["src/compiler/preprocess"],
  },
  c: { maxBytes: 6000, seeds: openclSources, vocabulary: ["src/compiler/opencl/parse", "src/compiler/opencl/check"] },
  wgsl: {
    maxBytes: 4000,
    seeds: () => texts(/\.wgsl$/, "tests/fixtures", "www/gallery", "scripts/bench/kernels"),
    vocabulary: ["src/compiler/wgsl"],
  },
  cuda: {
    maxBytes: 5000,
    seeds: () => texts(/\.(cu|hip|py)$/, "tests/cuda", "www/gallery", "fuzz/seeds"),
    vocabulary: ["src/compiler/opencl/cxx", "src/compiler/cuda", "src/compiler/python"],
  },
  dialects: {
    maxBytes: 2000,
    seeds: () => [
      'a.wgsl\n#include "b.h"\n#import c\n#if N > 1\nconst a: T = {N}u;\n#else ifdef A\n#endif\fb.h\n#define F(x) x\fc.wgsl\n',
      "a.wgsl\n#import m::{f as g}\nfn f() { g(#{N}); }\flib/x.wgsl\n#define_import_path m\nvirtual fn f(a: u32) {}",
      "a.wesl\nimport package::m;\n@if(A && !B) { const c = m::c; } @else fn f(@if(A) p: T) {}\fm.wesl\nconst c = constants::N;",
      "a.ts\nconst s = [2, 4], o = { k: 'f' }, r = /`/;\nrun(n => `@compute @workgroup_size(${s}) fn ${o.k}() {}` + '\\n');",
    ],
    vocabulary: ["src/compiler/wgsl/link"],
  },
  options: {
    maxBytes: 300,
    seeds: () => ["-DN=4 -include a.h -I 'a b' -cl-std=CL2.0 -Werror", '-D "F(x)=x+1" -DN -U M', "-DN=8 -D1=0.25"],
    vocabulary: ["src/compiler/options.rs", "src/device/kernel"],
  },
  launches: {
    maxBytes: 4000,
    seeds: () => [
      ...launches().map((launch) => JSON.stringify(launch)),
      text(join(root, "tests/fixtures/named-launch.jsonc")),
      ...texts(/launch\.json$/, "tests/fixtures/stored"),
      ...texts(/json$/, "fuzz/seeds"),
    ],
    vocabulary: ["src/launch", "src/cl/number.rs", "docs/launches.md"],
  },
  binaries: {
    maxBytes: 2000,
    seeds: () => launches().map(binary),
    vocabulary: ["src/cl/object/binary.rs", "src/cl/object/source.rs", "src/compiler/opencl/parse/keyword.rs"],
  },
  profiles: {
    maxBytes: 8000,
    seeds: () => texts(/profile.*json$/, "src/device/profiles", "tests/fixtures/stored"),
    vocabulary: ["docs/profile.schema.json", "src/device/query/device_table.rs"],
  },
  clinfo: {
    maxBytes: 24_000,
    seeds: () => texts(/txt$/, "tests/fixtures/devices/clinfo"),
    vocabulary: ["src/device/clinfo", "src/device/relatives.rs"],
  },
  "code-objects": {
    maxBytes: 20_000,
    seeds: () => files(/\.(hsaco|bundle|elf|log)$/, "tests/fixtures/devices").map((path) => readFileSync(path)),
    vocabulary: ["src/device/vendor"],
  },
  links: { maxBytes: 2000, seeds: links, vocabulary: ["www/playground/stored.ts", "docs/launches.md"] },
} satisfies Record<string, Format>;

/** In libFuzzer's format. */
export function dictionary({ vocabulary }: Format): string {
  const quoted = texts(/./, ...vocabulary).flatMap((each) => each.match(/(?<=["`])[^\s"`]{2,40}(?=["`])/g) ?? []);
  const escape = (word: string): string => Buffer.from(word).toString("hex").replace(/../g, "\\x$&");
  return [...new Set([...quoted, ...EDGES.split(" ")])].map((word) => `"${escape(word)}"\n`).join("");
}
