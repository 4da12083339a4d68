import type { History, Message, Part, Session } from 'agentscroll';
import * as vscode from 'vscode';

export const SCHEME = 'agentscroll';

export function uriOf({ key, title }: Session): vscode.Uri {
  const name = (title ?? key).slice(0, 40).replace(/[\\/]/g, ' ');
  return vscode.Uri.from({ scheme: SCHEME, path: `/${name}.md`, query: key });
}

/** A session as read-only Markdown. */
export function documents(history: History): vscode.TextDocumentContentProvider {
  return {
    async provideTextDocumentContent(uri, token) {
      const abort = new AbortController();
      token.onCancellationRequested(() => abort.abort());
      const session = await history.get(uri.query, { signal: abort.signal });
      const messages = session.chats[0]?.messages.filter((it) => !it.superseded) ?? [];
      return [`# ${session.title ?? session.key}`, ...messages.flatMap(paragraphs)].join('\n\n');
    },
  };
}

function paragraphs({ role, parts }: Message): string[] {
  const texts = parts.flatMap(paragraph);
  return role === 'user' ? texts.map((text) => `---\n\n${text.replace(/^/gm, '> ')}`) : texts;
}

function paragraph(part: Part): string[] {
  switch (part.type) {
    case 'text':
      return [part.text];
    case 'tool_call':
      return [`- **${part.name}** \`${JSON.stringify(part.input).replace(/(.{40}).+/s, '$1…')}\``];
    case 'file_edit':
      return [`- *${part.op}* \`${part.path}\``];
    default:
      return [];
  }
}
