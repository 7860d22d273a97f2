// What every report has: a header with its verdict, a row of links, and its sections.
import { button, fill, html } from "./dom.js";

/** @typedef {import("./dom.js").Child} Child */
/** @typedef {"good" | "bad" | "open" | "plain"} Tone */

/**
 * @typedef {object} About what the command says of any report
 * @property {string} view
 * @property {string} version
 * @property {string | null} subject
 * @property {string | null} command null if a program made the report
 * @property {{name: string, label: string, is_wait: boolean}[]} stages
 */

/**
 * @typedef {object} Section
 * @property {string} id
 * @property {string} title
 * @property {string} [link] its name in the row of links, if that is shorter
 * @property {string} [lead] says how to read it
 * @property {Child} body
 */

/**
 * @typedef {object} View
 * @property {string} title
 * @property {string | null} [subtitle]
 * @property {[Tone, string]} verdict
 * @property {Child} summary the first screen
 * @property {(Section | null)[]} sections null for one with nothing to show
 */

/**
 * A word with a sign, so that its colour is not all that tells.
 * @param {Tone} tone
 * @param {string} words
 */
export function badge(tone, words) {
    const sign = { good: "✓", bad: "✕", open: "!", plain: "–" }[tone];

    return html(
        "span",
        { class: `badge ${tone}` },
        html("span", { "aria-hidden": true }, sign),
        words,
    );
}

function themeButton() {
    const root = document.documentElement;
    const isDark = () =>
        root.dataset.theme === "dark" ||
        (root.dataset.theme === undefined && matchMedia("(prefers-color-scheme: dark)").matches);
    const toggle = button(
        "Dark",
        () => {
            root.dataset.theme = isDark() ? "light" : "dark";
            toggle.setAttribute("aria-pressed", String(isDark()));
        },
        { id: "theme", "aria-pressed": isDark() },
    );

    return toggle;
}

/** @param {Section} section */
function drawSection({ id, title, lead, body }) {
    return html(
        "section",
        { id, "aria-labelledby": `${id}-title` },
        html("h2", { id: `${id}-title` }, title),
        lead !== undefined && html("p", { class: "lead" }, lead),
        body,
    );
}

/**
 * @param {About} about
 * @param {View} view
 */
export function showView(about, view) {
    const sections = view.sections.flatMap((section) => section ?? []);
    const links = sections.map(({ id, title, link }) =>
        html("a", { href: `#${id}` }, link ?? title),
    );

    document.title = `${view.title} · flitsim ${about.view}`;
    fill(
        document.body,
        html(
            "header",
            { class: "bar" },
            html(
                "div",
                {},
                html(
                    "a",
                    { class: "brand", href: "#top" },
                    html("b", {}, "flitsim"),
                    ` ${about.view}`,
                ),
                html("nav", { "aria-label": "Sections" }, links),
                themeButton(),
            ),
        ),
        html(
            "main",
            {},
            html(
                "section",
                { id: "summary", "aria-label": "Summary" },
                html(
                    "div",
                    { class: "heading" },
                    html("h1", {}, view.title),
                    badge(...view.verdict),
                ),
                view.subtitle ? html("p", { class: "lead" }, view.subtitle) : null,
                view.summary,
            ),
            sections.map(drawSection),
        ),
    );
}
