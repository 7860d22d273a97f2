// What each link carried.
import { shareBar } from "./bars.js";
import { counted, percent } from "./format.js";
import { groupBy, largestFirst, sumOf } from "./lists.js";
import { WAYS } from "./run_model.js";
import { numberColumn, table } from "./table.js";
import { card, disclosure, legend, seriesColour } from "./widgets.js";

/** @typedef {import("./recording").Wire} Wire */
/** @typedef {{title: string, way: string, busy: number, shares: Record<string, number>}} Filling */

const MOST_UNGROUPED_LINKS = 6;

function contents() {
    return [
        { key: "data", name: "Data", colour: seriesColour(0) },
        { key: "headers", name: "Headers", colour: seriesColour(4) },
        { key: "io_data", name: "I/O data", colour: seriesColour(2) },
        { key: "io_other", name: "Other I/O", colour: seriesColour(6) },
        { key: "macs", name: "MACs", colour: seriesColour(1) },
        { key: "control", name: "Control", colour: seriesColour(3) },
        { key: "almps", name: "ALMPs", colour: seriesColour(7) },
        { key: "replays", name: "Replays", colour: seriesColour(5) },
        { key: "empty", name: "Empty slots", colour: "var(--axis)", striped: true },
    ];
}

/**
 * A row for each way in which some of these links sent anything.
 * @param {import("./run.js").Run} run
 * @param {string} title
 * @param {Wire[]} wires
 * @returns {Filling[]}
 */
function fillingsOf({ result, recording }, title, wires) {
    const ends = wires[0].ends.map((name, end) =>
        wires.every((wire) => wire.ends[end] === name)
            ? name
            : (recording.parts.find((part) => part.name === name)?.group ?? "others"),
    );

    return WAYS.flatMap((way) => {
        const bytes = contents().map(({ key }) =>
            sumOf(wires.map((wire) => wire.fill?.[way][key] ?? 0)),
        );
        const total = sumOf(bytes);
        const [from, to] = way === "down" ? ends : [...ends].reverse();

        return total === 0
            ? []
            : {
                  title,
                  way: `${from} → ${to}`,
                  busy:
                      sumOf(wires.map(({ name }) => result.links[name][way].utilization ?? 0)) /
                      wires.length,
                  shares: Object.fromEntries(
                      contents().map(({ key }, index) => [key, bytes[index] / total]),
                  ),
              };
    });
}

/** @param {Filling[][]} links the rows of each */
function fillTable(links) {
    const rows = largestFirst(links, (ways) => Math.max(0, ...ways.map(({ busy }) => busy))).flat();
    const present = contents().filter(({ key }) => rows.some(({ shares }) => shares[key] > 0));

    return [
        table(
            "What filled the links",
            [
                { title: "Link", cell: (row) => row.title, kind: "name" },
                { title: "Way", cell: (row) => row.way, kind: "name" },
                numberColumn("Sending", (row) => row.busy, percent),
                {
                    title: "What it sent",
                    kind: "wide",
                    cell: ({ shares }) =>
                        shareBar(present.map((it) => ({ ...it, share: shares[it.key] }))),
                },
                ...present.map(({ key, name }) =>
                    numberColumn(name, (/** @type {Filling} */ row) => row.shares[key], percent),
                ),
            ],
            rows,
        ),
        legend(
            present.map(({ name, colour, striped }) => ({
                name,
                colour,
                shape: striped ? "striped" : "box",
            })),
        ),
    ];
}

/**
 * @param {import("./run.js").Run} run
 * @returns {import("./frame.js").Section | null}
 */
export function fillSection(run) {
    const { links } = run.recording;
    const groups = groupBy(links, ({ name, group }) =>
        links.length > MOST_UNGROUPED_LINKS ? (group ?? name) : name,
    );
    const rows = [...groups].map(([name, wires]) =>
        fillingsOf(run, wires.length > 1 ? `${name} × ${wires.length}` : wires[0].name, wires),
    );

    if (rows.flat().length === 0) return null;
    return {
        id: "links",
        title: "What filled the links",
        link: "Links",
        lead: "The share of its workloads' time in which each link sent, and what its bytes were.",
        body: card(
            null,
            fillTable(rows),
            groups.size < links.length &&
                disclosure(`All ${counted(links.length, "link")}`, () =>
                    fillTable(links.map((wire) => fillingsOf(run, wire.name, [wire]))),
                ),
        ),
    };
}
