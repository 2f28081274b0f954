// The course's languages, and where a student's work is in localStorage. The site's build and its script both use these.

export const EXTENSIONS = { opencl: "cl", cuda: "cu", wgsl: "wgsl" } as const;
export const NAMES = { opencl: "OpenCL C", cuda: "CUDA", wgsl: "WGSL" } as const;

export type Language = keyof typeof EXTENSIONS;
export const LANGUAGES = Object.keys(EXTENSIONS) as Language[];

export const LANGUAGE_KEY = "clscope:course:1:language";

// Each answer has keys of its own, so tabs that work on different ones cannot overwrite each other.

/** Holds the text of a file such as `scan.cu`, while it differs from the starter. The embed keeps it. */
export const codeKey = (file: string): string => `clscope:course:1:code:${file}`;

/** Holds the text with which that file last passed. */
export const passedKey = (file: string): string => `clscope:course:1:passed:${file}`;
