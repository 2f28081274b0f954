// Finds an embed's source and launch: at the URLs of its attributes, or in its children.

import type { Launch, TunableLaunch } from "../../index.js";
import type { Engine } from "../engine.js";
import { parseLaunch, setupFromLaunch, setupFromTunable } from "../launch-file.js";
import { readSource } from "../parts/files.js";
import type { Setup } from "../setup.js";
import { fetchFile } from "./fetch.js";

/** Where an embed says that its program is. Equal values give the same setup, so they need no reload. */
export interface Sources {
  src?: string;
  text?: string;
  language?: Setup["language"];
  launch?: string;
  launchText?: string;
}

/** Drops the blank lines around `text`, and the indentation that it only has from the page's markup. */
function dedent(text: string): string {
  const lines = text
    .replace(/^\s*\n/, "")
    .trimEnd()
    .split("\n");
  const indents = lines.filter((line) => line.trim()).map((line) => line.search(/\S/));
  const shared = indents.reduce((least, indent) => Math.min(least, indent), Infinity);
  return lines.map((line) => line.slice(shared)).join("\n");
}

export function sourcesOf(element: Element & { src?: string | null; launch?: string | null }): Sources {
  const script = element.querySelector(
    'script[type="text/opencl"], script[type="text/wgsl"], script[type="text/cuda"]',
  );
  // Site generators put copy buttons and line numbers in a `pre`, beside its `code`.
  const text = (script ?? element.querySelector("pre code") ?? element.querySelector("pre"))?.textContent;
  return {
    src: element.src ?? undefined,
    text: text ? dedent(text) : undefined,
    language: script?.getAttribute("type")?.slice("text/".length) as Setup["language"],
    launch: element.launch ?? undefined,
    launchText: element.querySelector('script[type="application/json"]')?.textContent ?? undefined,
  };
}

/** The setup that `sources` describe, with `choices` in place of the launch's. URLs are relative to `base`. */
export async function loadSetup(
  sources: Sources,
  choices: Partial<Setup>,
  base: string,
  engine: Engine,
): Promise<Setup> {
  if (document.characterSet !== "UTF-8" && /[^\0-~]/.test(`${sources.text}${sources.launchText}`)) {
    const { asUtf8 } = await import("./charset.js");
    const [text, launchText] = [sources.text, sources.launchText].map((it) => it && asUtf8(it, document.characterSet));
    sources = { ...sources, text, launchText };
  }
  const launchUrl = new URL(sources.launch ?? "", base);
  const launchText = sources.launch ? String(await readSource(await fetchFile(launchUrl), engine)) : sources.launchText;
  const launch = launchText === undefined ? undefined : parseLaunch(launchText);
  const load = (given: Partial<Setup>): Promise<Setup> =>
    withFiles({ ...given, ...choices }, { sources, launch, launchUrl, base }, engine);
  if (!launch?.tune) return load(launch ? setupFromLaunch(launch) : {});
  // Only the core can work out such a launch's sizes, and it needs the source for that.
  const { source, fileName } = await load({});
  const tunable = { ...launch, file: undefined, source, fileName } as TunableLaunch;
  const given = await setupFromTunable(tunable, engine);
  return { ...(await load(given)), source: given.source ?? source };
}

/** `given` with its source, and the headers and data files that it names. */
async function withFiles(
  given: Partial<Setup>,
  { sources, launch, launchUrl, base }: { sources: Sources; launch?: Launch; launchUrl: URL; base: string },
  engine: Engine,
): Promise<Setup> {
  if (/"file"/.test(JSON.stringify([given.args, given.expect])))
    given = await (await import("./beside.js")).withData(given, launchUrl, engine);

  const text = sources.src ? undefined : (sources.text ?? launch?.source);
  if (typeof text === "string") {
    const language = sources.language ?? given.language;
    return {
      ...given,
      language,
      source: text,
      fileName: launch?.fileName ?? `kernel.${{ opencl: "cl", wgsl: "wgsl", cuda: "cu" }[language ?? "opencl"]}`,
    };
  }
  const url = sources.src ? new URL(sources.src, base) : launch?.file && new URL(launch.file, launchUrl);
  if (!url)
    throw new Error('There is no source. Give a src attribute, or a child <script type="text/opencl"> or <pre>.');
  const file = await fetchFile(url);
  const setup = { ...given, source: await readSource(file, engine), fileName: file.name };
  const mayNeedOthers =
    typeof setup.source === "string" && /include|import|::/.test(`${setup.source} ${setup.options}`);
  return mayNeedOthers ? (await import("./beside.js")).withHeaders(setup, url, engine) : setup;
}
