// The lessons as a reader sees them in one language: each section's text, and its embed.

import { readdirSync, readFileSync } from "node:fs";
import { parseLaunch, Session, setupFromLaunch, setupFromTunable } from "clscope/element";
import MarkdownIt from "markdown-it";
import { tsImport } from "tsx/esm/api";

const { inEachLanguage } = await tsImport("../../../www/build/lessons.ts", {
  parentURL: import.meta.url,
  tsconfig: false,
});

export const EXTENSIONS = { opencl: "cl", cuda: "cu", wgsl: "wgsl" };
export const folder = new URL("../../../www/lessons/", import.meta.url);
export const read = (path) => readFileSync(new URL(path, folder), "utf8");
export const lessons = readdirSync(folder).filter((name) => name.endsWith(".md"));

const ENTITIES = { "&lt;": "<", "&gt;": ">", "&quot;": '"', "&amp;": "&" };
const unescaped = (text) => text.replace(/&\w+;/g, (entity) => ENTITIES[entity]);

/**
 * The sections of a lesson's Markdown, which its headings part. Each has its `embeds`, as their attributes, and its
 * `pieces` of text in order. A piece has the `claim` of the `<data>` that it is in, and says if it is code or a heading.
 */
export function sectionsOf(markdown, language) {
  const html = inEachLanguage(new MarkdownIt({ html: true }).render(markdown));
  const [sections, open] = [[], []];
  for (const [token, closes, tag, rest] of html.matchAll(/<(\/?)([\w-]+)((?:"[^"]*"|[^>"])*)>|[^<]+/g)) {
    if (closes) open.pop();
    else if (tag) {
      const attributes = [...rest.matchAll(/([\w-]+)(?:="([^"]*)")?/g)].map(([, name, value = ""]) => [name, value]);
      open.push({ ...Object.fromEntries(attributes), tag });
    }
    if (closes || open.some((element) => element["data-for"]?.split(" ").includes(language) === false)) continue;
    if (/^h\d$/.test(tag)) sections.push({ embeds: [], pieces: [] });
    if (tag === "clscope-kernel") sections.at(-1).embeds.push(open.at(-1));
    if (tag) continue;
    const within = (pattern) => open.find(({ tag }) => pattern.test(tag));
    const piece = {
      text: unescaped(token),
      claim: within(/^data$/),
      isCode: !!within(/^code$/),
      isHeading: !!within(/^h\d$/),
    };
    const last = sections.at(-1).pieces.at(-1);
    if (piece.claim && last?.claim === piece.claim) last.text += piece.text;
    else sections.at(-1).pieces.push(piece);
  }
  return sections;
}

/** The session that an embed with these attributes has once it has loaded. It runs on the simulator. */
export async function sessionOf({ src, launch: path, device, local }) {
  const session = new Session();
  const [launch, source, fileName] = [parseLaunch(read(path)), read(src), src.split("/").at(-1)];
  const given = launch.tune
    ? await setupFromTunable({ ...launch, file: undefined, source, fileName }, session.engine)
    : setupFromLaunch(launch);
  const { file } = given.expect?.reference ?? {};
  const expect = file && { ...given.expect, reference: { source: read(`exercises/${file}`), fileName: file } };
  session.open({ source, ...given, fileName, device, expect, ...(local && { local: local.split(",").map(Number) }) });
  session.execution.simulate = true;
  await session.settled();
  return session;
}
