import { quick } from './addon.js';

/** An `ahp-chat:` URI, which names one chat of a session in VS Code's Agents window. */
export class ChatUri {
  /** The URI of its session. An opaque chat does not tell. */
  readonly session: string | undefined;
  /** Its id in the session: `default`, `subagent/<tool call id>`, or its own. */
  readonly chatId: string;
  /** Whether it has the form of a main chat. An opaque chat may be one too. */
  readonly isDefault: boolean;
  /** What tells a main chat from that of a deleted session with the same id. */
  readonly generation: string | undefined;
  /** The call that started a subagent. An opaque chat does not tell. */
  readonly toolCallId: string | undefined;
  readonly #text: string;

  private constructor(call: unknown) {
    const parts = quick<ChatUri & { uri: string }>({ chatUri: call });
    this.#text = parts.uri;
    this.session = parts.session ?? undefined;
    this.chatId = parts.chatId;
    this.isDefault = parts.isDefault;
    this.generation = parts.generation ?? undefined;
    this.toolCallId = parts.toolCallId ?? undefined;
  }

  /** Fails with `invalid_uri`, as the others do for an empty part. */
  static parse(text: string): ChatUri {
    return new ChatUri({ parse: text });
  }

  /** The main chat of the session with this URI. */
  static defaultChat(session: string, generation?: string): ChatUri {
    return new ChatUri({ defaultChat: [session, generation] });
  }

  /** Another chat of that session. */
  static peer(session: string, chatId: string): ChatUri {
    return new ChatUri({ peer: [session, chatId] });
  }

  /** The chat of the subagent that a tool call started. */
  static subagent(session: string, toolCallId: string): ChatUri {
    return new ChatUri({ subagent: [session, toolCallId] });
  }

  /** A chat that is known by its id alone. */
  static opaque(id: string): ChatUri {
    return new ChatUri({ opaque: id });
  }

  /** The opaque chat of a subagent under `root`. */
  static opaqueSubagent(root: ChatUri, toolCallId: string): ChatUri {
    return new ChatUri({ opaqueSubagent: [root.toString(), toolCallId] });
  }

  /** Its text. */
  toString(): string {
    return this.#text;
  }
}
