// Runs the extension against stand-ins for VS Code and its client library, which load only inside the editor.
"use strict";

const assert = require("node:assert/strict");
const { spawnSync } = require("node:child_process");
const { test } = require("node:test");
const { runInNewContext } = require("node:vm");
const { readFileSync } = require("node:fs");
const manifest = require("./package.json");

/** Gives the extension, and the editor that it sees. Its client starts the real server, and shuts it down at once. */
function load() {
  const editor = {
    path: manifest.contributes.configuration.properties["clrepl.path"].default,
    /** @type {string[]} */
    events: [],
    /** @type {Function[]} */
    listeners: [],
  };
  class LanguageClient {
    /**
     * @param {string} _name
     * @param {{command: string, args: string[]}} server
     */
    constructor(_name, server) {
      this.server = server;
      this.running = false;
    }
    async start() {
      const input = [{ id: 1, method: "initialize", params: {} }, { id: 2, method: "shutdown" }, { method: "exit" }]
        .map((message) => JSON.stringify({ jsonrpc: "2.0", ...message }))
        .map((content) => `Content-Length: ${content.length}\r\n\r\n${content}`)
        .join("");
      const { status, stdout } = spawnSync(this.server.command, this.server.args, { input, encoding: "utf8" });
      assert.equal(status, 0);
      assert.match(stdout, /"hoverProvider":true/);
      this.running = true;
      editor.events.push(`started ${this.server.command} ${this.server.args}`);
    }
    isRunning() {
      return this.running;
    }
    async stop() {
      this.running = false;
      editor.events.push("stopped");
    }
  }
  /** @type {Record<string, object>} */
  const modules = {
    "vscode-languageclient/node": { LanguageClient },
    vscode: {
      window: { showErrorMessage: (/** @type {string} */ text) => editor.events.push(text) },
      workspace: {
        getConfiguration: () => ({ get: () => editor.path }),
        onDidChangeConfiguration: (/** @type {Function} */ listener) => editor.listeners.push(listener),
      },
    },
  };
  /** @type {{exports: Record<string, Function>}} */
  const module = { exports: {} };
  runInNewContext(readFileSync(manifest.main, "utf8"), { module, require: (/** @type {string} */ name) => modules[name] });
  return { editor, extension: module.exports };
}

test("it starts the clrepl on PATH, and stops it", async () => {
  const { editor, extension } = load();
  await extension.activate({ subscriptions: [] });
  await extension.deactivate();
  assert.deepEqual(editor.events, ["started clrepl --lsp", "stopped"]);
});

test("a wrong path gets a message, and mending it starts the server", async () => {
  const { editor, extension } = load();
  editor.path = "./no such program";
  await extension.activate({ subscriptions: [] });
  editor.path = "clrepl";
  await editor.listeners[0]({ affectsConfiguration: (/** @type {string} */ name) => name === "clrepl.path" });
  assert.deepEqual(editor.events, [
    'Could not start "./no such program --lsp". Set clrepl.path to the clrepl program.',
    "started clrepl --lsp",
  ]);
});
