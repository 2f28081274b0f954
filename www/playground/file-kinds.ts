// What kind of file the user has brought, by its name or by a glance at its text. The core has the last word.

export const HEADER_NAME = /\.(h|hh|hpp|clh|inc|inl|def)$/i;
/** Sources and code objects. */
export const PROGRAM_NAME = /\.(cl|ocl|clc|opencl|cu|cuh|hip|wgsl|wesl|tmpl|hsaco|co)$/i;
export const SHADER_NAME = /\.(wgsl|wesl|tmpl)$/i;
/** These name the packages of a WESL project. */
export const MANIFEST_NAME = /(^|\/)(Cargo\.toml|wesl\.toml|package\.json)$/;
/** These may hold shaders or CUDA in their strings. */
export const SCRIPT_NAME = /\.([cm]?[jt]sx?|html|py|ipynb)$/i;

export const DEFINES_KERNEL = /\b(__)?kernel\s+(void|__attribute__)|@compute\b|\b__global__\b/;
/** A file with none of these words is no compiler's output. */
export const MAY_BE_LOG = /ptxas|nvlink|Used\s\d|VGPRs:|NumVgprs:|amdhsa/;
/** Tells a launch from a device profile, which is also JSON. */
export const HAS_LAUNCH_FIELD = /\b(global|grid|steps|args)["']?\s*:/;
/** A tuning problem in Kernel Tuner's format. */
export const IS_T1 = /"KernelSpecification"\s*:/;

const CLINFO_LINE =
  /\bCL_DEVICE_MAX_COMPUTE_UNITS"?[\s:]+\d|\bMax\scompute\sunits[\s:]+\d|^Number of platforms:?\s+\d/m;
const LOG_LINE = /^\s*(ptxas|nvlink) info\s*:|\bremark: +(Function Name|VGPRs):/m;

/** A kernel may quote clinfo in a comment. */
export const isClinfo = (text: string): boolean => CLINFO_LINE.test(text) && !DEFINES_KERNEL.test(text);

/** Whether text that was pasted is surely a tool's output, and no source. clang's remarks quote the kernel's first line. */
export const isToolOutput = (text: string): boolean =>
  isClinfo(text) || (LOG_LINE.test(text) && !DEFINES_KERNEL.test(text.replace(/^ *\d+ \|.*/gm, "")));

/** `.txt` is also the name of sources and logs, but those do not end in a line of numbers. */
export async function isTextTable(path: string, file: File): Promise<boolean> {
  if (!/\.(txt|dat)$/i.test(path)) return false;
  // Without its zero bytes, UTF-16's digits are ASCII.
  const end = (await file.slice(-256).text()).replaceAll("\0", "").trimEnd();
  return /^[-+.,;|e\d\s]*\d$/i.test(end.slice(end.lastIndexOf("\n") + 1));
}

export const baseName = (path: string): string => path.replace(/.*[/\\]/, "");
