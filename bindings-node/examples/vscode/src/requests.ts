import { AgentscrollError, ccreq } from 'agentscroll';
import * as vscode from 'vscode';

/** Shows the latest entry of Copilot's request log in the status bar, and lists each in a channel. */
export async function followRequests(): Promise<vscode.Disposable> {
  const latest = vscode.Uri.parse(ccreq.Uri.latest().toString());
  const first = await vscode.workspace.openTextDocument(latest);
  const channel = vscode.window.createOutputChannel('Copilot requests');
  const item = vscode.window.createStatusBarItem('requests', vscode.StatusBarAlignment.Left);
  item.command = { title: 'Open', command: 'vscode.open', arguments: [latest] };
  item.show();

  async function show(document: vscode.TextDocument): Promise<void> {
    const { version } = document;
    const line = await ccreq.Entry.parse(document.getText()).then(
      ({ entry }) => describe(entry),
      failure,
    );
    channel.appendLine(line);
    if (document.version === version) item.text = `$(pulse) ${line}`;
  }

  const isLatest = (document: vscode.TextDocument) => `${document.uri}` === `${latest}`;
  await show(first);
  return vscode.Disposable.from(
    channel,
    item,
    vscode.workspace.onDidChangeTextDocument(({ document, contentChanges }) => {
      if (isLatest(document) && contentChanges.length > 0) void show(document);
    }),
    // A document that no editor shows is closed after three minutes, and then changes no more.
    vscode.workspace.onDidCloseTextDocument((document) => {
      if (isLatest(document)) void vscode.workspace.openTextDocument(latest).then(show);
    }),
  );
}

function describe(entry: ccreq.Entry): string {
  if (entry.kind !== 'request') return `${entry.kind} ${'name' in entry ? entry.name : ''}`;
  const { model, usage, durationMs } = entry.metadata;
  return `${model}: ${usage?.totalTokens ?? '?'} tokens in ${durationMs ?? '?'} ms`;
}

function failure(error: unknown): string {
  const isEmpty = error instanceof AgentscrollError && error.code === 'request_not_found';
  return isEmpty ? 'No request yet' : String(error);
}
