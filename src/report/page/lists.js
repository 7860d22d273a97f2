// Sums and groups. A list may be too long to spread as the arguments of Math.max().

/** @param {number[]} values */
export function sumOf(values) {
    return values.reduce((sum, value) => sum + value, 0);
}

/** @param {number[]} values */
export function mostOf(values, least = 0) {
    return values.reduce((most, value) => Math.max(most, value), least);
}

/** @param {number[]} values */
export function leastOf(values) {
    return values.reduce((least, value) => Math.min(least, value), Infinity);
}

/**
 * A sorted copy, with the largest first. Equal items keep their order.
 * @template T
 * @param {T[]} items
 * @param {(item: T) => number} sizeOf
 */
export function largestFirst(items, sizeOf) {
    return [...items].sort((a, b) => sizeOf(b) - sizeOf(a));
}

/**
 * The groups are in the order of their first items.
 * @template T, K
 * @param {T[]} items
 * @param {(item: T) => K} keyOf
 */
export function groupBy(items, keyOf) {
    /** @type {Map<K, T[]>} */
    const groups = new Map();

    for (const item of items) {
        const key = keyOf(item);
        const group = groups.get(key) ?? [];

        group.push(item);
        groups.set(key, group);
    }
    return groups;
}
