// A user of the types. It is checked, not run.

import {
  AgentscrollError,
  type CopilotChatSession,
  ccreq,
  type copilotChat,
  History,
  Index,
  type Part,
  Redactor,
  read,
  records,
  stream,
} from 'agentscroll';

function describe(part: Part): string {
  switch (part.type) {
    case 'text':
      return part.text;
    case 'tool_call':
      // @ts-expect-error The input is unknown.
      return part.input.command;
    case 'tool_result':
      return `${part.callId} ${part.exitCode?.toFixed()}`;
    default:
      // @ts-expect-error Not every part has text.
      return part.text;
  }
}

export function isHandled(part: Part): void {
  switch (part.type) {
    case 'text':
    case 'reasoning':
    case 'context':
    case 'tool_call':
    case 'tool_result':
    case 'file_edit':
    case 'attachment':
    case 'compaction':
    case 'other':
      return;
    default:
      // @ts-expect-error Later versions add kinds, so no switch has them all.
      part satisfies never;
  }
}

const session = await read('chat.json', { detail: 'text', signal: AbortSignal.timeout(1) });
session.createdAt satisfies Date | undefined;
session.chats[0]?.messages[0]?.usage[0]?.cacheWrite1h satisfies number | undefined;
// @ts-expect-error Names are camelCase.
session.created_at;

for await (const event of stream(new Uint8Array())) {
  if (event.type === 'message') event.message.parts.map(describe);
  if (event.type === 'session_end') event.header.counts.prompts satisfies number;
}

for await (const update of new History({ since: new Date() }).watch({ fromNow: true })) {
  if (update.type === 'upsert') update.message.role = 'a role of a later version';
}

for await (const { requests } of records<CopilotChatSession>('chat.json')) {
  requests?.[0]?.modelId satisfies string | null | undefined;
}

export function toolOf(part: copilotChat.ResponsePart): string | null | undefined {
  return typeof part === 'object' && part.kind === 'toolInvocationSerialized' ? part.toolId : null;
}

await using updates = new History({ limits: { recordSize: 1 << 20 } }).watch();
updates.refresh();

for (const { hits } of (await new Index().search('kiln', { role: 'user' })).sessions) {
  hits[0]?.timestamp satisfies Date | undefined;
}

(await new Redactor().session(session)).redactions.jwt satisfies number | undefined;

try {
  const { entry } = await ccreq.Entry.parse('');
  if (entry.kind === 'request') entry.metadata.startTime satisfies Date | undefined;
} catch (error) {
  if (error instanceof AgentscrollError) error.code satisfies string;
}
