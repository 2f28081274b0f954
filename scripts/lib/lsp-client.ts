// Starts `clscope lsp` and talks to it as an editor does, through the protocol's own library.

import { spawn, type ChildProcessWithoutNullStreams } from "node:child_process";
import { EventEmitter, once } from "node:events";
import { readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import * as lsp from "vscode-languageserver-protocol/node";
import { TextDocument } from "vscode-languageserver-textdocument";
import { packageFolder } from "./paths.js";

export class LanguageClient {
  readonly process: ChildProcessWithoutNullStreams;
  readonly connection: lsp.ProtocolConnection;
  /** The open buffers, and the latest diagnostics, by URI. */
  readonly #documents = new Map<string, TextDocument>();
  readonly #published = new Map<string, lsp.PublishDiagnosticsParams>();
  readonly #events = new EventEmitter();
  #version = 0;

  /** Files are named relative to `folder`, the workspace. */
  constructor(
    readonly folder: string,
    flags: string[] = [],
    nodeFlags: string[] = [],
  ) {
    this.process = spawn(process.execPath, [...nodeFlags, join(packageFolder, "cli.js"), "lsp", ...flags]);
    this.process.stderr.resume();
    this.connection = lsp.createProtocolConnection(this.process.stdout, this.process.stdin);
    this.connection.onNotification(lsp.PublishDiagnosticsNotification.type, (params) => {
      this.#published.set(params.uri, params);
      this.#events.emit("published");
    });
    this.connection.onClose(() => this.connection.dispose());
    this.connection.listen();
  }

  async start(initializationOptions?: unknown): Promise<lsp.InitializeResult> {
    const params = { processId: process.pid, rootUri: this.uri("."), capabilities: {}, initializationOptions };
    const result = await this.connection.sendRequest(lsp.InitializeRequest.type, params);
    await this.connection.sendNotification(lsp.InitializedNotification.type, {});
    return result;
  }

  /** Gives the server's exit status. */
  async stop(): Promise<unknown> {
    const exit = once(this.process, "exit");
    await this.connection.sendRequest(lsp.ShutdownRequest.type);
    await this.connection.sendNotification(lsp.ExitNotification.type);
    return (await exit)[0];
  }

  uri(file: string): string {
    return file.startsWith("untitled:") ? file : pathToFileURL(resolve(this.folder, file)).href;
  }

  /** Its buffer, or else what the disk has. */
  document(uri: string): TextDocument {
    return this.#documents.get(uri) ?? TextDocument.create(uri, "", 0, readFileSync(new URL(uri), "utf8"));
  }

  async open(file: string, text = this.document(this.uri(file)).getText(), languageId = ""): Promise<void> {
    const [uri, version] = [this.uri(file), ++this.#version];
    this.#documents.set(uri, TextDocument.create(uri, languageId, version, text));
    const textDocument = { uri, languageId, version, text };
    await this.connection.sendNotification(lsp.DidOpenTextDocumentNotification.type, { textDocument });
  }

  async close(file: string): Promise<void> {
    const textDocument = { uri: this.uri(file) };
    this.#documents.delete(textDocument.uri);
    await this.connection.sendNotification(lsp.DidCloseTextDocumentNotification.type, { textDocument });
  }

  /** Replaces the text between two offsets. */
  async replace(file: string, start: number, end: number, text: string): Promise<void> {
    const [document, version] = [this.document(this.uri(file)), ++this.#version];
    const contentChanges = [{ range: { start: document.positionAt(start), end: document.positionAt(end) }, text }];
    TextDocument.update(document, contentChanges, version);
    const params = { textDocument: { uri: document.uri, version }, contentChanges };
    await this.connection.sendNotification(lsp.DidChangeTextDocumentNotification.type, params);
  }

  /** Sends `textDocument/METHOD` about an offset in a file. */
  ask<Answer>(method: string, file: string, offset = 0, more: object = {}): Promise<Answer> {
    const document = this.document(this.uri(file));
    const params = { textDocument: { uri: document.uri }, position: document.positionAt(offset), ...more };
    return this.connection.sendRequest<Answer>(`textDocument/${method}`, params);
  }

  /** Waits until those of the file's present text have come, and `are` as wanted. */
  async diagnostics(file: string, are: (found: lsp.Diagnostic[]) => boolean = () => true): Promise<lsp.Diagnostic[]> {
    const uri = this.uri(file);
    for (;;) {
      const latest = this.#published.get(uri);
      const isCurrent = latest && latest.version === this.#documents.get(uri)?.version;
      if (isCurrent && are(latest.diagnostics)) return latest.diagnostics;
      await once(this.#events, "published");
    }
  }
}
