// Prints a conversation while an agent writes it, until Ctrl-C.
// Usage: node follow.mjs ~/.claude/projects/my-project/session.jsonl

import { follow, messageText } from 'agentscroll';

const updates = follow(process.argv[2], { detail: 'text' });
process.once('SIGINT', () => updates.close());

// An unfinished message comes again as it grows, so only what is new in it is printed.
const printed = new Map();

for await (const update of updates) {
  if (update.type === 'upsert') {
    const { message } = update;
    const calls = message.parts.filter((part) => part.type === 'tool_call');
    const lines = [...messageText(message).split('\n'), ...calls.map((call) => `[${call.name}]`)];
    const key = `${update.session} ${message.id}`;
    const known = printed.get(key) ?? [];
    for (const line of lines.filter(Boolean)) {
      const at = known.indexOf(line);
      if (at >= 0) known.splice(at, 1);
      // A transcript may hold sequences that would steer the terminal.
      else console.log(`${message.role}: ${line.replace(/\p{Cc}/gu, ' ')}`);
    }
    printed.set(key, lines);
  } else if (update.type === 'superseded') {
    console.log(`-- taken back: ${update.ids.length}`);
  } else if (update.type === 'reset') {
    printed.clear();
    console.log('-- the log starts again');
  } else if (update.type === 'ready') {
    console.log('-- waiting for more');
  } else if (update.type === 'diagnostic') {
    console.error(update.diagnostic.message);
  }
}
