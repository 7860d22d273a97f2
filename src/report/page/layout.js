// Lays a graph out in columns, by the distance from its roots.
import { groupBy, sumOf } from "./lists.js";

/**
 * @template T
 * @param {[T, T][]} edges
 */
export function neighboursOf(edges) {
    const ends = groupBy(
        edges.flatMap(([a, b]) => [
            [a, b],
            [b, a],
        ]),
        ([from]) => from,
    );

    return new Map([...ends].map(([node, pairs]) => [node, pairs.map(([, to]) => to)]));
}

/**
 * The hops to each node from the nearest root. What no root reaches begins anew, at its first node.
 * An edge then joins two nodes of one column, or of columns that are next to each other.
 * @template T
 * @param {T[]} nodes
 * @param {T[]} roots
 * @param {Map<T, T[]>} neighbours
 */
export function columnsOf(nodes, roots, neighbours) {
    /** @type {Map<T, number>} */
    const columns = new Map();

    for (const starts of [roots, ...nodes.map((node) => [node])]) {
        const queue = starts.filter((node) => !columns.has(node));

        queue.forEach((node) => columns.set(node, 0));
        for (const node of queue) {
            for (const next of neighbours.get(node) ?? []) {
                if (!columns.has(next)) {
                    columns.set(next, (columns.get(node) ?? 0) + 1);
                    queue.push(next);
                }
            }
        }
    }
    return columns;
}

/**
 * The row of each node, which need not be whole. From the tallest column outwards, each node gets
 * as near to the middle of its neighbours as the others allow, so that few edges cross.
 * @template T
 * @param {T[][]} columns
 * @param {Map<T, T[]>} neighbours
 */
export function rowsOf(columns, neighbours) {
    const height = columns.reduce((most, column) => Math.max(most, column.length), 0);
    const tallest = columns.findIndex((column) => column.length === height);
    /** @type {Map<T, number>} */
    let rows = new Map();

    /** @param {T[]} column */
    const place = (column) => {
        const wishes = column
            .map((node, index) => {
                const placed = (neighbours.get(node) ?? []).flatMap(
                    (other) => rows.get(other) ?? [],
                );

                return {
                    node,
                    row:
                        placed.length > 0
                            ? sumOf(placed) / placed.length
                            : index + (height - column.length) / 2,
                };
            })
            .sort((a, b) => a.row - b.row);

        spread(
            wishes.map(({ row }) => row),
            height,
        ).forEach((row, index) => rows.set(wishes[index].node, row));
    };

    // The first pass only finds a good order for the tallest column.
    [...columns, columns[tallest]].forEach(place);
    rows = new Map([...rows].filter(([node]) => columns[tallest].includes(node)));
    [...columns.slice(0, tallest).reverse(), ...columns.slice(tallest + 1)].forEach(place);
    return { rows, height };
}

/**
 * The rows that are nearest to rising wishes, at least one apart, and from 0 to `height` - 1.
 * Neighbours that would overlap form a block, which sits at the mean of their wishes.
 * @param {number[]} wishes
 * @param {number} height
 */
function spread(wishes, height) {
    /** @type {{shift: number, count: number}[]} */
    const blocks = [];

    wishes.forEach((wish, index) => {
        let block = { shift: wish - index, count: 1 };

        while (blocks.length > 0 && blocks[blocks.length - 1].shift >= block.shift) {
            const [last] = blocks.splice(-1);
            const count = last.count + block.count;

            block = { shift: (last.shift * last.count + block.shift * block.count) / count, count };
        }
        blocks.push(block);
    });
    return blocks
        .flatMap(({ shift, count }) => Array(count).fill(shift))
        .map((shift, index) => index + Math.max(0, Math.min(shift, height - wishes.length)));
}
