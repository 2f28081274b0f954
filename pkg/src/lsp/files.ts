// The files as the user sees them: the editor's buffers, and beneath those the disk. Paths are absolute, with forward slashes.

import * as fs from "node:fs";
import { fileURLToPath, pathToFileURL } from "node:url";
import { fileReader, type Position, type ReadFile } from "clscope";
import { forwardSlashes, textOf } from "clscope/config";
import type { Position as LspPosition, Range } from "vscode-languageserver";
import type { TextDocument } from "vscode-languageserver-textdocument";

/** How long a folder's listing is trusted, where the editor tells of no change. */
const LISTING_LIFE_MS = 5000;

/** A buffer that has never been saved gets a path that no file has. */
export function pathOf(uri: string): string {
  return uri.startsWith("file:") ? forwardSlashes(fileURLToPath(uri)) : `/unsaved/${encodeURIComponent(uri)}`;
}

export class Files {
  /** By path. */
  readonly open = new Map<string, TextDocument>();
  readonly #disk = fileReader(fs);
  readonly #wholeDisk = fileReader(fs, ".", Infinity);
  readonly #listings = new Map<string, { paths: string[]; time: number; isWhole: boolean }>();

  readonly read: ReadFile = Object.assign((path: string) => this.open.get(path)?.getText() ?? this.#disk(path), {
    list: (folder: string) => this.list(folder),
  });

  /** Empty if there is no such file. */
  text(path: string): string {
    return textOf(this.read(path) ?? "");
  }

  /** The files under `folder`, which ends with a slash, relative to it. A huge folder's are cut short, unless `isWhole`. */
  list(folder: string, isWhole = false): string[] {
    let listing = this.#listings.get(folder);
    if (!listing || Date.now() - listing.time > LISTING_LIFE_MS || (isWhole && !listing.isWhole)) {
      listing = { paths: (isWhole ? this.#wholeDisk : this.#disk).list!(folder), time: Date.now(), isWhole };
      this.#listings.set(folder, listing);
    }
    const unsaved = [...this.open.keys()].filter((path) => folder && path.startsWith(folder) && !fs.existsSync(path));
    return [...listing.paths, ...unsaved.map((path) => path.slice(folder.length))];
  }

  forgetListings(): void {
    this.#listings.clear();
  }

  uriOf(path: string): string {
    return this.open.get(path)?.uri ?? pathToFileURL(path).href;
  }

  /** The compiler's columns leave out a byte order mark, which an editor may count. */
  #markWidth(path: string, line: number): number {
    const start = { start: { line: 0, character: 0 }, end: { line: 0, character: 1 } };
    return Number(line === 0 && this.open.get(path)?.getText(start) === "\ufeff");
  }

  toPlace(path: string, { line, character }: LspPosition): { file: string; line: number; column: number } {
    return { file: path, line: line + 1, column: Math.max(character + 1 - this.#markWidth(path, line), 1) };
  }

  toRange({ file, line, column, endLine, endColumn }: Position): Range {
    const position = (line: number, column: number): LspPosition => ({
      line: line - 1,
      character: column - 1 + this.#markWidth(file, line - 1),
    });
    return { start: position(line, column), end: position(endLine, endColumn) };
  }
}
