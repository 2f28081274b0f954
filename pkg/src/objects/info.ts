// The type of each query's answer.

import type { CL } from "./constants.js";
import type { CLContext } from "./context.js";
import type { CLBuffer, ImageFormat } from "./memory.js";
import type { CLDevice, CLPlatform } from "./platform.js";
import type { CLProgram } from "./program.js";
import type { CLCommandQueue } from "./queue.js";
import type { BooleanQuery, NameVersionsQuery, NumbersQuery, TextQuery } from "./query-types.js";

type Constants = typeof CL;
type Code<Name extends keyof Constants> = Constants[Name];

export interface NameVersion {
  name: string;
  version: number;
}

/** Each answer that is not a number, with its queries. */
type Answers =
  | [Code<TextQuery>, string]
  | [Code<BooleanQuery>, boolean]
  | [Code<NumbersQuery>, number[]]
  | [Code<NameVersionsQuery>, NameVersion[]]
  | [Code<"DEVICE_PLATFORM">, CLPlatform]
  | [Code<"QUEUE_DEVICE">, CLDevice]
  | [Code<"CONTEXT_DEVICES" | "PROGRAM_DEVICES">, CLDevice[]]
  | [Code<`${"QUEUE" | "MEM" | "SAMPLER" | "PROGRAM" | "KERNEL" | "EVENT"}_CONTEXT`>, CLContext]
  | [Code<"EVENT_COMMAND_QUEUE">, CLCommandQueue | null]
  | [Code<"MEM_ASSOCIATED_MEMOBJECT" | "IMAGE_BUFFER">, CLBuffer | null]
  | [Code<"KERNEL_PROGRAM">, CLProgram]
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

/** The answer to the query `Name`. */
export type Info<Name extends number> = number extends Name
  ? unknown
  : [Find<Name>] extends [never]
    ? number
    : Find<Name>;
