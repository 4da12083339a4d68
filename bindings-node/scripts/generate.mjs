// Writes lib/generated/ from the JSON Schemas. With --check, fails if that would change anything.

import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { isDeepStrictEqual, parseArgs } from 'node:util';

const { values: flags } = parseArgs({
  options: { check: { type: 'boolean' }, schemas: { type: 'string' } },
});
const folder = flags.schemas ?? `${import.meta.dirname}/../../schemas`;
const target = `${import.meta.dirname}/../lib/generated`;

/** The named types of some schemas, their roots among them. */
function load(files) {
  const types = new Map();
  for (const file of files) {
    const { $defs, $schema, title, ...root } = JSON.parse(
      readFileSync(`${folder}/${file}`, 'utf8'),
    );
    for (const [name, schema] of Object.entries({ ...$defs, [title ?? 'Root']: root })) {
      const known = types.get(name) ?? schema;
      if (!isDeepStrictEqual(known, schema)) throw new Error(`${file} has another ${name}`);
      types.set(name, schema);
    }
  }
  return types;
}

const camel = (key) => key.replace(/_(.)/g, (_, first) => first.toUpperCase());
const quoted = (value) => (typeof value === 'string' ? `'${value}'` : String(value));
const property = (key) => (/^[A-Za-z_$][\w$]*$/.test(key) ? key : quoted(key));
const referent = (schema) => schema.$ref?.split('/').at(-1);
const tagOf = ([first]) => (first.properties.kind?.const ? 'kind' : 'type');
/** Without the catch-all for later kinds, which would keep a union from narrowing. */
const variants = (schema) =>
  (schema.oneOf ?? schema.anyOf)?.filter(
    (it) => it.type !== 'null' && !Object.values(it.properties ?? {}).some((tag) => tag.not),
  );

function comment(text, indent) {
  const lines = text
    ?.replace(/\[(`[^`]+`)\](\([^)]*\))?/g, '$1')
    .replaceAll('*/', '*\\/')
    .split('\n');
  if (!lines) return '';
  if (lines.length === 1) return `${indent}/** ${lines[0]} */\n`;
  return `${indent}/**\n${lines.map((line) => `${indent} * ${line}`.trimEnd()).join('\n')}\n${indent} */\n`;
}

function about({ description, examples, format }) {
  if (examples) return `${description ?? 'One of these names.'} Later versions may add more.`;
  return (
    description ?? (format === 'date-time' ? 'A point in time, to the millisecond.' : undefined)
  );
}

/** The library's types get camelCase and have no nulls. A vendor's stay as they are. */
function declare(types, { isVendor }) {
  const union = (members) => [...new Set(members)].join(' | ');
  const grouped = (text) => (/^[^{]* [|&] /.test(text) ? `(${text})` : text);

  function object(schema, indent) {
    const members = Object.entries(schema.properties ?? {}).map(([key, value]) => {
      const name = property(isVendor ? key : camel(key));
      const mark = schema.required?.includes(key) ? '' : '?';
      const inner = `${indent}  `;
      return `${comment(value.description, inner)}${inner}${name}${mark}: ${type(value, inner)};\n`;
    });
    if (members.length > 0) return `{\n${members.join('')}${indent}}`;
    return `{ [key: string]: ${type(schema.additionalProperties ?? {}, indent)} }`;
  }

  function simple(kind, schema, indent) {
    if (kind === 'object') return object(schema, indent);
    if (kind === 'array' && schema.prefixItems) {
      return `[${schema.prefixItems.map((item) => type(item, indent)).join(', ')}]`;
    }
    if (kind === 'array') return `${grouped(type(schema.items ?? {}, indent))}[]`;
    if (schema.format === 'date-time' && !isVendor) return 'Date';
    if (schema.examples) return union([...schema.examples.map(quoted), '(string & {})']);
    return kind === 'integer' ? 'number' : kind;
  }

  /** A vendor's union: one `if` for each known kind, and `else` for those without a tag. */
  function tagged(schema, indent) {
    const [tag] = schema.if.required;
    const kinds = schema.then.allOf.map((it) => {
      const names = union(it.if.properties[tag].enum.map(quoted));
      return `({ ${tag}: ${names} } & ${grouped(type(it.then, indent))})`;
    });
    const untagged = schema.else.anyOf.filter((it) => it.$ref || it.type !== 'object');
    const others = untagged.map((it) =>
      it.$ref ? `({ ${tag}?: undefined } & ${type(it, indent)})` : type(it, indent),
    );
    return [...kinds, ...others].map((it) => `\n${indent}  | ${it}`).join('');
  }

  /** A member that narrows like the others, and keeps any `switch` from being exhaustive. */
  function later({ oneOf }, indent) {
    if (isVendor || !oneOf) return [];
    const description = 'Stands for the kinds of later versions. No value has this very tag.';
    const tag = tagOf(oneOf);
    // It has the fields that every known kind has.
    const kinds = variants({ oneOf }).map((it) => types.get(referent(it)) ?? it);
    const fields = Object.entries(kinds[0].properties);
    const shared = fields.filter(([key]) => kinds.every((it) => key in it.properties));
    const properties = Object.fromEntries(shared.map(([key, { type }]) => [key, { type }]));
    properties[tag] = { const: '(a later kind)', description };
    const required = Object.keys(properties).filter((key) =>
      kinds.every((it) => key === tag || it.required.includes(key)),
    );
    return [object({ properties, required }, indent)];
  }

  function type(schema, indent) {
    if ('const' in Object(schema)) return quoted(schema.const);
    if (schema.if) return tagged(schema, indent);
    const choices = isVendor ? schema.anyOf : variants(schema);
    if (choices) return union([...choices.map((it) => type(it, indent)), ...later(schema, indent)]);
    const kinds = [schema.type ?? []].flat().filter((kind) => isVendor || kind !== 'null');
    const own = union(kinds.map((kind) => simple(kind, schema, indent)));
    const bases = (schema.allOf ?? []).map((it) => type(it, indent));
    const parts = [referent(schema), ...bases, own].filter(Boolean);
    return parts.length > 1 ? `(${parts.join(' & ')})` : (parts[0] ?? 'unknown');
  }

  const sorted = [...types].sort(([a], [b]) => (a < b ? -1 : 1));
  return sorted.map(([name, schema]) => {
    const isInterface = schema.properties && !schema.allOf && !schema.$ref && !schema.oneOf;
    const body = type(schema, '');
    const text = isInterface ? `interface ${name} ${body}` : `type ${name} = ${body};`;
    return `${comment(about(schema), '')}export ${text.replaceAll(' \n', '\n')}\n`;
  });
}

/** See lib/shape.ts. Undefined if no field of the type `wanted` lies under `schema`. */
function shape(types, schema, wanted) {
  const some = (entries) => {
    const kept = entries.filter(([, inner]) => inner);
    return kept.length > 0 ? Object.fromEntries(kept) : undefined;
  };
  const name = referent(schema);
  if (name) return name === wanted || shape(types, types.get(name), wanted);
  if (schema.items) return shape(types, schema.items, wanted);
  if (schema.anyOf) return shape(types, variants(schema)[0], wanted);
  if (schema.oneOf) {
    const tag = tagOf(schema.oneOf);
    const cases = some(
      variants(schema).map((it) => [it.properties[tag].const, shape(types, it, wanted)]),
    );
    return cases && [tag, cases];
  }
  const fields = Object.entries(schema.properties ?? {});
  return some(fields.map(([key, field]) => [camel(key), shape(types, field, wanted)]));
}

const unified = readdirSync(`${folder}/unified`)
  .sort()
  .map((name) => `unified/${name}`);
const isRequestLog = (file) => file.includes('ccreq');
const model = load(unified.filter((file) => !isRequestLog(file)));
const ccreq = load(unified.filter(isRequestLog));
const shared = [...ccreq.keys()].filter((name) =>
  isDeepStrictEqual(ccreq.get(name), model.get(name)),
);
const ownCcreq = new Map([...ccreq].filter(([name]) => !shared.includes(name)));

// The generations of a session differ in nothing but their number.
const copilot = load(['copilot-chat/session-v3.json']);
const [sessionName, session] = [...copilot].at(-1);
session.properties.version = { type: 'integer' };
copilot.delete(sessionName);
copilot.set('CopilotChatSession', session);

const constant = (name, types, root, wanted) =>
  `export const ${name}: Shape = ${JSON.stringify(shape(types, types.get(root), wanted))};\n`;
const timed = ['Diagnosis', 'Event', 'Listing', 'Message', 'Scan', 'Session', 'Update'];
timed.push('IndexedSession', 'IndexStatus', 'Passage', 'SearchResults');

const files = {
  'model.ts': declare(model, {}),
  'ccreq.ts': [
    `import type { ${shared.sort().join(', ')} } from './model.js';\n`,
    ...declare(ownCcreq, {}),
  ],
  'copilot-chat.ts': declare(copilot, { isVendor: true }),
  'shapes.ts': [
    `import type { Shape } from '../shape.js';\n`,
    '// Where the times are.',
    ...timed.map((name) => constant(name, model, name, 'Timestamp')),
    ...['Entry', 'Parsed'].map((name) => constant(name, ccreq, name, 'Timestamp')),
    "// Where the vendor's JSON is.",
    constant('entryJson', ccreq, 'Entry', 'Json'),
    constant('eventJson', model, 'Event', 'Json'),
  ],
};

mkdirSync(target, { recursive: true });
for (const [name, pieces] of Object.entries(files)) {
  const text = ['// Generated from schemas/ by `make generate`.\n', ...pieces].join('\n');
  if (!flags.check) writeFileSync(`${target}/${name}`, text);
  else if (readFileSync(`${target}/${name}`, 'utf8') !== text) {
    console.error(`lib/generated/${name} is stale: run \`make generate\``);
    process.exitCode = 1;
  }
}
