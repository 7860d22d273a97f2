// Bars for the cells of tables.
import { html } from "./dom.js";
import { percent } from "./format.js";

/** @typedef {{name: string, colour: string, share: number, striped?: boolean}} Share */

/**
 * The shares of a whole, side by side. What they leave stays empty.
 * @param {Share[]} shares
 * @param {boolean} [inPercent] their names go with their shares
 */
export function shareBar(shares, inPercent = true) {
    const present = shares.filter(({ share }) => share > 0);
    const words = present.map(({ name, share }) =>
        inPercent ? `${name} ${percent(share)}` : name,
    );

    return html(
        "div",
        { class: "shares", role: "img", "aria-label": words.join(", ") || "nothing" },
        present.map(({ colour, share, striped }, index) =>
            html("i", {
                class: striped ? "striped" : null,
                title: words[index],
                "--colour": colour,
                "--share": share,
            }),
        ),
    );
}
