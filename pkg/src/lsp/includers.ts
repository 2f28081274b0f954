// Which of the workspace's sources may read a file, judged from their text. The compiler then says which really do.

import { statSync } from "node:fs";
import { posix } from "node:path";
import type { Files } from "./files.js";

const SOURCE = /\.(cl|ocl|clh|cu|cuh|hip|h|hh|hpp|inc|inl|wgsl|wesl)$/i;
const SOURCE_OR_HOST = new RegExp(`${SOURCE.source}|\\.(c|cc|cpp|cxx|m|mm)$`, "i");
/** As the compiler's limit on a source. */
const MAX_SOURCE_BYTES = 16 << 20;

const INCLUDE = /^[ \t]*#[ \t]*include[ \t]*["<](?:[^">\n]*[/\\])?([^">\n/\\]+)|^[ \t]*#import[ \t]+(\w+)[ \t\r]*$/gm;

const COMPUTED_INCLUDE = /^[ \t]*#[ \t]*include[ \t]+\w/m;

/** An `#include` of a macro may be of any file that the text names. */
function includedBy(text: string): Set<string> {
  const named = COMPUTED_INCLUDE.test(text) ? text.split(/[^\w.-]+/).filter((word) => SOURCE.test(word)) : [];
  return new Set([...named, ...Array.from(text.matchAll(INCLUDE), ([, header, module]) => header ?? `${module}.wgsl`)]);
}

export const isShader = (path: string): boolean => /\.w[ge]sl$/i.test(path);

interface Scan {
  /** Changes when the text does. */
  stamp: string;
  text: string;
  /** The last part of each path that it includes. Vello's `#import name` counts as `name.wgsl`. */
  included: Set<string>;
}

export class Includers {
  /** Absolute, each ending with a slash. */
  folders: string[] = [];
  readonly #scans = new Map<string, Scan>();

  constructor(readonly files: Files) {}

  #scan(path: string): Scan | undefined {
    const document = this.files.open.get(path);
    const stat = document ? undefined : statSync(path, { throwIfNoEntry: false });
    if (!document && !(stat && stat.size <= MAX_SOURCE_BYTES)) return undefined;
    const stamp = document ? document.getText() : `${stat!.mtimeMs} ${stat!.size}`;
    if (this.#scans.get(path)?.stamp !== stamp) {
      const text = this.files.text(path);
      this.#scans.set(path, { stamp, text, included: includedBy(text) });
    }
    return this.#scans.get(path);
  }

  /** The sources of the workspace, the open ones first. For a file outside it, those beside that file. */
  sources(near: string, { withHostCode = false, isWhole = false } = {}): Map<string, Scan> {
    const wanted = withHostCode ? SOURCE_OR_HOST : SOURCE;
    const isInside = this.folders.some((folder) => near.startsWith(folder));
    const listed = (folder: string): string[] =>
      this.files
        .list(folder, isWhole && isInside)
        .flatMap((path) => (wanted.test(path) && (isInside || !path.includes("/")) ? folder + path : []));
    const folders = isInside ? this.folders : [posix.join(posix.dirname(near), "/")];
    const sources = new Map<string, Scan>();
    for (const path of [...this.files.open.keys(), ...folders.flatMap(listed)]) {
      const scan = sources.has(path) ? undefined : this.#scan(path);
      if (scan) sources.set(path, scan);
    }
    return sources;
  }
}

/** The sources that may include one of `paths`, directly or not, nearest first. */
export function includersOf(paths: Iterable<string>, sources: Map<string, Scan>): string[] {
  const reached = new Set(paths);
  const own = reached.size;
  for (const path of reached) {
    const name = posix.basename(path);
    for (const [other, { included }] of sources) if (included.has(name)) reached.add(other);
  }
  return [...reached].slice(own);
}
