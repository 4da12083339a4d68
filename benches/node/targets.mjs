// usage: node targets.mjs BASELINE.js FLAT_HOME HUGE_HOME
// Holds a release build of the Node package to its targets. Each home has one Copilot Chat session:
// a flat file of 111 MB, and a log of 1.1 GB. BASELINE.js takes a home and calls JSON.parse on it.

import { execFileSync } from 'node:child_process';
import { History } from '../../bindings-node/dist/index.js';

const ROUNDS = 11;
const [baseline, flatHome, hugeHome] = process.argv.slice(2);
const reader = `${import.meta.dirname}/read.mjs`;
const fileIn = async (home) => (await new History({ home }).sources())[0].path;
const median = (runs) => runs.map((it) => it.wall).sort((a, b) => a - b)[runs.length >> 1];

/** Times a whole process. */
function run(...args) {
  const start = performance.now();
  const output = execFileSync(process.execPath, args);
  return { ...JSON.parse(output), wall: Math.round(performance.now() - start) };
}

function report(isMet, text) {
  console.log(`${isMet ? 'met   ' : 'MISSED'} ${text}`);
  if (!isMet) process.exitCode = 1;
}

const flat = await fileIn(flatHome);
const [ours, theirs] = [[], []];
for (let round = 0; round < ROUNDS; round++) {
  theirs.push(run(baseline, flatHome));
  ours.push(run(reader, flat));
}
const ratio = median(theirs) / median(ours);
report(ratio >= 2, `read: ${median(ours)} ms against ${median(theirs)} ms, ${ratio.toFixed(1)}×`);
const stall = Math.max(...ours.map((it) => it.stallMs));
report(stall <= 50, `read: the longest stall is ${stall} ms`);

const huge = run(reader, await fileIn(hugeHome), 'stream');
report(huge.peakMB < 200, `stream: ${huge.peakMB} MB, ${huge.wall} ms, ${huge.messages} messages`);
