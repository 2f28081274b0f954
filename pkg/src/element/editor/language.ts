// Highlighting, indentation and completion for OpenCL C, CUDA and WGSL.

import { completeAnyWord, type Completion, type CompletionSource } from "@codemirror/autocomplete";
import { HighlightStyle, StreamLanguage, syntaxHighlighting } from "@codemirror/language";
import type { Extension } from "@codemirror/state";
import { Tag } from "@lezer/highlight";
import { renewable } from "../../renewable.js";
import type { Engine } from "../engine.js";
import { KEYWORDS, TOKEN_KINDS, tokenAt, TYPES, type Language } from "../syntax.js";

const MAX_SHOWN_SIGNATURES = 6;

/** The functions of WGSL that a compute shader can call. OpenCL C's come from the compiler's own table. */
const WGSL_FUNCTIONS = `abs acos acosh all any arrayLength asin asinh atan atan2 atanh atomicAdd atomicAnd
  atomicCompareExchangeWeak atomicExchange atomicLoad atomicMax atomicMin atomicOr atomicStore atomicSub atomicXor bitcast
  ceil clamp cos cosh countLeadingZeros countOneBits countTrailingZeros cross degrees determinant distance dot exp exp2
  extractBits faceForward firstLeadingBit firstTrailingBit floor fma fract frexp insertBits inverseSqrt ldexp length log
  log2 max min mix modf normalize pack2x16float pack4x8snorm pack4x8unorm pow radians reflect refract reverseBits round
  saturate select sign sin sinh smoothstep sqrt step storageBarrier subgroupAdd subgroupAll subgroupAny subgroupBallot
  subgroupBroadcast subgroupBroadcastFirst subgroupElect subgroupExclusiveAdd subgroupInclusiveAdd subgroupMax
  subgroupMin subgroupShuffle subgroupShuffleDown subgroupShuffleUp subgroupShuffleXor tan tanh transpose trunc
  unpack2x16float unpack4x8snorm unpack4x8unorm workgroupBarrier workgroupUniformLoad`.split(/\s+/);

const OPENCL_CONSTANTS = ["CLK_LOCAL_MEM_FENCE", "CLK_GLOBAL_MEM_FENCE", "FLT_MAX", "FLT_EPSILON", "INT_MAX", "M_PI_F"];

// CodeMirror reserves some of our kinds' names, hence the prefix.
const TAGS = Object.fromEntries(TOKEN_KINDS.map((kind) => [`is-${kind}`, Tag.define()]));
const highlighting = HighlightStyle.define(
  Object.entries(TAGS).map(([name, tag]) => ({ tag, class: name.slice("is-".length) })),
);

const CUDA_NAMES = `threadIdx blockIdx blockDim gridDim warpSize __syncthreads __syncwarp __shfl_sync __shfl_up_sync
  __shfl_down_sync __shfl_xor_sync __ballot_sync __launch_bounds__ atomicAdd atomicCAS atomicMax atomicMin`.split(
  /\s+/,
);

async function vocabulary(language: Language, engine: Engine): Promise<Completion[]> {
  const named = (labels: Iterable<string>, type: string): Completion[] => [...labels].map((label) => ({ label, type }));
  const words = [...named(KEYWORDS[language], "keyword"), ...named(TYPES[language], "type")];
  if (language === "cuda") return named([...KEYWORDS.cuda, ...CUDA_NAMES], "keyword");
  if (language === "wgsl") return [...words, ...named(WGSL_FUNCTIONS, "function")];
  const functions = (await engine.builtins()).map(({ name, signatures }): Completion => {
    const more = signatures.length > MAX_SHOWN_SIGNATURES ? ["…"] : [];
    return { label: name, type: "function", info: [...signatures.slice(0, MAX_SHOWN_SIGNATURES), ...more].join("\n") };
  });
  return [...words, ...named(OPENCL_CONSTANTS, "constant"), ...functions];
}

/** Offers the language's words, and the other names in the document. */
function completions(language: Language, engine: Engine): CompletionSource {
  const known = renewable(() => vocabulary(language, engine));
  return async (context) => {
    const word = context.matchBefore(/\b[A-Za-z_]\w*/);
    const inComment = context.tokenBefore(["is-comment"]) !== null;
    if (!context.explicit && (inComment || (word?.text.length ?? 0) < 2)) return null;
    const options = await known();
    const labels = new Set(options.map(({ label }) => label));
    const documentWords = (await completeAnyWord(context))?.options.filter(
      ({ label }) => !labels.has(label) && /^\D/.test(label),
    );
    return { from: word?.from ?? context.pos, options: [...options, ...(documentWords ?? [])], validFor: /^\w*$/ };
  };
}

export function languageSupport(language: Language, engine: Engine): Extension {
  const parser = StreamLanguage.define({
    name: language,
    startState: () => ({ inComment: false, depth: 0 }),
    token(stream, state) {
      const { text, kind } = tokenAt(stream.string, stream.pos, language, state);
      stream.pos += text.length;
      if (!kind && text === "{") state.depth++;
      if (!kind && text === "}" && state.depth > 0) state.depth--;
      return kind ? `is-${kind}` : null;
    },
    indent: ({ depth }, after, { unit }) => Math.max(0, depth - Number(after.startsWith("}"))) * unit,
    tokenTable: TAGS,
    languageData: {
      commentTokens: { line: "//", block: { open: "/*", close: "*/" } },
      indentOnInput: /^\s*\}$/,
      autocomplete: completions(language, engine),
    },
  });
  return [parser, syntaxHighlighting(highlighting)];
}
