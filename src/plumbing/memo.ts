interface Cache<Key, Value> {
  has(key: Key): boolean;
  get(key: Key): Value | undefined;
  set(key: Key, value: Value): unknown;
}

export function cached<Key, Value>(cache: Cache<Key, Value>, key: Key, compute: () => Value): Value {
  const known = cache.get(key);
  if (known !== undefined || cache.has(key)) return known as Value;
  const value = compute();
  cache.set(key, value);
  return value;
}

/** Remembers a pure function's results for as long as its first argument lives. A second argument is part of the key. */
export function memo<Owner extends object, Value, Key = void>(
  compute: (owner: Owner, key: Key) => Value,
): (owner: Owner, key: Key) => Value {
  const [alone, keyed] = [new WeakMap<Owner, Value>(), new WeakMap<Owner, Map<Key, Value>>()];
  return (owner, key) => {
    if (key === undefined) return alone.get(owner) ?? cached(alone, owner, () => compute(owner, key));
    const values = keyed.get(owner) ?? cached(keyed, owner, () => new Map());
    return values.get(key) ?? cached(values, key, () => compute(owner, key));
  };
}
