// Runs the built command line in a folder of given files.

import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { after } from "node:test";
import { fileURLToPath } from "node:url";

const program = fileURLToPath(new URL("../../../pkg/dist/cli.js", import.meta.url));

/** A temporary folder that lasts for the test file. An object that is not bytes is written as JSON. */
export function folderOf(files) {
  const folder = mkdtempSync(join(tmpdir(), "clscope-"));
  after(() => rmSync(folder, { recursive: true }));
  for (const [name, content] of Object.entries(files)) {
    const isJson = typeof content === "object" && !ArrayBuffer.isView(content);
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), isJson ? JSON.stringify(content) : content);
  }
  return folder;
}

/** Gives `clscope(line, { input })`, where `line` is a list of words or a string to split at spaces. */
export function commandLineIn(cwd) {
  return (line, { input } = {}) => {
    const words = Array.isArray(line) ? line : line.split(" ").filter(Boolean);
    const { status, stdout, stderr } = spawnSync(process.execPath, [program, ...words], {
      cwd,
      input,
      encoding: "utf8",
    });
    const own = words.includes("--") ? words.slice(0, words.indexOf("--")) : words;
    return { status, stdout, stderr, json: own.includes("--json") ? JSON.parse(stdout) : undefined };
  };
}
