// Generated from the Rust types. To refresh: UPDATE_EXPECT=1 cargo test --features typescript --test editor

import type { Diagnostic, Edit, Language, Position } from "./data.js";

/**
 * The answer to a `Question`, under the name of what was asked.
 */
export type Answer =
  | { hover: Hover | null }
  | { definition: Array<Position> }
  | { references: Array<Reference> }
  | { rename: Renaming }
  | { completions: Completions | null }
  | { signatures: Signatures | null }
  | { symbols: Array<SourceSymbol> }
  | { overview: Overview };

/**
 * What an editor can ask.
 */
export type Ask =
  "hover" | "definition" | "references" | "rename" | "completions" | "signatures" | "symbols" | "overview";

/**
 * One name that could be typed.
 */
export type Completion = {
  name: string;
  kind: SymbolKind;
  /**
   * Its declaration. This and `documentation` may be empty.
   */
  detail: string;
  documentation: string;
};

/**
 * What could be typed at a place.
 */
export type Completions = {
  /**
   * The start of a word that has been typed, which an item replaces.
   */
  place: Position;
  /**
   * Those that have the typed letters in order. The nearest declarations come first.
   */
  items: Array<Completion>;
};

/**
 * What a name is.
 */
export type Hover = {
  place: Position;
  language: Language;
  /**
   * Its declaration, with a constant's value and a struct's layout.
   */
  code: string;
  /**
   * Paragraphs of plain text, in which backquotes mark code: sizes, the user's comment, or a built-in's documentation.
   */
  paragraphs: Array<string>;
};

/**
 * What a program consists of.
 */
export type Overview = {
  language: Language;
  /**
   * The source, and each header or module that it reads.
   */
  files: Array<string>;
  /**
   * The errors in CUDA's `__device__` functions. A report has them only for the functions that a kernel calls.
   */
  diagnostics: Array<Diagnostic>;
};

/**
 * A question about a place. Lines and columns count from 1, and columns count UTF-16 units.
 */
export type Question = {
  ask: Ask;
  /**
   * The source, or one of its headers. By default the source.
   */
  file?: string;
  line?: number;
  column?: number;
  /**
   * For `rename`. Without it, the answer only says whether the name can be renamed.
   */
  newName?: string;
};

/**
 * A place that names something.
 */
export type Reference = { place: Position; isDeclaration: boolean };

/**
 * The edits that rename something, or why there are none.
 */
export type Renaming = { name: string; place: Position; edits: Array<Edit> } | { refusal: string };

/**
 * One overload of a function, or a macro.
 */
export type Signature = {
  text: string;
  /**
   * Where each starts and ends in `text`, in UTF-16 units.
   */
  parameters: Array<[number, number]>;
  documentation: string;
};

/**
 * The forms of the call that is being typed.
 */
export type Signatures = {
  signatures: Array<Signature>;
  /**
   * The index of the one that fits best.
   */
  active: number;
  /**
   * The index of the argument at the place.
   */
  argument: number;
};

/**
 * A declaration outside any function.
 */
export type SourceSymbol = {
  name: string;
  kind: SymbolKind;
  detail: string;
  /**
   * Of the name.
   */
  place: Position;
  /**
   * Of the whole declaration.
   */
  extent: Position;
  children: Array<SourceSymbol>;
};

/**
 * What sort of thing a name is.
 */
export type SymbolKind =
  | "variable"
  | "parameter"
  | "constant"
  | "field"
  | "function"
  | "kernel"
  | "method"
  | "struct"
  | "enumeration"
  | "enumerator"
  | "type"
  | "namespace"
  | "template-parameter"
  | "label"
  | "macro"
  | "keyword"
  | "attribute";
