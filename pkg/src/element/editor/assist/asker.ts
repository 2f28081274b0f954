// Puts the editor's questions to a session's engine. The module that answers is downloaded at the first of them.

import type { EditorState, Text } from "@codemirror/state";
import type { AnswerTo, Ask, Position, MainFile, Question } from "../../../index.js";
import type { Session } from "../../session.js";
import { inspectOptions } from "../../setup.js";
import { languageOf } from "../../syntax.js";
import { offsetOf } from "../marks.js";

/** The element that holds the editor. Without a `file`, it only ever shows the source. */
export interface Host {
  readonly session: Session;
  readonly file?: string;
}

const MAIN_FILES = { opencl: /\.o?cl$/i, cuda: /\.(cu|hip)$/i, wgsl: /\.w[ge]sl$/i };

export const shownFile = (host: Host): string => host.file ?? host.session.setup.fileName;

export function rangeOf(text: Text, { line, column, endLine, endColumn }: Position): { from: number; to: number } {
  return { from: offsetOf(text, line, column), to: offsetOf(text, endLine, endColumn) };
}

/** Asks about `offset` in the shown file. A file that the source does not read is a program of its own. */
export async function ask<Asked extends Ask>(
  host: Host,
  { doc }: EditorState,
  offset: number,
  question: Pick<Question, "newName"> & { ask: Asked },
): Promise<AnswerTo<Asked>> {
  const { session } = host;
  const { setup, engine } = session;
  const [file, { number: line, from }] = [shownFile(host), doc.lineAt(offset)];
  const { device, options } = inspectOptions(setup);
  const files = { ...setup.includes, [setup.fileName]: setup.source };
  const settings = (fileName: string): MainFile => ({
    fileName,
    device,
    options,
    language: fileName === setup.fileName ? setup.language : undefined,
  });
  const within = <About extends Ask>(main: string, about: Question & { ask: About }, others: string[] = []) =>
    engine.assist<About>(files[main] ?? "", about, {
      ...settings(main),
      includes: files,
      others: others.map(settings),
    });

  const isSearch = question.ask === "references" || question.ask === "rename";
  const needsOverview = isSearch || file !== setup.fileName;
  const isText = typeof setup.source === "string";
  const read = needsOverview && isText ? (await within(setup.fileName, { ask: "overview" })).files : [setup.fileName];
  const main = read.includes(file) ? setup.fileName : file;
  const language = languageOf(main === setup.fileName ? session : { setup: { source: "", fileName: main } });
  // A shader takes only some of a module's declarations, so each module is searched too.
  const isProgram = (path: string): boolean =>
    MAIN_FILES[language].test(path) && (language === "wgsl" || path === setup.fileName || !read.includes(path));
  const others = isSearch ? Object.keys(files).filter((path) => path !== main && isProgram(path)) : [];
  return within<Asked>(main, { ...question, file, line, column: offset - from + 1 }, others);
}

/** For help that the user has not asked for by a key. It stays away after a failure, and from a text that is only read. */
export async function askQuietly<Asked extends Ask>(
  host: Host,
  state: EditorState,
  offset: number,
  asked: Asked,
): Promise<AnswerTo<Asked> | null> {
  return state.readOnly ? null : ask<Asked>(host, state, offset, { ask: asked }).catch(() => null);
}
