// Writes the open program as the HTML of an embed.

import { choicesOf, elementsOf, programOf, type Project, type Session, type Setup } from "clscope/element";
import { uint8ArrayToBase64 } from "uint8array-extras";
import { textOf } from "./files.js";
import { escapeHtml } from "./html.js";
import { launchNumber } from "./launch-number.js";

/** A `<clscope-kernel>` as data. The iframe form carries it in its fragment. */
export interface Embed {
  attributes: Partial<Record<(typeof EMBED_ATTRIBUTES)[number], string>>;
  source: string;
  /** JSON. */
  launch: string;
}

export const EMBED_ATTRIBUTES = [
  "device",
  "sub-group-size",
  "registers",
  "ptxas-log",
  "elements",
  "argv",
  "stdin",
  "views",
  "editable",
  "work-item",
  "breakpoints",
  "watch",
  "grid",
  "memory",
] as const;

/** A browser takes seconds to show a longer line in a box. */
const MAX_LAUNCH_CHARACTERS = 1_000_000;

const TIMED_VIEWS = ["speed", "time", "tune", "devices"];

/** As launch files have them: arrays are plain, bytes are base64, and what JSON has no number for is a string. */
function jsonValue(_: string, value: unknown): unknown {
  if (value instanceof ArrayBuffer) return { base64: uint8ArrayToBase64(new Uint8Array(value)) };
  return ArrayBuffer.isView(value) ? [...(value as Float64Array)] : launchNumber(value);
}

/** A launch, or a part of one, as JSON. */
export const launchJson = (launch: unknown, indent?: number): string => JSON.stringify(launch, jsonValue, indent);

/** A launch as an embed's JSON. Throws as soon as it is known to be too long, since a photo has millions of numbers. */
export function embedJson(launch: unknown): string {
  let numbers = 0;
  const text = JSON.stringify(launch, (key, value: unknown) => {
    if (ArrayBuffer.isView(value)) numbers += (value as Float64Array).length;
    else if (value instanceof ArrayBuffer) numbers += value.byteLength;
    return numbers > MAX_LAUNCH_CHARACTERS ? undefined : jsonValue(key, value);
  });
  if (Math.max(numbers, text.length) <= MAX_LAUNCH_CHARACTERS) return text;
  throw new Error(
    "The data and headers are too large to write into a page. Put them on your site as files, " +
      "beside the source and a launch that the embed's src and launch name.",
  );
}

const deviceText = (device: Setup["device"]): string | undefined =>
  typeof device === "object" ? JSON.stringify(device) : device;

function debugAttributes(project: Project): Embed["attributes"] {
  const { watches, debugView: { workItem, grid, memory } = {} } = choicesOf(project);
  const breakpoints = Object.entries(project.breakpoints ?? {}).flatMap(([path, list]) => {
    const lines = textOf(project, path)
      .trimEnd()
      .split(/\r\n?|\n/);
    // An embed drops the blank lines around its source.
    const dropped = path === project.main ? lines.findIndex((line) => line.trim()) : 0;
    return list
      .filter(({ line }) => line > dropped && line <= lines.length)
      .map((breakpoint) => ({
        ...breakpoint,
        line: breakpoint.line - dropped,
        file: path === project.main ? undefined : path,
      }));
  });
  const json = breakpoints.length ? JSON.stringify(breakpoints) : undefined;
  return { "work-item": workItem?.join(), breakpoints: json, watch: watches?.join("; "), grid, memory };
}

/** The embed has the whole launch, so that it shows and runs what its author saw. */
export async function embedOf(session: Session, views: readonly string[], editable: boolean): Promise<Embed> {
  await session.settled();
  const { compiled, stale, setup } = session;
  if (typeof setup.source !== "string")
    throw new Error("To embed a code object, put it on your site and name it in src.");
  const shown = {
    views: views.join(" "),
    editable: editable ? "" : undefined,
    ...(views.includes("debug") && debugAttributes(session.project)),
  };
  if (session.hasMain && !stale && views.includes("program")) {
    const { argv, stdin, expect } = programOf(session.project);
    const { fileName, options, includes } = setup;
    const attributes = { device: deviceText(setup.device), argv, stdin, ...shown };
    return {
      attributes,
      source: setup.source,
      launch: embedJson({ fileName, language: "cuda", options, includes, expect }),
    };
  }
  if (!compiled || stale) throw new Error("An embed needs a kernel that compiles.");
  const { device, subGroupSize, registers, ptxasLog, expect } = compiled;
  const elements = views.some((view) => TIMED_VIEWS.includes(view)) && elementsOf(session.project);
  const attributes = {
    device: deviceText(device),
    "sub-group-size": subGroupSize?.toString(),
    registers: registers && [registers.vector, registers.scalar].filter(Boolean).join(),
    "ptxas-log": ptxasLog,
    elements: elements ? String(elements) : undefined,
    ...shown,
  };
  const launch = { ...(await session.launch()), source: undefined, guessed: undefined, needs: undefined, expect };
  return { attributes, source: setup.source, launch: embedJson(launch) };
}

/** An attribute with its leading space. An empty value is a Boolean attribute. */
function attributeHtml([name, value]: [string, string | undefined]): string {
  if (value === undefined) return "";
  return value ? ` ${name}="${escapeHtml(value).replace(/\r\n?|\n/g, "&#10;")}"` : ` ${name}`;
}

export const ABOUT_SCRIPT_FORM =
  "Paste it into any page that allows scripts. Its script comes from this site, so a page on another site needs " +
  "this one to allow CORS, by sending Access-Control-Allow-Origin.";

/**
 * The embed as a script and an element. The HTML has no blank line, which would end it if it is pasted into Markdown, and
 * only ASCII, which reads the same in any charset.
 */
export function scriptForm({ attributes, source, launch }: Embed): string {
  const text = escapeHtml(source.trimEnd())
    .replace(/\r\n?/g, "\n")
    .replace(/\n(?=\s*\n)/g, "&#10;");
  const markup = [
    `<script type="module" src="${escapeHtml(new URL("clscope/element.js", document.baseURI).href)}"></script>`,
    `<clscope-kernel${Object.entries(attributes).map(attributeHtml).join("")}>`,
    `<pre>${text}</pre>`,
  ].join("\n");
  const json = launch.replace(/[<\x80-\uffff]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);
  return [
    // HTML reads the numbers from 128 to 159 as Windows-1252.
    markup.replace(/[\xa0-\u{10ffff}]/gu, (character) => `&#${character.codePointAt(0)};`),
    `<script type="application/json">${json}</script>`,
    "</clscope-kernel>",
  ].join("\n");
}

export function iframeForm(page: URL, title: string): string {
  return `<iframe src="${escapeHtml(page.href)}" title="${escapeHtml(title)}" width="100%" height="720" loading="lazy"></iframe>`;
}
