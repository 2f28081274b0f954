// Makes one lesson, which is written in OpenCL's terms, readable in every language.
//
// The page gets all versions of each term and each embed, marked with `data-for`, and the styles show one language's. A
// hidden embed loads nothing, and keeps its reader's edits.

import { existsSync } from "node:fs";
import { join, posix } from "node:path";
import { inTermsOf } from "clscope";
import { root } from "../../scripts/lib/paths.js";
import { codeKey, EXTENSIONS, LANGUAGES, type Language } from "../pages/course/keys.js";

type Versions = Record<Language, string>;

/** Code that the text may name in OpenCL's spelling, with CUDA's and WGSL's as the lessons' kernels have them. */
const CODE: Record<string, [cuda: string, wgsl: string] | undefined> = {
  "get_global_id(0)": ["blockIdx.x * blockDim.x + threadIdx.x", "global_id.x"],
  "get_group_id(0)": ["blockIdx.x", "group_id.x"],
  "get_local_id(0)": ["threadIdx.x", "local_id.x"],
  "barrier(CLK_LOCAL_MEM_FENCE)": ["__syncthreads()", "workgroupBarrier()"],
  atomic_add: ["atomicAdd", "atomicAdd"],
  local: ["__shared__", "var&lt;workgroup&gt;"],
};

/** With its article and its plural, since screen readers break a word at a tag. */
const TERM = /\b(?:(?:a\s+)?work-item|work-group|sub-group|(?:local|global)\s+memory|local\s+size|NDRange)s?/gi;
const EMBED = /<clscope-kernel launch="([^"]*)\.json"([^>]*)><\/clscope-kernel>/g;
/** What is not prose: a part that is kept as it is, code, or a tag. */
const MARKUP = /(<div translate="no">[^]*?<\/div>|<code>.*?<\/code>|<[^>]*>)/;

const versions = (of: (language: Language) => string): Versions =>
  Object.fromEntries(LANGUAGES.map((language) => [language, of(language)])) as Versions;

const marked = (tag: string, contents: Versions): string =>
  LANGUAGES.map((language) => `<${tag} data-for="${language}">${contents[language]}</${tag}>`).join("");

function termIn(language: Language, term: string): string {
  if (language === "opencl") return term;
  // The plural is only ever a title.
  return { NDRange: "grid", NDRanges: "Grids" }[term] ?? inTermsOf(language, term.replace(/\s+/g, " "));
}

/** `html` with each of OpenCL's terms, and each name in {@link CODE}, in every language. */
function withTerms(html: string): string {
  const translate = (part: string): string => {
    const [, code = ""] = /^<code>(.*)<\/code>$/.exec(part) ?? [];
    const [cuda, wgsl] = (Object.hasOwn(CODE, code) && CODE[code]) || [];
    if (cuda && wgsl) return marked("code", { opencl: code, cuda, wgsl });
    if (part.startsWith("<")) return part;
    return part.replace(TERM, (term) =>
      marked(
        "span",
        versions((language) => termIn(language, term)),
      ),
    );
  };
  return html.split(MARKUP).map(translate).join("");
}

/** A launch `NAME.json` has the sources `NAME.cl`, `NAME.cu` and `NAME.wgsl`. One such as `NAME.cu.json` replaces it. */
function embedIn(language: Language, name: string, attributes: string): string {
  const src = `${name}.${EXTENSIONS[language]}`;
  const launch = existsSync(join(root, "www/lessons", `${src}.json`)) ? `${src}.json` : `${name}.json`;
  const key = name.startsWith("exercises/") ? ` storage-key="${codeKey(posix.basename(src))}"` : "";
  // A shader states its own size.
  const own = language === "wgsl" ? attributes.replace(/ local="[^"]*"/, "") : attributes;
  return `<clscope-kernel src="${src}" launch="${launch}"${key}${own}></clscope-kernel>`;
}

/** A lesson's HTML, with its text and its embeds in every language. */
export function inEachLanguage(html: string): string {
  return withTerms(html).replace(EMBED, (_, name: string, attributes: string) => {
    const status = name.startsWith("exercises/")
      ? `<p class="standing" data-exercise="${posix.basename(name)}"></p>`
      : "";
    return (
      status +
      marked(
        "div",
        versions((language) => embedIn(language, name, attributes)),
      )
    );
  });
}
