// Any part of a result as a table, under the paths by which `expect` lines know its fields.
import { html } from "./dom.js";
import { figure, percent, shortFigure, timeFigure } from "./format.js";
import { table } from "./table.js";

/**
 * @param {unknown} value
 * @param {string} [path]
 * @returns {[string, unknown][]}
 */
function leavesOf(value, path = "") {
    if (typeof value !== "object" || value === null || Array.isArray(value)) return [[path, value]];
    return Object.entries(value).flatMap(([key, inner]) =>
        leavesOf(inner, path ? `${path}.${key}` : key),
    );
}

/**
 * @param {string} path
 * @param {unknown} value
 */
function counterText(path, value) {
    if (typeof value !== "number")
        return Array.isArray(value) ? value.join(", ") : String(value ?? "");
    if (path.endsWith("_ns")) return timeFigure(value);
    if (/(utilization|_rate)$/.test(path)) return percent(value);
    return Number.isInteger(value) ? figure(value) : shortFigure(value);
}

/**
 * Rows that hold only zero, false or nothing are left out.
 * @param {Record<string, unknown>} columns by their titles
 */
export function counterTable(columns) {
    const leaves = Object.entries(columns).map(([title, value]) => ({
        title,
        values: new Map(leavesOf(value)),
    }));
    const paths = [...new Set(leaves.flatMap(({ values }) => [...values.keys()]))].filter((path) =>
        leaves.some(({ values }) => values.get(path) && String(values.get(path))),
    );
    // A long path breaks after its dots and underscores.
    const breakable = (/** @type {string} */ path) =>
        path.split(/(?<=[._])/).map((piece) => [piece, html("wbr")]);

    return (
        paths.length > 0 &&
        table(
            "Counters",
            [
                { title: "Field", cell: breakable },
                ...leaves.map(({ title, values }) => ({
                    title,
                    cell: (/** @type {string} */ path) => counterText(path, values.get(path)),
                })),
            ],
            paths,
            Infinity,
        )
    );
}
