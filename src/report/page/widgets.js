// The small pieces of which sections are made.
import { button, fill, html, responsive } from "./dom.js";

/** @typedef {import("./dom.js").Child} Child */
/** @typedef {{label: string, value: string, note?: string}} Tile a unit follows a space */

/** @param {(Tile | null | false)[]} all */
export function tiles(all) {
    return html(
        "dl",
        { class: "tiles" },
        all.map((tile) => {
            if (!tile) return null;
            const [number, ...unit] = tile.value.split(" ");

            return html(
                "div",
                {},
                html("dt", {}, tile.label),
                html("dd", {}, number, unit.length > 0 && html("small", {}, ` ${unit.join(" ")}`)),
                tile.note !== undefined && html("dd", { class: "note" }, tile.note),
            );
        }),
    );
}

/**
 * A finding, set apart.
 * @param {import("./frame.js").Tone} tone
 * @param {string} heading
 * @param {...Child} body
 */
export function notice(tone, heading, ...body) {
    return html("div", { class: `notice ${tone}` }, html("h2", {}, heading), ...body);
}

/**
 * @param {string | null} heading
 * @param {...Child} body
 */
export function card(heading, ...body) {
    return html("div", { class: "card" }, heading !== null && html("h3", {}, heading), ...body);
}

/** @param {...Child} words */
export function remark(...words) {
    return html("p", { class: "remark" }, ...words);
}

/** @param {([string, Child] | null | false)[]} pairs */
export function facts(pairs) {
    return html(
        "dl",
        { class: "facts" },
        pairs.map((pair) => pair && [html("dt", {}, pair[0]), html("dd", {}, pair[1])]),
    );
}

/**
 * What may be wider than the page scrolls by itself, by the keyboard too.
 * @param {string} label
 * @param {Child} content
 */
export function scroller(label, content) {
    return html("div", { class: "scroller", role: "group", "aria-label": label }, content);
}

/**
 * A drawing that fits the page's width if it can, and scrolls otherwise.
 * @param {string} label
 * @param {(room: number) => Child} draw
 */
export function fitted(label, draw) {
    const scrollBarPixels = 16;

    return responsive((width) => scroller(label, draw(width - scrollBarPixels)));
}

/**
 * @param {string} label
 * @param {string} text
 */
export function listing(label, text) {
    return html("pre", { role: "group", "aria-label": label, tabindex: 0 }, text);
}

/** @param {string} command */
export function commandLine(command) {
    const code = html("code", {}, command);
    const copy = button(
        "Copy",
        () => {
            getSelection()?.selectAllChildren(code); // for Ctrl-C, where the browser refuses
            navigator.clipboard?.writeText(command).then(
                () => fill(copy, "Copied"),
                () => {},
            );
        },
        { "aria-live": "polite" },
    );

    return html("div", { class: "command" }, code, copy);
}

/**
 * Its content is made when it is first opened.
 * @param {Child} summary
 * @param {() => Child} make
 */
export function disclosure(summary, make) {
    const content = html("div");
    const details = html("details", {}, html("summary", {}, summary), content);

    details.addEventListener("toggle", () => fill(content, make()), { once: true });
    return details;
}

/**
 * A menu, and what it shows. With one choice there is no menu.
 * @template T
 * @param {string} label
 * @param {[string, T][]} choices not empty
 * @param {(choice: T) => Child} draw
 */
export function chooser(label, choices, draw) {
    const menu = html(
        "select",
        {},
        choices.map(([name]) => html("option", {}, name)),
    );
    const shown = html("div", { class: "stack" }, draw(choices[0][1]));

    menu.addEventListener("change", () => fill(shown, draw(choices[menu.selectedIndex][1])));
    return html(
        "div",
        { class: "stack" },
        choices.length > 1 && html("label", { class: "control" }, label, menu),
        shown,
    );
}

/**
 * @param {{name: string, colour: string, shape?: string}[]} entries
 */
export function legend(entries) {
    return html(
        "ul",
        { class: "legend" },
        entries.map(({ name, colour, shape }) =>
            html("li", {}, html("i", { class: shape ?? "box", "--colour": colour }), name),
        ),
    );
}

/**
 * The colours that tell series apart. They begin again after eight.
 * @param {number} index
 */
export function seriesColour(index) {
    return `var(--series-${index % 8})`;
}
