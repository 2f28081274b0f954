// How long the language server takes to answer, from an editor's request to the reply, on the corpus of each language.

import { readFileSync } from "node:fs";
import { dirname } from "node:path";
import { fetchCorpus, fetchCudaCorpus, fetchWgslCorpus, type CorpusProgram } from "../lib/corpus.js";
import { LanguageClient } from "../lib/lsp-client.js";
import { milliseconds, quantile, type Figures } from "./measure.js";

/** At most this many programs of each corpus, evenly spread. */
const SAMPLE_SIZE = 60;

const REQUESTS = {
  hover: {},
  definition: {},
  references: { context: { includeDeclaration: true } },
  rename: { newName: "freshly_named" },
  completion: {},
  signatureHelp: {},
  documentSymbol: {},
  codeLens: {},
};

/** A name that is a call's first argument, in a statement, so that each request has something to say about it. */
const ARGUMENT = /^[ \t]+[^\n/#*]*=[^\n/]*?\w\( ?(?=[a-z]\w*[,)])/gm;

async function measure(corpus: CorpusProgram[]): Promise<Record<string, number[]>> {
  const times: Record<string, number[]> = {};
  const step = Math.ceil(corpus.length / SAMPLE_SIZE);
  const client = new LanguageClient(dirname(corpus[0]!.path));
  await client.start();
  for (const { path, options, instantiate = [] } of corpus.filter((_, index) => index % step === 0)) {
    const text = readFileSync(path, "utf8");
    const places = [...text.matchAll(ARGUMENT)].map((match) => match.index + match[0].length);
    const offset = places[places.length >> 1] ?? text.length >> 1;
    const instances = instantiate.map((instance) => `-instantiate=${JSON.stringify(instance)}`);
    const settings = { clscope: { options: [options, ...instances].join(" ") } };
    await client.connection.sendNotification("workspace/didChangeConfiguration", { settings });
    await client.open(path, text);
    await client.diagnostics(path);
    // Each follows a keystroke, so that nothing comes from a cache.
    const time = async (name: string, work: () => Promise<unknown>): Promise<void> => {
      const typeAndAsk = async (): Promise<unknown> => {
        await client.replace(path, text.length, text.length, " ");
        return work();
      };
      (times[name] ??= []).push(await milliseconds(typeAndAsk));
      await client.diagnostics(path);
    };
    for (const [method, more] of Object.entries(REQUESTS)) {
      // A refusal to rename is an answer too.
      const unlessRefused = (error: Error): void => {
        if (!error.message.startsWith("Cannot rename")) throw error;
      };
      await time(method, () => client.ask(method, path, offset, more).catch(unlessRefused));
    }
    await time("diagnostics", () => client.diagnostics(path));
    await client.close(path);
  }
  await client.stop();
  return times;
}

export async function benchLsp(): Promise<Figures> {
  const corpora = { "OpenCL C": fetchCorpus, CUDA: fetchCudaCorpus, WGSL: fetchWgslCorpus };
  const figures: Figures = {};
  for (const [language, fetch] of Object.entries(corpora)) {
    const times = await measure(await fetch());
    for (const [request, values] of Object.entries({ ...times, all: Object.values(times).flat() })) {
      const [median, high] = [quantile(values, 0.5), quantile(values, 0.95)];
      figures[`${language}: ${request}`] = { "median ms": median, "95% ms": high, requests: values.length };
    }
  }
  return figures;
}
