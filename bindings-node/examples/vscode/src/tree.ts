import { agents, type Session, type Update } from 'agentscroll';
import * as vscode from 'vscode';
import { uriOf } from './document.js';

type Node = vscode.TreeItem & { children?: Node[] };

/** Sessions by agent and project, the latest first. */
export class SessionTree implements vscode.TreeDataProvider<Node> {
  readonly #changed = new vscode.EventEmitter<void>();
  readonly onDidChangeTreeData = this.#changed.event;
  readonly #sessions = new Map<string, Session>();

  apply(update: Update): void {
    if (update.type === 'header') this.#sessions.set(update.session, update.header);
    else if (update.type === 'removed') this.#sessions.delete(update.session);
    else return;
    this.#changed.fire();
  }

  getTreeItem(node: Node): Node {
    return node;
  }

  getChildren(node?: Node): Node[] {
    if (node) return node.children ?? [];
    const names = new Map(agents().map(({ id, name }) => [id, name]));
    const sessions = [...this.#sessions.values()];
    sessions.sort((a, b) => Number(b.updatedAt ?? 0) - Number(a.updatedAt ?? 0));
    return groups(sessions, (it) => it.agent).map(([agent, ofAgent]) => ({
      id: agent,
      label: names.get(agent) ?? agent,
      description: String(ofAgent.length),
      collapsibleState: vscode.TreeItemCollapsibleState.Collapsed,
      children: groups(ofAgent, (it) => it.project ?? 'No project').map(([project, ofProject]) => ({
        id: `${agent} ${project}`,
        label: project.split(/[\\/]/).at(-1) || project,
        tooltip: project,
        iconPath: new vscode.ThemeIcon('repo'),
        collapsibleState: vscode.TreeItemCollapsibleState.Expanded,
        children: ofProject.map(leaf),
      })),
    }));
  }
}

function leaf(session: Session): Node {
  return {
    id: session.key,
    label: session.title ?? session.id,
    tooltip: session.updatedAt?.toLocaleString(),
    iconPath: new vscode.ThemeIcon('comment-discussion'),
    command: { title: 'Open', command: 'vscode.open', arguments: [uriOf(session)] },
  };
}

function groups(sessions: Session[], keyOf: (session: Session) => string): [string, Session[]][] {
  const found = new Map<string, Session[]>();
  for (const session of sessions) {
    const group = found.get(keyOf(session)) ?? [];
    group.push(session);
    found.set(keyOf(session), group);
  }
  return [...found];
}
