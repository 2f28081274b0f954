// Finds an embed's source and launch: at the URLs of its attributes, or in its children.

import type { Engine } from "../engine.js";
import { parseLaunch, setupFromLaunch } from "../launch-file.js";
import { readSource } from "../parts/files.js";
import { inspectOptions, type Setup } from "../setup.js";

const MAX_FETCHED_HEADERS = 64;

/** Where an embed says that its program is. Two equal ones give the same setup. */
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

export function sourcesOf(element: Element, src?: string, launch?: string): Sources {
  const script = element.querySelector('script[type="text/opencl"], script[type="text/wgsl"]');
  // Site generators put copy buttons and line numbers in a `pre`, beside its `code`.
  const text = (script ?? element.querySelector("pre code") ?? element.querySelector("pre"))?.textContent;
  return {
    src,
    text: text ? dedent(text) : undefined,
    language: script?.getAttribute("type")?.slice("text/".length) as Setup["language"],
    launch,
    launchText: element.querySelector('script[type="application/json"]')?.textContent ?? undefined,
  };
}

async function fetchFile(url: URL): Promise<File> {
  const response = await fetch(url).catch(() => {
    throw new Error(`${url.href} could not be fetched. Another origin must allow it, by CORS and by connect-src.`);
  });
  if (!response.ok) throw new Error(`${url.href} could not be fetched: the server answered ${response.status}.`);
  const name = url.pathname.split("/").pop()?.replaceAll("%20", " ");
  return new File([await response.blob()], name || "kernel.cl");
}

/** Fetches the headers that the source asks for from its own folder, as a compiler would read them. */
async function withHeaders(setup: Setup, url: URL, engine: Engine): Promise<Setup> {
  if (typeof setup.source !== "string" || !/#\s*include/.test(setup.source)) return setup;
  const includes = { ...setup.includes };
  for (let fetched = 0; fetched < MAX_FETCHED_HEADERS; fetched++) {
    const { diagnostics } = await engine.inspect(setup.source, inspectOptions({ ...setup, includes }));
    const asker = diagnostics.find(({ missing }) => missing?.kind === "header");
    if (!asker?.missing) break;
    const path = asker.file.replace(/[^/]*$/, "") + asker.missing.name;
    const header = new URL(path, url);
    if (header.origin !== url.origin || Object.hasOwn(includes, path)) break;
    // A header that is not there stays a diagnostic at its #include.
    const text = await fetchFile(header)
      .then((file) => readSource(file, engine))
      .catch(() => undefined);
    if (typeof text !== "string") break;
    includes[path] = text;
  }
  return { ...setup, includes };
}

/** The setup that `sources` describe, with `choices` in place of the launch's. URLs are relative to `base`. */
export async function loadSetup(
  sources: Sources,
  choices: Partial<Setup>,
  base: string,
  engine: Engine,
): Promise<Setup> {
  const launchUrl = new URL(sources.launch ?? "", base);
  const launchText = sources.launch ? String(await readSource(await fetchFile(launchUrl), engine)) : sources.launchText;
  const launch = launchText === undefined ? undefined : parseLaunch(launchText);
  const given = { ...(launch && setupFromLaunch(launch)), ...choices };

  const text = sources.src ? undefined : (sources.text ?? launch?.source);
  if (typeof text === "string") {
    const language = sources.language ?? given.language;
    return {
      ...given,
      language,
      source: text,
      fileName: launch?.fileName ?? (language === "wgsl" ? "kernel.wgsl" : "kernel.cl"),
    };
  }
  const url = sources.src ? new URL(sources.src, base) : launch?.file && new URL(launch.file, launchUrl);
  if (!url)
    throw new Error('There is no source. Give a src attribute, or a child <script type="text/opencl"> or <pre>.');
  const file = await fetchFile(url);
  return withHeaders({ ...given, source: await readSource(file, engine), fileName: file.name }, url, engine);
}
