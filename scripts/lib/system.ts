// Programs and libraries that tests need, installed from Debian's packages where they are missing.

import { existsSync, realpathSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { chromium } from "playwright-core";
import { CLANG } from "./clang.js";
import { root } from "./paths.js";
import { ScriptError, attempt, output, step, which } from "./process.js";

interface Tool {
  name: string;
  packages: string[];
  isPresent(): boolean;
}

const BROWSER_NAMES = ["chromium", "chromium-browser", "google-chrome-stable", "google-chrome"];
const BROWSER_PATHS = [
  "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
  "C:/Program Files/Google/Chrome/Application/chrome.exe",
];

function findChromium(): string | undefined {
  return (
    process.env.CLSCOPE_CHROMIUM ??
    which(...BROWSER_NAMES) ??
    [...BROWSER_PATHS, chromium.executablePath()].find((path) => existsSync(path))
  );
}

function hasLibrary(name: string): boolean {
  return process.platform !== "linux" || (output("/sbin/ldconfig", ["-p"])?.includes(name) ?? false);
}

/** The compiler prints a library's bare name where it does not find it. */
function canLink(name: string): boolean {
  return output("cc", [`-print-file-name=${name}`])?.startsWith("/") ?? false;
}

const TOOLS = {
  chromium: { name: "Chromium", packages: ["chromium"], isPresent: () => findChromium() !== undefined },
  vulkan: { name: "Vulkan's loader", packages: ["libvulkan1"], isPresent: () => hasLibrary("libvulkan.so.1") },
  firefox: { name: "Firefox", packages: ["firefox-esr"], isPresent: () => !!which("firefox-esr", "firefox") },
  // Debian's package of a driver does not depend on the loader.
  pocl: {
    name: "PoCL",
    packages: ["pocl-opencl-icd", "ocl-icd-libopencl1"],
    isPresent: () => hasLibrary("libpocl.so") && hasLibrary("libOpenCL.so.1"),
  },
  oclgrind: { name: "Oclgrind", packages: ["oclgrind"], isPresent: () => !!which("oclgrind") },
  clang: { name: "clang 22", packages: [CLANG], isPresent: () => !!which(CLANG) },
  mpfr: { name: "MPFR", packages: ["libmpfr6"], isPresent: () => hasLibrary("libmpfr.so.6") },
  headers: {
    name: "OpenCL's headers and loader",
    packages: ["ocl-icd-opencl-dev"],
    isPresent: () => existsSync("/usr/include/CL/cl.h") && canLink("libOpenCL.so"),
  },
  clinfo: { name: "clinfo", packages: ["clinfo"], isPresent: () => !!which("clinfo") },
  pyopencl: {
    name: "pyopencl",
    packages: ["python3-pyopencl", "python3-mako"],
    isPresent: () => output("/usr/bin/python3", ["-c", "import mako, pyopencl"]) !== undefined,
  },
  pytest: {
    name: "pytest",
    packages: ["python3-pytest"],
    isPresent: () => output("/usr/bin/python3", ["-c", "import pytest"]) !== undefined,
  },
} satisfies Record<string, Tool>;

export type ToolName = keyof typeof TOOLS;

/** Runs apt-get as root, or through a sudo that asks for no password. */
async function aptGet(...args: string[]): Promise<boolean> {
  const command = ["DEBIAN_FRONTEND=noninteractive", "apt-get", "--quiet=2", ...args];
  return process.getuid?.() === 0 ? attempt("env", command) : attempt("sudo", ["--non-interactive", "env", ...command]);
}

/** Installs what is missing of `names`. In CI all must be there; elsewhere the tests that lack theirs say so. */
export async function setUpTools(names: readonly ToolName[]): Promise<void> {
  const missing = (): Tool[] => names.map((name) => TOOLS[name]).filter((tool) => !tool.isPresent());
  const packages = missing().flatMap((tool) => tool.packages);
  if (packages.length && which("apt-get")) {
    await step(`Installing ${packages.join(", ")}`, async () => {
      await aptGet("update");
      await aptGet("install", "--no-install-recommends", ...packages);
    });
  }
  if (missing().includes(TOOLS.chromium)) {
    const installer = join(root, "node_modules/playwright-core/cli.js");
    await step("Downloading Chromium", () => attempt(process.execPath, [installer, "install", "chromium"]));
  }
  for (const { name, packages } of missing()) {
    const message = `${name} is missing and could not be installed; on Debian it is ${packages.join(" and ")}`;
    if (process.env.CI) throw new ScriptError(message);
    console.error(`warning: ${message}`);
  }
}

/** Gives the processes started from now on a browser, and Node a WebGPU adapter even with no GPU. */
export function exportBrowser(): void {
  // Without it, SwiftShader prints an error each time that it starts.
  if (process.platform === "linux") process.env.XDG_RUNTIME_DIR ??= tmpdir();
  const browser = findChromium();
  if (browser === undefined) return;
  process.env.CLSCOPE_CHROMIUM = browser;
  const swiftShader = [dirname(realpathSync(browser)), "/usr/lib/chromium"]
    .map((folder) => join(folder, "vk_swiftshader_icd.json"))
    .find((file) => existsSync(file));
  if (swiftShader && process.platform === "linux") process.env.VK_ICD_FILENAMES ??= swiftShader;
}
