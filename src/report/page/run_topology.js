// The topology of a run, and beside it the counters of whatever is chosen there.
import { counterTable } from "./counters.js";
import { button, fill, html } from "./dom.js";
import { bundlesOf, foldedGraph } from "./folding.js";
import { counted, percent } from "./format.js";
import { groupBy, largestFirst, mostOf } from "./lists.js";
import { loadOf } from "./run_model.js";
import { numberColumn, table } from "./table.js";
import { drawTopology, loadLegend } from "./topology.js";
import { disclosure, fitted, remark } from "./widgets.js";

/** @typedef {import("./recording").Part} Part */
/** @typedef {import("./recording").Wire} Wire */
/** @typedef {import("./folding.js").Bundle} Bundle */

const MOST_UNFOLDED = 256;

/** The panel beside the drawing. */
class Inspector {
    /** @param {import("./run.js").Run} run */
    constructor({ result, recording }) {
        const ends = recording.links.flatMap((wire) => wire.ends.map((end) => ({ end, wire })));

        this.result = result;
        this.ends = groupBy(ends, ({ end }) => end);
        this.panel = html("div", {
            class: "card counters",
            role: "region",
            "aria-label": "Counters",
            tabindex: 0,
        });
        /** @type {Part | Wire | undefined} the first of what it shows */
        this.chosen = undefined;
    }

    /** @param {Wire[]} wires */
    load(wires) {
        return mostOf(wires.map(({ name }) => loadOf(this.result.links[name])));
    }

    /** @param {Part} part */
    wiresOf({ name }) {
        return (this.ends.get(name) ?? []).map(({ wire }) => wire);
    }

    /**
     * @param {Part | Wire} first
     * @param {string} heading
     * @param {...import("./dom.js").Child} body
     */
    show(first, heading, ...body) {
        const hadFocus = this.panel.contains(document.activeElement);

        this.chosen = first;
        fill(this.panel, html("h3", {}, heading), ...body).scrollTop = 0;
        if (hadFocus) this.panel.focus();
    }

    /** @param {Wire[]} wires */
    wireTable(wires) {
        return table(
            "Links",
            [
                {
                    title: "Link",
                    cell: (wire) =>
                        button(wire.name, () => this.showWires([wire]), { class: "link" }),
                },
                { title: "Between", cell: (wire) => wire.ends.join(" – ") },
                numberColumn("Full", (wire) => this.load([wire]), percent),
            ],
            largestFirst(wires, (wire) => this.load([wire])),
        );
    }

    /** @param {Wire[]} wires */
    showWires(wires) {
        const [{ name, ends }] = wires;
        const { down, up, ...whole } = this.result.links[name] ?? {};

        if (wires.length > 1) {
            this.show(wires[0], counted(wires.length, "link"), this.wireTable(wires));
            return;
        }
        this.show(
            wires[0],
            `Link ${name}`,
            remark(`Down is from ${ends[0]} to ${ends[1]}. Zeros are left out.`),
            counterTable({ Down: down, Up: up }),
            counterTable({ Value: whole }),
        );
    }

    /** @param {Part} part */
    showPart(part) {
        const { components } = this.result;
        const inner = Object.keys(components).filter((name) => name.startsWith(`${part.name}.`));
        const wires = this.wiresOf(part);

        this.show(
            part,
            part.name,
            remark("Zeros are left out."),
            counterTable({ Value: components[part.name] }),
            inner.map((name) => disclosure(name, () => counterTable({ Value: components[name] }))),
            wires.length > 0 &&
                disclosure(counted(wires.length, "link"), () => this.wireTable(wires)),
        );
    }

    /**
     * @param {string} heading
     * @param {Part[]} parts
     */
    showParts(heading, parts) {
        const load = (/** @type {Part} */ part) => this.load(this.wiresOf(part));

        this.show(
            parts[0],
            heading,
            table(
                "Members",
                [
                    {
                        title: "Member",
                        cell: (part) =>
                            button(part.name, () => this.showPart(part), { class: "link" }),
                    },
                    numberColumn("Its fullest link", load, percent),
                ],
                parts,
            ),
        );
    }
}

/**
 * A switch for each bundle that began folded, unless it is too large to draw.
 * @param {Bundle[]} bundles
 * @param {() => void} redraw
 */
function foldingControls(bundles, redraw) {
    const folded = bundles.filter(({ isOpen, parts }) => !isOpen && parts.length <= MOST_UNFOLDED);

    return (
        folded.length > 0 &&
        html(
            "div",
            { class: "control" },
            "Unfold",
            folded.map((bundle) => {
                const toggle = button(
                    `${bundle.name} × ${bundle.parts.length}`,
                    () => {
                        bundle.isOpen = !bundle.isOpen;
                        toggle.setAttribute("aria-pressed", String(bundle.isOpen));
                        redraw();
                    },
                    { "aria-pressed": false },
                );

                return toggle;
            }),
        )
    );
}

/**
 * @param {import("./run.js").Run} run
 * @returns {import("./frame.js").Section}
 */
export function topologySection(run) {
    const {
        result,
        recording: { parts, links: wires },
    } = run;
    const bundles = bundlesOf(parts, wires);
    const noticed = new Set(result.checks.violations.map(({ part }) => part.split(".")[0]));
    const inspector = new Inspector(run);
    const map = html("div");
    /** @type {Omit<import("./topology.js").Topology, "columns" | "edges">} */
    const behaviour = {
        stateOf: (edge) => ({
            load: inspector.load(edge.wires),
            failed: edge.wires.every(({ name }) => result.links[name]?.failed),
        }),
        hasViolation: (vertex) => vertex.parts.some(({ name }) => noticed.has(name)),
        isChosen: (item) =>
            ("wires" in item ? item.wires : item.parts).some((it) => it === inspector.chosen),
        open: (item) => {
            if ("wires" in item) inspector.showWires(item.wires);
            else if (item.parts.length > 1) inspector.showParts(item.name, item.parts);
            else inspector.showPart(item.parts[0]);
        },
    };
    const redraw = () =>
        fill(
            map,
            fitted("Topology", (room) =>
                drawTopology({ ...foldedGraph(bundles, wires), ...behaviour }, room),
            ),
        );

    if (wires.length > 0)
        inspector.showWires(largestFirst(wires, (wire) => inspector.load([wire])).slice(0, 1));
    else if (parts.length > 0) inspector.showPart(parts[0]);
    return {
        id: "topology",
        title: "Topology",
        lead: "Links are coloured by how full they were. Choose a part or a link for its counters.",
        body: html(
            "div",
            { class: "beside" },
            html(
                "div",
                { class: "card map" },
                foldingControls(bundles.flat(), redraw),
                redraw(),
                loadLegend(),
            ),
            inspector.panel,
        ),
    };
}
