// The type of each query's answer.

import type { CL } from "../bindings/constants.js";
import type { ImageFormat } from "../bindings/data.js";
import type { BooleanQuery, NameVersionsQuery, NumbersQuery, TextQuery } from "../bindings/query-types.js";

type Constants = typeof CL;
type Code<Name extends keyof Constants> = Constants[Name];

/** An extension, feature or language with its version, as OpenCL's `cl_name_version`. */
export interface NameVersion {
  name: string;
  version: number;
}

/**
 * The queries that answer with an object, and that object's class. Each class adds its own queries from its file, so
 * that this file, which every class imports, imports none of them.
 */
// eslint-disable-next-line @typescript-eslint/no-empty-object-type
export interface ObjectAnswers {}

/** Each answer that is not a number, with its queries. */
type Answers =
  | { [Name in keyof ObjectAnswers]: [Code<Name>, ObjectAnswers[Name]] }[keyof ObjectAnswers]
  | [Code<TextQuery>, string]
  | [Code<BooleanQuery>, boolean]
  | [Code<NumbersQuery>, number[]]
  | [Code<NameVersionsQuery>, NameVersion[]]
  | [Code<"DEVICE_PARENT_DEVICE" | "QUEUE_DEVICE_DEFAULT">, null]
  | [Code<"IMAGE_FORMAT">, ImageFormat]
  | [Code<"MEM_HOST_PTR">, Uint8Array | null]
  | [Code<"DEVICE_TOPOLOGY_AMD">, Uint8Array]
  | [Code<"PROGRAM_BINARIES">, Uint8Array[]];

type Find<Name, Row = Answers> = Row extends [infer Codes, infer Answer]
  ? Name extends Codes
    ? Answer
    : never
  : never;

/** The type of the answer to the query `Name`: `Info<typeof CL.DEVICE_NAME>` is `string`. */
export type Info<Name extends number> = number extends Name
  ? unknown
  : [Find<Name>] extends [never]
    ? number
    : Find<Name>;
