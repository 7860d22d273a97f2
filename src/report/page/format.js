// Figures for people, rounded as in the terminal's report.

export const NO_FIGURE = "–";

/** @typedef {number | null | undefined} Figure */

/** @type {Intl.NumberFormat[]} by decimals; making one takes far longer than using it */
const numberFormats = [];

/**
 * "1,234,567.8"
 * @param {Figure} value
 */
export function figure(value, decimals = 0) {
    if (value === null || value === undefined) return NO_FIGURE;
    if (numberFormats[decimals] === undefined) {
        const digits = { minimumFractionDigits: decimals, maximumFractionDigits: decimals };

        numberFormats[decimals] = new Intl.NumberFormat("en-US", digits);
    }
    return numberFormats[decimals].format(value);
}

/**
 * About three significant digits: "0", "0.123", "12.3", "1,234".
 * @param {Figure} value
 */
export function shortFigure(value) {
    return figure(value, value ? [0.9995, 9.995, 99.95].filter((step) => value < step).length : 0);
}

/**
 * The unit in which a time has at most three digits before its point.
 * @param {number} ns
 */
export function timeUnit(ns) {
    const step = [999.5, 999.5e3, 999.5e6].filter((limit) => ns >= limit).length;

    return { name: ["ns", "µs", "ms", "s"][step], ns: 1000 ** step };
}

/**
 * "12.3 µs"
 * @param {Figure} ns
 */
export function timeFigure(ns) {
    if (ns === null || ns === undefined) return NO_FIGURE;
    const unit = timeUnit(ns);

    return `${shortFigure(ns / unit.ns)} ${unit.name}`;
}

/**
 * "12%", or "<1%" for what is not quite nothing.
 * @param {Figure} share
 */
export function percent(share) {
    if (share === null || share === undefined) return NO_FIGURE;
    return share > 0 && share < 0.005 ? "<1%" : `${figure(100 * share)}%`;
}

/**
 * "1 link", "1,234 links"
 * @param {number} count
 * @param {string} noun
 */
export function counted(count, noun, plural = `${noun}s`) {
    return `${figure(count)} ${count === 1 ? noun : plural}`;
}

/**
 * A long name loses its middle: "very-l…ame12".
 * @param {string} name
 * @param {number} most characters
 */
export function clipped(name, most) {
    const tail = Math.floor((most - 1) / 2);

    return name.length <= most ? name : `${name.slice(0, most - tail - 1)}…${name.slice(-tail)}`;
}

/**
 * "a, b, c and 5 more"
 * @param {string[]} names
 */
export function listed(names, most = 3) {
    const shown =
        names.length > most + 1
            ? [...names.slice(0, most), `${figure(names.length - most)} more`]
            : names;

    return [shown.slice(0, -1).join(", "), ...shown.slice(-1)].filter(Boolean).join(" and ");
}

/** @param {string} words */
export function capitalized(words) {
    return words.charAt(0).toUpperCase() + words.slice(1);
}
