import { History } from 'agentscroll';
import * as vscode from 'vscode';
import { documents, SCHEME } from './document.js';
import { followRequests } from './requests.js';
import { Today } from './today.js';
import { SessionTree } from './tree.js';

export function activate(context: vscode.ExtensionContext): void {
  const [tree, today] = [new SessionTree(), new Today()];
  const status = vscode.window.createStatusBarItem('today', vscode.StatusBarAlignment.Left);
  const updates = History.fromVSCode(context, { detail: 'summary' }).watch();
  let requests: vscode.Disposable | undefined;

  function showTokens(): void {
    status.text = `$(graph) ${today.tokens.toLocaleString('en')} tokens today`;
    status.show();
  }

  async function watch(): Promise<void> {
    let isReady = false;
    for await (const update of updates) {
      tree.apply(update);
      today.apply(update);
      isReady ||= update.type === 'ready';
      if (isReady && update.type !== 'upsert') showTokens();
    }
  }

  // The day also ends when nothing is written.
  const clock = setInterval(showTokens, 60_000);
  context.subscriptions.push(
    status,
    vscode.window.registerTreeDataProvider('agentscroll.sessions', tree),
    vscode.workspace.registerTextDocumentContentProvider(
      SCHEME,
      documents(History.fromVSCode(context)),
    ),
    vscode.commands.registerCommand('agentscroll.followRequests', async () => {
      requests ??= await followRequests();
    }),
    new vscode.Disposable(() => {
      clearInterval(clock);
      requests?.dispose();
      void updates.close();
    }),
  );
  watch().catch((error) => vscode.window.showErrorMessage(`Agent history: ${error.message}`));
}
