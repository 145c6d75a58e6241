// Starts `clrepl --lsp` for .clv files. The server does all the rest.
"use strict";

const vscode = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

/** @type {LanguageClient | undefined} */
let client;

async function start() {
  const command = vscode.workspace.getConfiguration("clrepl").get("path") || "clrepl";
  client = new LanguageClient(
    "clrepl",
    { command: String(command), args: ["--lsp"] },
    {
      // A notebook's cells are left out: each would be checked alone, and its kernel completes names anyway.
      documentSelector: [
        { language: "clrepl", scheme: "file" },
        { language: "clrepl", scheme: "untitled" },
      ],
    },
  );
  try {
    await client.start();
  } catch {
    vscode.window.showErrorMessage(`Could not start "${command} --lsp". Set clrepl.path to the clrepl program.`);
  }
}

async function deactivate() {
  if (client?.isRunning()) {
    await client.stop();
  }
}

/** @param {vscode.ExtensionContext} context */
async function activate(context) {
  let started = start();
  context.subscriptions.push(
    vscode.workspace.onDidChangeConfiguration((change) => {
      if (change.affectsConfiguration("clrepl.path")) {
        started = started.then(deactivate).then(start); // one at a time, or a server would be left running
      }
      return started;
    }),
  );
  await started;
}

module.exports = { activate, deactivate };
