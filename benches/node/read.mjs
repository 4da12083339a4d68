// usage: node read.mjs FILE [read|stream]
// Prints the time taken, the longest stall of the event loop, and the peak memory.

import { read, stream } from '../../bindings-node/dist/index.js';

const [path, mode = 'read'] = process.argv.slice(2);
const start = performance.now();
let [last, stall, messages] = [start, 0, 0];

function tick() {
  const now = performance.now();
  [last, stall] = [now, Math.max(stall, now - last)];
}

const timer = setInterval(tick, 1);
if (mode === 'stream') {
  for await (const event of stream(path)) messages += event.type === 'message';
} else {
  for (const chat of (await read(path)).chats) messages += chat.messages.length;
}
tick();
clearInterval(timer);

const megabytes = process.resourceUsage().maxRSS / 1000;
const figures = { messages, ms: last - start, stallMs: stall, peakMB: megabytes };
console.log(JSON.stringify(figures, (_, it) => (typeof it === 'number' ? Math.round(it) : it)));
