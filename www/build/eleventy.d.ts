// Eleventy ships no declarations. These cover the calls that the site makes.

declare module "@11ty/eleventy" {
  export interface Config {
    setLayoutsDirectory(folder: string): void;
    setLibrary(extension: string, library: object): void;
    addPassthroughCopy(targets: Record<string, string>): void;
    addGlobalData(name: string, value: unknown): void;
    addFilter(name: string, filter: (value: string) => string): void;
    addTemplate(file: string, content: string, data: object): void;
    addPreprocessor(
      name: string,
      extensions: string,
      preprocess: (data: { page: { inputPath: string } }, content: string) => string,
    ): void;
  }

  export default class Eleventy {
    constructor(
      input: string,
      output: string,
      options: { config(config: Config): unknown; inputDir: string; quietMode: boolean },
    );
    write(): Promise<unknown>;
  }
}
