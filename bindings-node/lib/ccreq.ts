/** Copilot Chat's request log: the documents behind `ccreq:` URIs, and the exports made of them. */

import { addon, quick } from './addon.js';
import { invalid } from './error.js';
import type * as generated from './generated/ccreq.js';
import type { Parsed } from './generated/ccreq.js';
import { entryJson, Entry as entryTimes, Parsed as parsedTimes } from './generated/shapes.js';
import {
  type AbortOptions,
  all,
  type DiagnosticOptions,
  Iteration,
  one,
  only,
  type Reading,
} from './items.js';
import { type Input, split } from './read.js';
import { revive, snakeCased } from './shape.js';

export type * from './generated/ccreq.js';

/** The documents that there are of an entry: `.copilotmd`, `.json` and `.request.json`. */
export type Format = 'markdown' | 'json' | 'rawrequest' | (string & {});

/** The address of a document: an entry, or the latest, in some format. */
export class Uri {
  /** The entry's id; absent for the latest. */
  readonly id: string | undefined;
  /** Which of the entry's documents it names. */
  readonly format: Format;
  #text: string;

  /** Fails with `invalid_uri` for an id that would not be read back. */
  constructor(id: string | undefined, format: Format = 'markdown') {
    this.#text = quick({ uri: [id, format] });
    this.id = id;
    this.format = format;
  }

  /** The URI of whichever entry came last. */
  static latest(format?: Format): Uri {
    return new Uri(undefined, format);
  }

  /** Parses as the editor does, which passes over what is around the URI. */
  static parse(text: string): Uri {
    const { id, format, uri } = quick<Uri & { uri: string }>({ parseUri: text });
    // The editor reads some ids that it would not write.
    const parsed = Object.assign(Uri.latest(format), { id: id ?? undefined });
    parsed.#text = uri;
    return parsed;
  }

  /** The URIs in a text, as the editor underlines them. */
  static findAll(text: string): Link[] {
    const ranges = quick<Link['range'][]>({ findUris: text });
    return ranges.map((range) => ({ uri: Uri.parse(text.slice(range.start, range.end)), range }));
  }

  /** Its text. */
  toString(): string {
    return this.#text;
  }
}

/** A URI in a text. */
export interface Link {
  /** What it says. */
  uri: Uri;
  /** Where it stands, as indexes of the string. */
  range: { start: number; end: number };
}

/** A line of the output channel `GitHub Copilot Chat` that names an entry. */
export type OutputLine = generated.OutputLine;
/** Reads such lines. */
export const OutputLine = {
  /** Absent for the channel's other lines. */
  parse(line: string): OutputLine | undefined {
    return quick({ outputLine: line });
  },
};

/** One entry of the log. */
export type Entry = generated.Entry;
/** Reads and writes the documents of entries. */
export const Entry = {
  /**
   * Reads the text of one document. Where the editor gives a failure in place of a document, this
   * fails with `invalid_uri`, `request_not_found`, `not_available` or `render_failed`.
   */
  async parse(text: string, format: Format = 'markdown'): Promise<Parsed> {
    return one({ call: { parse: format }, bytes: Buffer.from(text), shape: parsedTimes });
  },

  /** Writes a document in the editor's layout. Fails with `not_available` if the entry has none. */
  async render(entry: Entry, format: Format = 'markdown'): Promise<string> {
    return one({ call: { render: [snakeCased(entry, entryJson), format] } });
  },
};

/** The entries of a `.chatreplay.json`, an archive or a saved document, one at a time. */
export function entries(input: Input, options?: AbortOptions & DiagnosticOptions): Reading<Parsed> {
  const { path, bytes } = split(input);
  const given = only(options, 'signal', 'onDiagnostic');
  return new Iteration({ ...given, call: { entries: path }, bytes, shape: parsedTimes });
}

/** Applies the entries' edits to texts by their paths. It touches no file. Fails with `bad_edit`. */
export async function replay(
  entries: Iterable<Entry>,
  options?: { texts?: Readonly<Record<string, string>> | undefined },
): Promise<Record<string, string>> {
  const { texts = {} } = only(options, 'texts');
  const call = { replay: [snakeCased([...entries], entryJson), Object.entries(texts)] };
  return Object.fromEntries(await all<[string, string]>({ call }));
}

/** The last entries, as the editor keeps them. */
export class RequestLog implements Iterable<Entry> {
  readonly #log;
  readonly #listeners = new Set<(entry: Entry) => void>();

  /** The limit is 100 by default, for entries of all kinds together. */
  constructor(options?: { limit?: number | undefined }) {
    const { limit } = only(options, 'limit');
    if (limit !== undefined && limit !== limit >>> 0) throw invalid('`limit` must be a count');
    this.#log = new addon.RequestLog(limit);
  }

  /** How many entries it holds. */
  get size(): number {
    return quick('size', this.#log);
  }

  /** The entry that came last, of any kind. */
  get latest(): Entry | undefined {
    return this.get(Uri.latest());
  }

  /** Adds an entry and tells the listeners. Gives the oldest one back if that had to go. */
  push(entry: Entry): Entry | undefined {
    const dropped = this.#entries<Entry | undefined>({ push: snakeCased(entry, entryJson) });
    if (this.size > 0) for (const listener of [...this.#listeners]) listener(entry);
    return dropped;
  }

  /** The entry that a URI names. */
  get(uri: Uri | string): Entry | undefined {
    return this.#entries({ get: `${uri}` });
  }

  /** The document that a URI names. Fails with `request_not_found` or `not_available`. */
  render(uri: Uri | string): string {
    return quick({ render: `${uri}` }, this.#log);
  }

  /** Calls `listener` with each new entry, until the result is disposed of. */
  onChange(listener: (entry: Entry) => void): { dispose(): void } {
    this.#listeners.add(listener);
    return { dispose: () => void this.#listeners.delete(listener) };
  }

  /** The entries, the oldest first. */
  [Symbol.iterator](): Iterator<Entry> {
    return this.#entries<Entry[]>('entries').values();
  }

  #entries<T>(call: unknown): T {
    return revive(quick<T>(call, this.#log), entryTimes);
  }
}
