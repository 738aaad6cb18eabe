// @ts-check
// Lists, grouped and in words.

/**
 * As the engine lists them: "Ayla, Brand and 3 more", with at most `most` by name.
 * @type {(words: string[], most?: number) => string}
 */
export function listed(words, most = words.length) {
  const more = words.length > most ? [`${words.length - most} more`] : [];
  return new Intl.ListFormat("en-GB").format([...words.slice(0, most), ...more]);
}

/**
 * As `Map.groupBy`, which browsers from before 2024 lack.
 * @type {<T, K>(items: T[], keyOf: (item: T) => K) => Map<K, T[]>}
 */
export function grouped(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.get(key)?.push(item)) groups.set(key, [item]);
  }
  return groups;
}
