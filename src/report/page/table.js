// A table that sorts by any column, and shows a long list a part at a time.
import { button, choose, fill, html } from "./dom.js";
import { figure } from "./format.js";
import { card, scroller } from "./widgets.js";

/**
 * @template T
 * @typedef {object} Column
 * @property {string} title
 * @property {(row: T) => import("./dom.js").Child} cell
 * @property {(row: T) => import("./format.js").Figure} [size] sorts it, with the largest first
 * @property {string} [kind] "number" is set right, "name" stays on one line, "wide" takes the rest
 */

const FIRST_ROWS = 12;
const FURTHER_ROWS = 200;

/**
 * @template T
 * @param {string} title
 * @param {(row: T) => import("./format.js").Figure} size
 * @param {(value: import("./format.js").Figure) => string} [format]
 * @returns {Column<T>}
 */
export function numberColumn(title, size, format = figure) {
    return { title, cell: (row) => format(size(row)), size, kind: "number" };
}

/**
 * @template T
 * @param {Column<T>[]} columns
 * @param {T} row
 */
function tableRow(columns, row) {
    return html(
        "tr",
        {},
        columns.map(({ cell, kind }, index) =>
            index === 0
                ? html("th", { class: kind, scope: "row" }, cell(row))
                : html("td", { class: kind }, cell(row)),
        ),
    );
}

/**
 * @template T
 * @param {string} label
 * @param {(Column<T> | false)[]} wanted
 * @param {T[]} rows
 */
export function table(label, wanted, rows, firstRows = FIRST_ROWS) {
    const columns = wanted.flatMap((column) => column || []);
    const body = html("tbody");
    const more = button("", () => show(order, shown + FURTHER_ROWS), { class: "more" });
    const heads = columns.map(({ title, size, kind }, index) =>
        html(
            "th",
            { class: kind, scope: "col" },
            size !== undefined && rows.length > 2 ? button(title, () => sort(index, size)) : title,
        ),
    );
    let order = rows;
    let shown = 0;

    /**
     * @param {T[]} sorted
     * @param {number} count
     */
    function show(sorted, count) {
        [order, shown] = [sorted, Math.min(count, rows.length)];
        fill(
            body,
            order.slice(0, shown).map((row) => tableRow(columns, row)),
        );
        fill(more, `Show more (${figure(shown)} of ${figure(rows.length)})`);
        more.hidden = shown === rows.length;
    }

    /**
     * @param {number} index
     * @param {(row: T) => import("./format.js").Figure} size
     */
    function sort(index, size) {
        const sign = heads[index].getAttribute("aria-sort") === "descending" ? 1 : -1;

        heads.forEach((head) => head.removeAttribute("aria-sort"));
        heads[index].setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
        show(
            [...rows].sort((a, b) => sign * ((size(a) ?? -1) - (size(b) ?? -1))),
            shown,
        );
    }

    show(rows, rows.length <= firstRows + 2 ? rows.length : firstRows);
    return html(
        "div",
        {},
        scroller(
            label,
            html("table", { "aria-label": label }, html("thead", {}, html("tr", {}, heads)), body),
        ),
        more,
    );
}

/**
 * A table whose first column has a button for each row, and below it a view of the chosen row.
 * @template T
 * @param {string} label
 * @param {(row: T) => string} nameOf
 * @param {(Column<T> | false)[]} columns
 * @param {T[]} rows not empty
 * @param {(row: T) => import("./dom.js").Child} draw
 */
export function picker(label, nameOf, columns, rows, draw) {
    let [chosen] = rows;
    const view = html("div", { class: "stack" }, draw(chosen));
    const cell = (/** @type {T} */ row) => {
        const element = button(
            nameOf(row),
            () => {
                chosen = row;
                choose(list, element);
                fill(view, draw(row));
            },
            { class: "link", "aria-current": row === chosen || null },
        );

        return element;
    };
    const list = table(label, [{ title: label, cell, kind: "name" }, ...columns], rows, 6);

    list.classList.add("picker");
    return [card(null, list), view];
}
