import { setImmediate } from 'node:timers/promises';
import { isRegExp } from 'node:util/types';
import { addon, quick } from './addon.js';
import { cancelled, invalid } from './error.js';
import type { Event, Message, Session } from './generated/model.js';
import * as shapes from './generated/shapes.js';
import { type AbortOptions, isOptions, only } from './items.js';
import { revive, snakeCased } from './shape.js';

/** How many secrets were replaced, by kind. */
export type Redactions = Record<string, number>;

/** What a `Redactor` removes beyond its built-in rules. */
export interface RedactorOptions {
  /**
   * Further regular expressions, by the kind that their marker names. One with a group `secret`
   * replaces only that. They have no look-around and no backreferences.
   */
  patterns?: Readonly<Record<string, string | RegExp>> | undefined;
}

type Counts = [kind: string, count: number][];

/** The messages of one step, and how long steps may follow each other before the loop turns. */
const BATCH = 16;
const TURN_MS = 5;

/**
 * Replaces each secret by a marker of its kind, such as `[REDACTED:github_token]`.
 *
 * This is best effort: a secret with no known shape and no telling name stays. Each method gives a
 * redacted copy.
 */
export class Redactor {
  readonly #native = new addon.Redactor();

  /** Fails with `invalid_argument` for a wrong pattern. */
  constructor(options?: RedactorOptions) {
    const { patterns = {} } = only(options, 'patterns');
    // A Map or a lone RegExp has no entries, and its secrets would stay.
    if (!isOptions(patterns)) throw invalid('`patterns` must be an object of patterns by kind');
    for (const [kind, pattern] of Object.entries(patterns)) {
      quick({ pattern: [kind, isRegExp(pattern) ? source(pattern) : pattern] }, this.#native);
    }
  }

  /** Redact before you cut a text short: half a secret may not be recognised. */
  text(text: string): { text: string; redactions: Redactions } {
    const counts: Counts = [];
    return { text: this.#run({ text }, counts), redactions: sum(counts) };
  }

  /** Redacts every string of an event. */
  event(event: Event): { event: Event; redactions: Redactions } {
    const counts: Counts = [];
    return { event: this.#events([event], counts)[0] as Event, redactions: sum(counts) };
  }

  /** Redacts every string of a session, a few messages at a time. Equal ids stay equal. */
  async session(
    session: Session,
    options?: AbortOptions,
  ): Promise<{ session: Session; redactions: Redactions }> {
    const { signal } = only(options, 'signal');
    if (signal?.aborted) throw cancelled(signal);
    const counts: Counts = [];
    const header = { ...session, chats: session.chats.map((it) => ({ ...it, messages: [] })) };
    const copy = revive(this.#run<Session>({ header: snakeCased(header) }, counts), shapes.Session);
    let turned = performance.now();
    for (const [index, { messages }] of session.chats.entries()) {
      for (let at = 0; at < messages.length; at += BATCH) {
        const events = this.#events(messages.slice(at, at + BATCH).map(asEvent), counts);
        copy.chats[index]?.messages.push(...events.map((it) => it.message));
        if (performance.now() - turned < TURN_MS) continue;
        await setImmediate();
        if (signal?.aborted) throw cancelled(signal);
        turned = performance.now();
      }
    }
    return { session: copy, redactions: sum(counts) };
  }

  #events<T extends Event>(events: T[], counts: Counts): T[] {
    const call = { events: snakeCased(events, shapes.eventJson) };
    return revive(this.#run<T[]>(call, counts), shapes.Event);
  }

  #run<T>(call: unknown, counts: Counts): T {
    const [value, found] = quick<[T, Counts]>(call, this.#native);
    counts.push(...found);
    return value;
  }
}

function asEvent(message: Message) {
  return { type: 'message', session: '', chat: 'main', message } as const;
}

function source({ source, flags }: RegExp): string {
  const kept = flags.replace(/[^ims]/g, '');
  return kept ? `(?${kept})${source}` : source;
}

function sum(counts: Counts): Redactions {
  const sums = new Map<string, number>();
  for (const [kind, count] of counts) sums.set(kind, (sums.get(kind) ?? 0) + count);
  return Object.fromEntries(sums);
}
