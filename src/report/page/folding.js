// Folds the parts of a large system into a graph that is small enough to read.
import { columnsOf, neighboursOf } from "./layout.js";
import { groupBy } from "./lists.js";

/** @typedef {import("./recording").Part} Part */
/** @typedef {import("./recording").Wire} Wire */

/**
 * @typedef {object} Bundle parts of one column and kind, which can be drawn as one
 * @property {string} name
 * @property {number} column
 * @property {Part[]} parts
 * @property {boolean} isOpen
 */

/** @typedef {{name: string, parts: Part[], bundle: Bundle}} Vertex a part, or a folded bundle */
/** @typedef {{ends: [Vertex, Vertex], wires: Wire[]}} Edge its ends are from left to right */

const MOST_IN_COLUMN = 12;
const ROOT_KINDS = ["host", "genz-requester"];

/**
 * A column's groups are its bundles; or its kinds, if that still leaves too many.
 * @param {Part[]} parts
 * @param {number} column
 * @returns {Bundle[]}
 */
function bundleColumn(parts, column) {
    const groups = groupBy(parts, (part) => part.group ?? part.name);
    const bundles = [
        ...(groups.size > MOST_IN_COLUMN ? groupBy(parts, (part) => part.kind) : groups),
    ].map(([name, members]) => ({ name, column, parts: members, isOpen: false }));
    let shown = bundles.length;

    for (const bundle of [...bundles].sort((a, b) => a.parts.length - b.parts.length)) {
        shown += bundle.parts.length - 1;
        bundle.isOpen = bundle.parts.length === 1 || shown <= MOST_IN_COLUMN;
    }
    return bundles;
}

/**
 * The bundles of each column. Those that there is room for are open.
 * @param {Part[]} parts
 * @param {Wire[]} wires
 */
export function bundlesOf(parts, wires) {
    const roots = parts.filter(({ kind }) => ROOT_KINDS.includes(kind));
    const columns = columnsOf(
        parts.map(({ name }) => name),
        roots.map(({ name }) => name),
        neighboursOf(wires.map(({ ends }) => ends)),
    );

    return [...groupBy(parts, ({ name }) => columns.get(name) ?? 0)]
        .sort(([a], [b]) => a - b)
        .map(([column, members]) => bundleColumn(members, column));
}

/**
 * All the links between two vertices are one edge. Those within a vertex are left out.
 * @param {Bundle[][]} bundles
 * @param {Wire[]} wires
 * @returns {{columns: Vertex[][], edges: Edge[]}}
 */
export function foldedGraph(bundles, wires) {
    const columns = bundles.map((column) =>
        column.flatMap((bundle) =>
            bundle.isOpen
                ? bundle.parts.map((part) => ({ name: part.name, parts: [part], bundle }))
                : { name: `${bundle.name} × ${bundle.parts.length}`, parts: bundle.parts, bundle },
        ),
    );
    const vertices = columns.flat();
    const indexOf = new Map(
        vertices.flatMap(({ parts }, index) => parts.map(({ name }) => [name, index])),
    );
    const endsOf = (/** @type {Wire} */ wire) =>
        wire.ends.map((name) => indexOf.get(name) ?? 0).sort((a, b) => a - b);

    return {
        columns,
        edges: [...groupBy(wires, (wire) => endsOf(wire).join()).values()].flatMap((between) => {
            const [left, right] = endsOf(between[0]);

            return left === right
                ? []
                : { ends: [vertices[left], vertices[right]], wires: between };
        }),
    };
}
