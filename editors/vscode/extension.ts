// Connects VS Code to clscope's language server, which runs on the editor's own Node.

import { resolve } from "node:path";
import { workspace, type ExtensionContext } from "vscode";
import { LanguageClient, TransportKind } from "vscode-languageclient/node";

/** The server leaves alone a header that has nothing to do with kernels. */
const DOCUMENTS = [
  ...["opencl", "cuda-cpp", "hip", "wgsl", "wesl"].flatMap((language) => [
    { scheme: "file", language },
    { scheme: "untitled", language },
  ]),
  { scheme: "file", pattern: "**/{clscope.json,*.h,*.hpp}" },
];

let client: LanguageClient | undefined;

export async function activate(context: ExtensionContext): Promise<void> {
  const path = workspace.getConfiguration("clscope").get<string>("path") || context.asAbsolutePath("dist/clscope");
  const module = resolve(workspace.workspaceFolders?.[0]?.uri.fsPath ?? "", path, "pkg/dist/cli.js");
  client = new LanguageClient(
    "clscope",
    { module, args: ["lsp"], transport: TransportKind.stdio },
    {
      documentSelector: DOCUMENTS,
      initializationOptions: () => workspace.getConfiguration("clscope"),
      synchronize: { configurationSection: "clscope" },
    },
  );
  await client.start();
}

export const deactivate = (): Promise<void> | undefined => client?.stop();
