import type { Message, Update } from 'agentscroll';

const midnight = () => new Date().setHours(0, 0, 0, 0);

/** Today's tokens, as a fold of the updates. An update costs no new pass over the files. */
export class Today {
  /** By session, then by id. */
  readonly #messages = new Map<string, Map<string, Message>>();

  apply(update: Update): void {
    switch (update.type) {
      case 'upsert': {
        const { message, session } = update;
        const messages = this.#messages.get(session) ?? new Map();
        if (counts(message)) this.#messages.set(session, messages.set(message.id, message));
        else messages.delete(message.id);
        break;
      }
      case 'withdrawn':
        for (const id of update.ids) this.#messages.get(update.session)?.delete(id);
        break;
      case 'reset':
      case 'removed':
        this.#messages.delete(update.session);
    }
  }

  get tokens(): number {
    const messages = [...this.#messages.values()].flatMap((it) => [...it.values()]);
    const calls = messages.filter(counts).flatMap((it) => it.usage);
    const terms = calls.flatMap((it) => [it.input, it.cacheRead, it.cacheWrite, it.output]);
    return terms.reduce<number>((sum, term) => sum + (term ?? 0), 0);
  }
}

function counts({ usage, inherited, timestamp }: Message): boolean {
  return usage.length > 0 && !inherited && Number(timestamp) >= midnight();
}
