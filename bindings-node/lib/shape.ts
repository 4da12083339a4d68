/**
 * The way to some fields of a type: `true` for such a field, an object for the fields that lead to
 * one, and `[tag, variants]` for a union. An array has the shape of its items.
 */
export type Shape = true | Fields | readonly [string, Fields];
type Fields = { readonly [name: string]: Shape };
type Bag = Record<string, unknown>;

function resolve(shape: Shape | undefined, value: Bag): Fields {
  if (!Array.isArray(shape)) return (shape ?? {}) as Fields;
  const [tag, variants] = shape;
  return variants[value[tag] as string] ?? {};
}

/** Makes a `Date` of each field that `times` leads to, in place. */
export function revive<T>(value: T, times: Shape): T {
  if (times === true) return new Date(value as string) as T;
  if (Array.isArray(value)) {
    for (const item of value) revive(item, times);
  } else if (value) {
    const bag = value as Bag;
    const fields = resolve(times, bag);
    for (const name in fields) {
      if (bag[name] !== undefined) bag[name] = revive(bag[name], fields[name] as Shape);
    }
  }
  return value;
}

/** A copy with Rust's names, but for the vendor's JSON that `verbatim` leads to. */
export function snakeCased(value: unknown, verbatim?: Shape): unknown {
  if (verbatim === true || !value || typeof value !== 'object' || 'toJSON' in value) return value;
  if (Array.isArray(value)) return value.map((item) => snakeCased(item, verbatim));
  const fields = resolve(verbatim, value as Bag);
  const members = Object.entries(value).map(([name, member]) => [
    name.replace(/[A-Z]|\d+/g, (start) => `_${start.toLowerCase()}`),
    snakeCased(member, fields[name]),
  ]);
  return Object.fromEntries(members);
}
