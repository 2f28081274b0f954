// The language server: its connection, and how changes of files and settings reach the rest.
//
// A request that fails, even by a trap in wasm, gets an error. The package starts a new instance for the next one.

import type { BuildSettings } from "clscope/config";
import { TextDocument } from "vscode-languageserver-textdocument";
import * as lsp from "vscode-languageserver/node";
import { Diagnostics } from "./diagnostics.js";
import { Files, pathOf } from "./files.js";
import { lenses } from "./lenses.js";
import { Programs } from "./programs.js";
import { Reports } from "./reports.js";
import { CAPABILITIES, answerRequests } from "./requests.js";

const WATCHED = "**/{clscope.json,*.cl,*.clh,*.cu,*.cuh,*.hip,*.h,*.hpp,*.inc,*.inl,*.wgsl,*.wesl}";

const folderOf = (uri: string): string => pathOf(uri).replace(/\/?$/, "/");

/** `flags`, with what an editor's settings add. Those may be anything. */
function withSettings(flags: BuildSettings, given: unknown): BuildSettings {
  const { device, options } = (given ?? {}) as Record<string, unknown>;
  const text = (value: unknown): string | undefined => (typeof value === "string" && value ? value : undefined);
  return { device: text(device) ?? flags.device, options: text([flags.options, text(options)].join(" ").trim()) };
}

/** Serves until the editor says to exit or goes away, which ends the process. */
export function serve(flags: BuildSettings): Promise<never> {
  const connection = lsp.createConnection(process.stdin, process.stdout);
  const documents = new lsp.TextDocuments(TextDocument);
  const files = new Files();
  const programs = new Programs(files);
  const reports = new Reports(programs);
  const diagnostics = new Diagnostics(connection, files, reports);
  let client: lsp.ClientCapabilities["workspace"];

  function refreshLenses(): void {
    if (client?.codeLens?.refreshSupport) connection.sendRequest(lsp.CodeLensRefreshRequest.type).catch(() => {});
  }

  function anythingChanged(): void {
    programs.forget();
    reports.forget();
    diagnostics.schedule();
    refreshLenses();
  }

  connection.onInitialize(({ capabilities, workspaceFolders, rootUri, initializationOptions }) => {
    client = capabilities.workspace;
    programs.settings = withSettings(flags, initializationOptions);
    programs.includers.folders = (workspaceFolders?.map(({ uri }) => uri) ?? (rootUri ? [rootUri] : [])).map(folderOf);
    return {
      serverInfo: { name: "clscope" },
      capabilities: {
        ...CAPABILITIES,
        positionEncoding: lsp.PositionEncodingKind.UTF16,
        textDocumentSync: { openClose: true, change: lsp.TextDocumentSyncKind.Incremental, save: true },
        codeActionProvider: { codeActionKinds: [lsp.CodeActionKind.QuickFix] },
        codeLensProvider: {},
        workspace: { workspaceFolders: { supported: true, changeNotifications: true } },
      },
    };
  });

  connection.onInitialized(() => {
    if (client?.didChangeWatchedFiles?.dynamicRegistration) {
      connection.client
        .register(lsp.DidChangeWatchedFilesNotification.type, { watchers: [{ globPattern: WATCHED }] })
        .catch(() => {});
    }
    if (!client?.workspaceFolders) return;
    connection.workspace.onDidChangeWorkspaceFolders(({ added, removed }) => {
      const kept = programs.includers.folders.filter((folder) => !removed.some(({ uri }) => folderOf(uri) === folder));
      programs.includers.folders = [...kept, ...added.map(({ uri }) => folderOf(uri))];
      anythingChanged();
    });
  });

  connection.onDidChangeConfiguration(({ settings }) => {
    const own = (settings as { clscope?: unknown } | null)?.clscope;
    if (own) programs.settings = withSettings(flags, own);
    anythingChanged();
  });
  connection.onDidChangeWatchedFiles(anythingChanged);
  documents.onDidSave(anythingChanged);
  documents.onDidOpen(() => programs.forget());
  documents.onDidChangeContent(({ document }) => {
    const path = pathOf(document.uri);
    files.open.set(path, document);
    // An editor asks again for the lenses of the file that changed, but not for those of others.
    if (reports.forget(path).some((main) => main !== path)) refreshLenses();
    diagnostics.schedule();
  });
  documents.onDidClose(({ document }) => {
    files.open.delete(pathOf(document.uri));
    programs.forget();
    reports.forget(pathOf(document.uri));
    diagnostics.schedule();
  });

  connection.onCodeAction(({ textDocument, range }) => diagnostics.actions(pathOf(textDocument.uri), range));
  connection.onCodeLens(({ textDocument }) => lenses(reports, pathOf(textDocument.uri)));
  answerRequests(connection, programs);

  documents.listen(connection);
  connection.listen();
  return new Promise(() => {});
}
