// Draws a folded graph of parts and links.
import { choose, pressable, roving, svg, textWidth } from "./dom.js";
import { clipped, counted, percent } from "./format.js";
import { neighboursOf, rowsOf } from "./layout.js";
import { largestFirst, mostOf } from "./lists.js";
import { legend } from "./widgets.js";

/** @typedef {import("./folding.js").Vertex} Vertex */
/** @typedef {import("./folding.js").Edge} Edge */
/** @typedef {{x: number, y: number}} Point */

/**
 * @typedef {object} Topology
 * @property {Vertex[][]} columns
 * @property {Edge[]} edges
 * @property {(edge: Edge) => {load: number, failed: boolean}} stateOf
 * @property {(vertex: Vertex) => boolean} hasViolation
 * @property {(item: Vertex | Edge) => boolean} isChosen
 * @property {(item: Vertex | Edge) => void} open
 */

const BOX_HEIGHT = 38;
const ARC_PIXELS = 36; // how far an edge within a column swings out
const MOST_FANNED = 16; // rows
const LOAD_STEPS = [0, 0.1, 0.4, 0.7, 0.9];

/** @type {Record<string, string>} */
const KIND_NAMES = {
    type1: "Type 1",
    type2: "Type 2",
    type3: "Type 3",
    pcie: "PCIe",
    "genz-requester": "requester",
    "genz-memory": "memory",
    "genz-switch": "switch",
    "genz-manager": "manager",
};

export function loadLegend() {
    return legend([
        ...LOAD_STEPS.map((least, step) => ({
            name: `${100 * least}–${percent(LOAD_STEPS[step + 1] ?? 1)}`,
            colour: `var(--load-${step})`,
            shape: "line",
        })),
        { name: "failed", colour: "var(--bad)", shape: "dashed" },
    ]);
}

/**
 * @param {Topology} topology
 * @param {number} room
 */
function layOutTopology({ columns, edges }, room) {
    const neighbours = neighboursOf(edges.map(({ ends }) => ends));
    const { rows, height } = rowsOf(columns, neighbours);
    const boxWidth =
        20 +
        mostOf(
            columns.flat().map(({ name }) => textWidth(clipped(name, 18))),
            52,
        );
    const hasArcs = edges.some(
        ({ ends: [a, b] }) => a.bundle.column === 0 && b.bundle.column === 0,
    );
    const margin = hasArcs ? ARC_PIXELS + 12 : 8;
    const inner = room - margin - 8 - boxWidth;
    const pitch = Math.max(
        boxWidth + 38,
        Math.min(inner / Math.max(columns.length - 1, 1), boxWidth + 240),
    );
    const span = pitch * (columns.length - 1);
    const left = margin + Math.max(0, inner - span) / 2 + boxWidth / 2;
    const rowPixels = height > 6 ? 46 : 68;

    return {
        neighbours,
        boxWidth,
        width: Math.max(room, Math.floor(margin + span + boxWidth + 8)),
        height: rowPixels * height + 12,
        // In a tall drawing, a vertex that has its column to itself reaches from top to bottom.
        placeOf: (/** @type {Vertex} */ vertex) => {
            const { column } = vertex.bundle;
            const isTall = height > MOST_FANNED && columns[column].length === 1;
            const row = isTall ? 0 : (rows.get(vertex) ?? 0);

            return {
                x: left + pitch * column,
                y: 4 + rowPixels * (row + 0.5),
                reach: isTall ? rowPixels * (height - 1) : 0,
            };
        },
    };
}

/** @typedef {ReturnType<typeof layOutTopology>} Layout */

/**
 * The four points of a Bézier curve.
 * @param {Edge} edge
 * @param {Layout} layout
 * @returns {Point[]}
 */
function curveOf({ ends }, { placeOf, boxWidth }) {
    const [a, b] = ends.map(placeOf);
    const isArc = a.x === b.x;
    const [from, to] = [a.x + ((isArc ? -1 : 1) * boxWidth) / 2, b.x - boxWidth / 2];
    const bend = isArc ? from - ARC_PIXELS : (from + to) / 2;
    const [start, end] = [a.reach > 0 ? b.y : a.y, b.reach > 0 ? a.y : b.y];

    return [
        { x: from, y: start },
        { x: bend, y: start },
        { x: bend, y: end },
        { x: to, y: end },
    ];
}

/**
 * A label sits towards the end that has fewer edges, where it has more room.
 * @param {Edge} edge
 * @param {Layout} layout
 * @param {string} text
 */
function tagBoxOf(edge, layout, text) {
    const curve = curveOf(edge, layout);
    const [left, right] = edge.ends.map((end) => layout.neighbours.get(end)?.length ?? 0);
    const width = textWidth(text) + 10;
    const slack = Math.max(0, 0.5 - (width / 2 + 6) / Math.max(curve[3].x - curve[0].x, 1));
    const offset = Math.min(left, right) > 1 ? 0.14 : Math.max(left, right) > 2 ? 0.33 : 0;
    const t = 0.5 + (left >= right ? 1 : -1) * Math.min(slack, offset);
    const weights = [(1 - t) ** 3, 3 * t * (1 - t) ** 2, 3 * t ** 2 * (1 - t), t ** 3];
    const mix = (/** @type {"x" | "y"} */ axis) =>
        curve.reduce((sum, point, index) => sum + weights[index] * point[axis], 0);

    return { x: mix("x") - width / 2, y: mix("y") - 9, width, height: 18 };
}

/**
 * The busiest come first. Labels are apart from their edges, so that no edge covers one.
 * @param {Topology} topology
 * @param {Layout} layout
 */
function drawEdges({ edges, stateOf }, layout) {
    /** @type {ReturnType<typeof tagBoxOf>[]} */
    const boxes = [];

    return largestFirst(edges, (edge) => stateOf(edge).load).map((edge) => {
        const { load, failed } = stateOf(edge);
        const step = LOAD_STEPS.filter((least) => load >= least).length - 1;
        const [start, ...rest] = curveOf(edge, layout).map(({ x, y }) => `${x} ${y}`);
        const d = `M${start}C${rest.join(" ")}`;
        const box = tagBoxOf(edge, layout, percent(load));
        const isFree =
            load >= 0.005 &&
            boxes.length < 200 &&
            boxes.every(
                (other) =>
                    Math.abs(other.x - box.x) > Math.max(box.width, other.width) ||
                    Math.abs(other.y - box.y) > box.height,
            );
        const name =
            edge.wires.length > 1 ? counted(edge.wires.length, "link") : edge.wires[0].name;
        const state = failed ? "failed" : `${percent(load)} full`;
        const label = `${name}, ${edge.ends[0].name} to ${edge.ends[1].name}: ${state}`;
        const style = { "--colour": `var(--load-${step})`, "--width": 2 + step };

        if (isFree) boxes.push(box);
        return {
            item: edge,
            label,
            shape: svg(
                "g",
                { class: failed ? "failed" : null, ...style },
                svg("title", {}, label),
                svg("path", { class: "halo", d }),
                svg("path", { class: "wire", d }),
            ),
            tag:
                isFree &&
                svg(
                    "g",
                    { class: "tag", "aria-hidden": true, ...style },
                    svg("rect", { rx: 9, ...box }),
                    svg(
                        "text",
                        { class: "middle", x: box.x + box.width / 2, y: box.y + 13 },
                        percent(load),
                    ),
                ),
        };
    });
}

/**
 * @param {Vertex} vertex
 * @param {Topology} topology
 * @param {Layout} layout
 */
function drawVertex(vertex, { hasViolation }, { placeOf, boxWidth: width }) {
    const { x, y, reach } = placeOf(vertex);
    const kind = KIND_NAMES[vertex.parts[0].kind] ?? vertex.parts[0].kind;
    const box = { x: -width / 2, y: -BOX_HEIGHT / 2, width, height: BOX_HEIGHT + reach, rx: 6 };
    const label = `${vertex.name}, ${kind}${hasViolation(vertex) ? ", with a violation" : ""}`;

    return {
        item: vertex,
        label,
        shape: svg(
            "g",
            {
                class: kind === "switch" ? "part switch" : "part",
                transform: `translate(${x} ${y})`,
            },
            svg("title", {}, label),
            vertex.parts.length > 1 &&
                [6, 3].map((by) => svg("rect", { ...box, x: box.x + by, y: box.y + by })),
            svg("rect", { class: hasViolation(vertex) ? "box bad" : "box", ...box }),
            svg("text", { class: "middle title", y: -2 }, clipped(vertex.name, 18)),
            svg("text", { class: "middle kind", y: 12 }, hasViolation(vertex) ? "violation" : kind),
        ),
    };
}

/**
 * @param {Topology} topology
 * @param {number} room
 */
export function drawTopology(topology, room) {
    const layout = layOutTopology(topology, room);
    const edges = drawEdges(topology, layout).reverse();
    const vertices = topology.columns.flat().map((vertex) => drawVertex(vertex, topology, layout));
    const drawing = svg(
        "svg",
        {
            class: "topology",
            width: layout.width,
            height: layout.height,
            role: "group",
            "aria-label": "Parts and links. The arrow keys move among them.",
        },
        edges.map(({ shape }) => shape),
        edges.map(({ tag }) => tag),
        vertices.map(({ shape }) => shape),
    );

    for (const { item, label, shape } of [...edges, ...vertices]) {
        pressable(shape, label, () => {
            choose(drawing, shape);
            topology.open(item);
        });
        if (topology.isChosen(item)) shape.setAttribute("aria-current", "true");
    }
    return roving(drawing);
}
