export function cached<Key, Value>(cache: Map<Key, Value>, key: Key, compute: () => Value): Value {
  if (!cache.has(key)) cache.set(key, compute());
  return cache.get(key) as Value;
}

/** Remembers a pure function's results for as long as its first argument lives. A second argument is part of the key. */
export function memo<Owner extends object, Value, Key = void>(
  compute: (owner: Owner, key: Key) => Value,
): (owner: Owner, key: Key) => Value {
  const byOwner = new WeakMap<Owner, Map<Key, Value>>();
  return (owner, key) => {
    let values = byOwner.get(owner);
    if (!values) {
      values = new Map();
      byOwner.set(owner, values);
    }
    if (!values.has(key)) values.set(key, compute(owner, key));
    return values.get(key) as Value;
  };
}
