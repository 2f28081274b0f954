// Prompts for what a source needs and the project lacks: a header or module, a macro's value, or a template's arguments.

import { html, nothing } from "lit";
import type { Diagnostic } from "../../index.js";
import type { Session } from "../session.js";
import { addInstance, setOption } from "./options.js";

export type SupplyHeader = (name: string, how: "upload" | "create") => void;

/** No macro's call is longer. */
const MAX_CALL_LENGTH = 4096;
const COMMENT_OR_LITERAL = /\/\*[^]*?\*\/|\/\/.*|"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'/g;

/** The number of arguments in the brackets that `text` starts with, or `undefined` if it starts with none. */
function argumentCount(text: string): number | undefined {
  const code = text.replace(COMMENT_OR_LITERAL, (part) => (part.startsWith("/") ? " " : "0")).trimStart();
  if (!code.startsWith("(")) return undefined;
  if (/^\(\s*\)/.test(code)) return 0;
  let [depth, commas] = [0, 0];
  for (const character of code) {
    if (character === "(") depth++;
    if (character === ")" && --depth === 0) break;
    if (character === "," && depth === 1) commas++;
  }
  return commas + 1;
}

/** Names for the parameters of the macro `name`, if the report has a place where it is called. */
function parametersOf(session: Session, name: string): string[] | undefined {
  if (session.report?.language !== "opencl" && session.report?.language !== "cuda") return undefined;
  const uses = session.report.diagnostics.filter(({ missing }) => missing?.name === name);
  // A name that came through other macros is spelt in the definition of one of them.
  for (const place of uses.flatMap((use) => [use, ...use.macros.flatMap(({ place }) => place ?? [])])) {
    const lines = session.textOf(place.file, session.reported)?.split(/\r\n?|\n/) ?? [];
    const [line = "", ...rest] = lines.slice(place.line - 1);
    const found = new RegExp(`\\b${name.replace(/\W/g, "\\$&")}\\b`, "g");
    found.lastIndex = place.column - 1;
    if (!found.test(line)) continue;
    const count = argumentCount([line.slice(found.lastIndex), ...rest].join("\n").slice(0, MAX_CALL_LENGTH));
    if (count === undefined) continue;
    return Array.from({ length: count }, (_, index) => (index < 26 ? String.fromCharCode(97 + index) : `a${index}`));
  }
  return undefined;
}

function macroPrompt(session: Session, name: string): unknown {
  const parameters = parametersOf(session, name);
  const isType = session.report?.diagnostics.some(
    ({ missing, message }) => missing?.name === name && /\btype\b/.test(message),
  );
  const float = session.report?.language === "wgsl" ? "f32" : "float";
  const sum = parameters?.length && `(${parameters.map((parameter) => `(${parameter})`).join("+")})`;
  const usual = sum || (isType ? float : "1");
  const prefix = `-D${name}${parameters ? `(${parameters.join()})` : ""}=`;
  const submit = (event: SubmitEvent): void => {
    event.preventDefault();
    const value = (event.target as HTMLFormElement).querySelector("input")?.value.trim() || usual;
    // `OP(a,b)=max` means a call of `max`, for which the macro needs no parameters.
    const isOtherName = parameters?.length && /^[A-Za-z_]\w*$/.test(value) && !parameters.includes(value);
    setOption(session, isOtherName ? `-D${name}=` : prefix, value);
  };
  return html`<form class="row fix" @submit=${submit}>
    <label
      ><code>${prefix}</code
      ><input class="mono" size=${Math.max(8, usual.length + 2)} placeholder=${usual} aria-label="Value of ${name}"
    /></label>
    <button>Add to the build options</button>
  </form>`;
}

/** `form` is the kernel with its parameters, such as `reduce<T, N>`. */
function instancePrompt(session: Session, form: string): unknown {
  const [name, parameters] = form.split(/[<>]/);
  const submit = (event: SubmitEvent): void => {
    event.preventDefault();
    addInstance(session, `${name}<${(event.target as HTMLFormElement).querySelector("input")?.value.trim()}>`);
  };
  return html`<form class="row fix" @submit=${submit}>
    <label
      ><code>${name}&lt;</code
      ><input class="mono" size="14" required placeholder=${parameters ?? ""} aria-label="Arguments of ${name}" /><code
        >&gt;</code
      ></label
    >
    <button>Add to the build options</button>
  </form>`;
}

function headerPrompt(session: Session, name: string, supplyHeader: SupplyHeader): unknown {
  const paths = Object.keys(session.setup.includes ?? {}).filter((path) => path.endsWith(`/${name}`));
  const search = (path: string): void => setOption(session, "-I", path.slice(0, -name.length - 1));
  return html`<div class="row fix">
    ${paths.map((path) => html`<button @click=${() => search(path)}>Use ${path}</button>`)}
    <button @click=${() => supplyHeader(name, "upload")}>Choose ${name}…</button>
    <button @click=${() => supplyHeader(name, "create")}>Create it empty</button>
  </div>`;
}

export function supplyMissing(session: Session, { missing }: Diagnostic, supplyHeader?: SupplyHeader): unknown {
  if (missing?.kind === "macro") return macroPrompt(session, missing.name);
  if (missing?.kind === "instance") return instancePrompt(session, missing.name);
  return missing && supplyHeader ? headerPrompt(session, missing.name, supplyHeader) : nothing;
}
