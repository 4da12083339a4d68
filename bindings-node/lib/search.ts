import { quick } from './addon.js';
import { invalid } from './error.js';
import type {
  IndexedSession,
  IndexStatus,
  IndexUpdate,
  Passage,
  Role,
  SearchResults,
} from './generated/model.js';
import * as times from './generated/shapes.js';
import { History, type HistoryOptions, optionsOf } from './history.js';
import {
  type AbortOptions,
  all,
  type Call,
  one,
  only,
  type Path,
  type ProgressOptions,
} from './items.js';
import type { Shape } from './shape.js';

/** What an `Index` holds, and where it is. */
export interface IndexOptions {
  /** What is indexed; by default, this machine's history. Its filters narrow searches. */
  history?: History | undefined;
  /** The file, or a folder for it. By default it is in the user's data folder. */
  path?: Path | undefined;
}

/** How the words of a search are taken. */
export interface HighlightOptions {
  /** Takes the last word for a prefix, unless a space follows it. */
  asYouType?: boolean | undefined;
}

/** What a search keeps to, and how much it gives. */
export interface SearchOptions
  extends Pick<HistoryOptions, 'agents' | 'project' | 'since'>,
    HighlightOptions,
    ProgressOptions {
  /** Keeps sessions that began before this time, and undated ones. A string is RFC 3339. */
  until?: Date | string | undefined;
  /** Looks only in messages with this role. */
  role?: Role | undefined;
  /** Keeps sessions that edited this file, or one in this folder: `src/db.rs`. */
  file?: string | undefined;
  /** The most sessions to give. The default is 20. */
  limit?: number | undefined;
  /** How many of the best to pass over. */
  offset?: number | undefined;
  /** The most hits to give for each session. The default is 3. */
  hits?: number | undefined;
  /** Whether the index is updated first. It is. */
  refresh?: boolean | undefined;
}

/** Which passages of a session to give. */
export interface PassageOptions extends AbortOptions {
  /** The first `position` to give, such as a hit's. */
  offset?: number | undefined;
  /** The most passages to give. The default is all. */
  limit?: number | undefined;
}

/**
 * Finds sessions by their words, across all agents.
 *
 * It holds titles, prompts, replies, commands, edited paths and the head of failed tools' output,
 * redacted before they are written. A session whose source vanishes stays, marked `missing`, so the
 * file is the user's data and no cache. Threads and processes can share it, and it needs no closing.
 */
export class Index {
  /** Its file, which the first update creates. */
  readonly path: string;
  readonly #history: HistoryOptions;

  /** Opens and creates nothing yet. */
  constructor(options?: IndexOptions) {
    const { history = new History(), path } = only(options, 'history', 'path');
    if (!(history instanceof History)) throw invalid('`history` must be a History');
    this.#history = optionsOf(history);
    this.path = quick({ indexPath: [path, this.#history] });
  }

  /**
   * The sessions that match words, "phrases" and prefixes*, the best first. Anything else is text.
   * Without words, the newest sessions come first.
   */
  search(words = '', { signal, onProgress, ...query }: SearchOptions = {}): Promise<SearchResults> {
    return one(this.#call({ search: [words, query] }, { signal, onProgress }, times.SearchResults));
  }

  /** Reads what has changed. One that is aborted keeps what it has done. */
  update(options?: ProgressOptions): Promise<IndexUpdate> {
    return one(this.#call('update', options));
  }

  /** The session with this key or id, or with one that starts so if there is only one. */
  get(key: string, options?: AbortOptions): Promise<IndexedSession> {
    return one(this.#call({ get: key }, options, times.IndexedSession));
  }

  /** The indexed text of a session, in order. It is there even if the source is gone. */
  passages(key: string, options?: PassageOptions): Promise<Passage[]> {
    const { offset = 0, limit, ...rest } = only(options, 'offset', 'limit', 'signal');
    return all(this.#call({ passages: [key, offset, limit] }, rest, times.Passage));
  }

  /** Removes a session and its text. No update brings it back, and the agent's files stay. */
  forget(key: string, options?: AbortOptions): Promise<IndexedSession> {
    return one(this.#call({ forget: key }, options, times.IndexedSession));
  }

  /** Lets the next update take in a forgotten session again. */
  remember(key: string, options?: AbortOptions): Promise<void> {
    return one(this.#call({ remember: key }, options));
  }

  /** Updates, and then removes the missing sessions and their text. */
  prune(options?: ProgressOptions): Promise<IndexedSession[]> {
    return all(this.#call('prune', options, times.IndexedSession));
  }

  /** What it holds. It does not update, and creates no file. */
  status(options?: AbortOptions): Promise<IndexStatus> {
    return one(this.#call('status', options, times.IndexStatus));
  }

  #call(name: unknown, options: ProgressOptions | undefined, shape?: Shape): Call {
    const given = only(options, 'signal', 'onProgress');
    return { ...given, call: { index: [name, this.path, this.#history] }, shape };
  }
}

/** Where a search for `words` matches `text`: each match is `text.slice(start, end)`. */
export function highlight(
  words: string,
  text: string,
  options?: HighlightOptions,
): { start: number; end: number }[] {
  const { asYouType = false } = only(options, 'asYouType');
  const ranges = quick<[number, number][]>({ highlight: [words, text, asYouType] });
  return ranges.map(([start, end]) => ({ start, end }));
}
