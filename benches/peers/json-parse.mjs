// Calls JSON.parse on each of the files that stdin lists, or on each line of one that is a log.

import { readFileSync } from 'node:fs';

let values = 0;
for (const path of readFileSync(0, 'utf8').split('\n')) {
  const text = readFileSync(path, 'utf8');
  for (const value of path.endsWith('.jsonl') ? text.split('\n') : [text]) {
    if (value && JSON.parse(value)) values += 1;
  }
}
console.log(JSON.stringify({ values }));
