import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { type ExtensionContext, workspace } from "vscode";
import { LanguageClient } from "vscode-languageclient/node";

let client: LanguageClient | undefined;

/** Prefers the dendronc that go.mod pins, so that the editor and CI agree. */
async function serverCommand(folder: string | undefined): Promise<string[]> {
  const chosen = workspace.getConfiguration("dendron").get<string[]>("command", []);
  if (chosen.length > 0) {
    return chosen;
  }
  const goMod = folder === undefined ? "" : await readFile(join(folder, "go.mod"), "utf8").catch(() => "");
  return goMod.includes("/cmd/dendronc") ? ["go", "tool", "dendronc", "lsp"] : ["dendronc", "lsp"];
}

async function start(context: ExtensionContext): Promise<void> {
  const cwd = workspace.workspaceFolders?.[0]?.uri.fsPath;
  const [command, ...args] = await serverCommand(cwd);
  const watcher = workspace.createFileSystemWatcher("**/*.dendron");
  context.subscriptions.push(watcher);
  client = new LanguageClient(
    "dendron",
    "Dendron",
    { command, args, options: { cwd } },
    { documentSelector: [{ scheme: "file", language: "dendron" }], synchronize: { fileEvents: watcher } },
  );
  await client.start();
}

export async function activate(context: ExtensionContext): Promise<void> {
  if (workspace.isTrusted) {
    await start(context);
  } else {
    context.subscriptions.push(workspace.onDidGrantWorkspaceTrust(() => start(context)));
  }
}

export async function deactivate(): Promise<void> {
  await client?.stop();
}
