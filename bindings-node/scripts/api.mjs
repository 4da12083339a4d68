// Lists the package's public items from its declarations, and fails if one has no docs.
// Usage: node scripts/api.mjs > ../api/node.txt

import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';

const base = join(import.meta.dirname, '..');
const folder = mkdtempSync(join(tmpdir(), 'agentscroll-'));
process.on('exit', () => rmSync(folder, { recursive: true }));
const tsc = [join(base, 'node_modules/typescript/bin/tsc'), '--emitDeclarationOnly'];
execFileSync(process.execPath, [...tsc, '--project', base, '--outDir', folder], {
  stdio: 'inherit',
});

const MARK = '§';
const FROM = /^export (?:type )?(?:\{(.*)\}|\*(?: as (\w+))?) from '(.*)\.js';$/;
const DECLARED = new RegExp(`^${MARK}?export (?:declare )?\\w+ (\\w+)`);

/** What a file exports, by name: the text of a declaration, or the file of a namespace. */
function exported(file) {
  const text = readFileSync(file, 'utf8').replaceAll('\r', '');
  // A mark stands for each comment. Only a statement starts in the first column.
  const marked = text.replace(/\/\*\*.*?\*\/\s*/gs, MARK).replace(/§+/g, MARK);
  const [own, others] = [[], []];
  for (const statement of marked.trim().split(/\n(?=[^\s}])/)) {
    const [, names, namespace, from] = statement.replace(MARK, '').match(FROM) ?? [];
    const other = from && join(dirname(file), `${from}.d.ts`);
    const isWanted = ({ name }) => !names || names.match(/\w+/g).includes(name);
    if (namespace) own.push({ name: namespace, file: other });
    else if (other) others.push(...exported(other).filter(isWanted));
    else if (DECLARED.test(statement)) own.push({ name: statement.match(DECLARED)[1], statement });
  }
  // A name of its own hides another file's, unless it is an alias of that.
  const isAlias = ({ name, statement }) => statement?.endsWith(`= generated.${name};`);
  const isShown = ({ name }) =>
    own.find((it) => it.name === name && isAlias(it)) || !own.some((it) => it.name === name);
  return [...own.filter((it) => !isAlias(it)), ...others.filter(isShown)];
}

function undocumented({ name, statement }) {
  const hasMembers = /^§?export (declare )?(class|interface|const)/.test(statement);
  const members = hasMembers ? (statement.match(/^ {4}(?!private|get \[)\w.*/gm) ?? []) : [];
  const found = members.map((it) => `${name}: ${it.trim()}`);
  return statement.startsWith(MARK) ? found : [name, ...found];
}

function list(title, file) {
  const items = exported(file).sort((a, b) => (a.name > b.name) - (a.name < b.name));
  console.log(`\nmodule ${title}`);
  for (const item of items.filter((it) => it.statement)) {
    const text = item.statement.replace(/§|^ +§?(#|private ).*\n/gm, '').replaceAll('    ', '  ');
    console.log(text.replace(/^export (declare )?/, '').replace(/\{ [\w, .]+ \}\?:/g, 'options?:'));
    // A vendor's fields mean what the vendor says.
    const faults = undocumented(item).filter((it) => title !== 'copilotChat' || it === item.name);
    for (const fault of item.name === 'CopilotChatSession' ? [] : faults) {
      console.error(`no docs: ${fault}`);
      process.exitCode = 1;
    }
  }
  for (const { name, file } of items.filter((it) => it.file)) list(name, file);
}

console.log('# The Node package. `make api` writes this.');
list('agentscroll', join(folder, 'index.d.ts'));
