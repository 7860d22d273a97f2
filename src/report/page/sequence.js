// A sequence diagram: a column for each party, and a row for each message or note.
import { assign, choose, pressable, roving, svg, textWidth } from "./dom.js";
import { mostOf, sumOf } from "./lists.js";
import { fitted } from "./widgets.js";

/**
 * @typedef {object} Line a message; or a note, if `from` is `to`
 * @property {string} lead for the margin: a time, or the number of a step
 * @property {number} from
 * @property {number} to
 * @property {string} label
 * @property {boolean} [bad]
 * @property {boolean} [faint]
 * @property {boolean} [chosen]
 * @property {string} [title] says more
 * @property {() => void} [open] makes it a button
 */

/** @typedef {{parties: string[], lines: Line[]}} Sequence */

const LINE_PIXELS = 28;
const WIDEST_GAP = 240;

/**
 * The places of the columns: as far apart as their labels need, and further if there is room.
 * @param {Sequence} sequence
 * @param {number} room
 */
function placeParties({ parties, lines }, room) {
    const margin = mostOf(lines.map((line) => textWidth(line.lead))) + 12;
    const reach = parties.map(
        (name, party) =>
            12 +
            mostOf(
                lines
                    .filter(({ from, to }) => from === party && to === party)
                    .map((it) => textWidth(it.label)),
                textWidth(name),
            ) /
                2,
    );
    const gaps = reach.slice(1).map((own, index) => own + reach[index] + 4);

    for (const { from, to, label } of lines) {
        const [left, right] = [Math.min(from, to), Math.max(from, to)];

        if (left < right)
            gaps[right - 1] += Math.max(0, textWidth(label) + 28 - sumOf(gaps.slice(left, right)));
    }
    const ends = margin + reach[0] + reach[parties.length - 1] + 4;
    const spare = Math.max(0, room - ends - sumOf(gaps)) / Math.max(gaps.length, 1);
    const widened = gaps.map((gap) => Math.max(gap, Math.min(gap + spare, WIDEST_GAP)));

    return {
        xs: parties.map((_, party) => margin + reach[0] + sumOf(widened.slice(0, party))),
        margin,
        width: Math.max(room, Math.floor(ends + sumOf(widened))),
    };
}

/**
 * @param {string} kind
 * @param {string} text
 * @param {number} x
 * @param {number} y
 * @param {number} height
 */
function boxedText(kind, text, x, y, height) {
    const width = textWidth(text) + height - 4;

    return svg(
        "g",
        { class: kind },
        svg("rect", { x: x - width / 2, y: y - height / 2, width, height, rx: 5 }),
        svg("text", { class: "middle", x, y: y + 4 }, text),
    );
}

/**
 * @param {string} label
 * @param {number} from
 * @param {number} to
 * @param {number} y
 */
function arrow(label, from, to, y) {
    const way = Math.sign(to - from);

    return svg(
        "g",
        { class: "arrow" },
        svg("path", { d: `M${from} ${y + 8}H${to - 7 * way}` }),
        svg("path", { class: "head", d: `M${to} ${y + 8}l${-9 * way} -4v8z` }),
        svg("text", { class: way > 0 ? null : "end", x: from + 10 * way, y: y + 1 }, label),
    );
}

/**
 * @param {Line} line
 * @param {number} y
 * @param {ReturnType<typeof placeParties>} places
 */
function drawLine({ lead, from, to, label, bad, faint, chosen, title }, y, { xs, margin, width }) {
    const kind = bad ? "row bad" : faint ? "row other" : "row";

    return svg(
        "g",
        { class: kind, "aria-current": chosen || null },
        title !== undefined && svg("title", {}, title),
        svg("rect", {
            class: "band",
            x: 1,
            y: y - 13,
            width: width - 2,
            height: LINE_PIXELS - 1,
            rx: 4,
        }),
        svg("text", { class: "lead end", x: margin - 6, y: y + 5 }, lead),
        from === to ? boxedText("note", label, xs[from], y, 20) : arrow(label, xs[from], xs[to], y),
    );
}

/**
 * The names of the parties are a drawing of their own, which stays while the rest scrolls.
 * @param {string} label
 * @param {Sequence} sequence
 * @param {number} room
 */
function drawSequence(label, sequence, room) {
    const { parties, lines } = sequence;
    const places = placeParties(sequence, room);
    const { xs, width } = places;
    const height = LINE_PIXELS * lines.length + 10;
    const drawing = svg(
        "svg",
        { class: "sequence", width, height, role: "group", "aria-label": label },
        svg("path", { class: "life", d: xs.map((x) => `M${x} 0V${height}`).join("") }),
    );

    lines.forEach((line, index) => {
        const { lead, from, to, open } = line;
        const row = drawLine(line, 6 + LINE_PIXELS * (index + 0.5), places);
        const way = from === to ? parties[from] : `${parties[from]} to ${parties[to]}`;
        const words = `${lead} ${way}: ${line.label}`.trim();

        drawing.append(assign(row, { role: "img", "aria-label": words }));
        if (open !== undefined) {
            pressable(row, words, () => {
                lines.forEach((other) => Object.assign(other, { chosen: other === line }));
                choose(drawing, row);
                open();
            });
        }
    });
    return [
        svg(
            "svg",
            { class: "sequence parties", width, height: 28, "aria-hidden": true },
            parties.map((name, party) => boxedText("party", name, xs[party], 14, 26)),
        ),
        roving(drawing),
    ];
}

/**
 * @param {string} label
 * @param {Sequence} sequence
 */
export function sequenceDiagram(label, sequence) {
    return fitted(label, (room) => drawSequence(label, sequence, room));
}

/**
 * Reads a diagram as results have it, which is as base/sequence.h draws it:
 *
 *        dev0          home
 *     1    |--RdOwn----->|
 *       [IE_GD]          |
 *
 * @param {string[]} rows
 * @returns {Sequence}
 */
export function readSequence([head, ...rows]) {
    const names = [...head.matchAll(/\S+/g)];
    const middleOf = (/** @type {RegExpMatchArray} */ found) =>
        (found.index ?? 0) + Math.floor(found[0].length / 2);
    const partyAt = (/** @type {number} */ x) => names.findIndex((name) => middleOf(name) === x);

    const lines = rows.flatMap((row) => {
        const found = /\|--(.+?)-+>\||\|<-+(.+)--\||\[(.+)\]/.exec(row);

        if (found === null) return [];
        const [whole, rightwards, leftwards, note] = found;
        const ends =
            note !== undefined
                ? [middleOf(found), middleOf(found)]
                : [found.index, found.index + whole.length - 1];
        const [from, to] = (leftwards !== undefined ? ends.reverse() : ends).map(partyAt);

        return {
            lead: row.split(/[|[]/)[0].trim(),
            from,
            to,
            label: rightwards ?? leftwards ?? note,
        };
    });

    return { parties: names.map((name) => name[0]), lines };
}
