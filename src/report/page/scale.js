// Maps values to pixels, and chooses the ticks of an axis.

/**
 * @typedef {object} Scale
 * @property {(value: number) => number} at
 * @property {(pixel: number) => number} valueAt
 * @property {number[]} ticks
 */

/**
 * The least of 1, 2 and 5 times a power of ten that is at least `least`.
 * @param {number} least
 */
function roundStep(least) {
    const power = 10 ** Math.floor(Math.log10(least));

    return power * ([1, 2, 5].find((factor) => factor * power >= least) ?? 10);
}

/**
 * @param {[number, number]} range
 * @param {[number, number]} pixels
 * @param {number} gap the least pixels from tick to tick
 * @param {{round?: boolean, whole?: boolean}} [options] the range ends on ticks; they are integers
 * @returns {Scale}
 */
export function linearScale([least, most], [start, end], gap, options = {}) {
    const { round, whole } = options;
    const span = most > least ? most - least : 1;
    const step = Math.max(roundStep((span * gap) / Math.abs(end - start)), whole ? 1 : 0);
    const low = round ? Math.floor(least / step) * step : least;
    const high = round ? Math.ceil((least + span) / step) * step : least + span;
    const first = Math.ceil(low / step - 1e-9);

    return {
        at: (value) => start + ((end - start) * (value - low)) / (high - low),
        valueAt: (pixel) => low + ((high - low) * (pixel - start)) / (end - start),
        ticks: Array.from({ length: Math.floor(high / step + 1e-9) - first + 1 }, (_, index) =>
            Number(((first + index) * step).toPrecision(12)),
        ),
    };
}

/**
 * Ticks are at powers of ten, and at twice and five times those if there is room.
 * @param {[number, number]} range above zero
 * @param {[number, number]} pixels
 * @param {number} gap
 * @returns {Scale}
 */
export function logScale([least, most], pixels, gap) {
    const powers = linearScale([Math.log10(least), Math.log10(most)], pixels, gap, { whole: true });
    const decade = Math.abs(powers.at(1) - powers.at(0));
    const finer = [];

    for (let power = Math.floor(Math.log10(least)); 10 ** power <= most; power++)
        finer.push(...[1, 2, 5].map((factor) => factor * 10 ** power));
    return {
        at: (value) => powers.at(Math.log10(Math.max(value, least))),
        valueAt: (pixel) => 10 ** powers.valueAt(pixel),
        ticks:
            decade * Math.log10(2) >= gap
                ? finer.filter((tick) => tick >= least && tick <= most)
                : powers.ticks.map((power) => 10 ** power),
    };
}
