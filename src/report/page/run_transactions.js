// Sampled transactions and cache lines as sequence diagrams, with the packets of each message.
import { fill, html } from "./dom.js";
import { figure, timeFigure } from "./format.js";
import { packetView } from "./packet.js";
import { sequenceDiagram } from "./sequence.js";
import { stageTable } from "./stages.js";
import { numberColumn, picker } from "./table.js";
import { card, chooser, facts, remark, seriesColour } from "./widgets.js";

/** @typedef {import("./run.js").Run} Run */
/** @typedef {import("./recording").Step} Step */

const WHY_KEPT = { slowest: "one of the slowest", even: "a sample", failed: "a failure" };

/**
 * @param {Step} step
 * @param {Run["recording"]["packets"]} packets
 */
function stepView(step, packets) {
    const titleOf = (/** @type {number} */ place, /** @type {string} */ kind) =>
        !kind.startsWith("flit")
            ? "Its packet"
            : place === 0
              ? "The flit with its header"
              : "The flit that ended it";

    return [
        html("h3", {}, step.name),
        facts([
            step.text !== step.name && ["Message", html("code", {}, step.text)],
            step.link !== null
                ? ["Way", `${step.from} to ${step.to}, by ${step.protocol} on ${step.link}`]
                : [
                      "Where",
                      step.from === step.to ? step.from : `${step.from} to ${step.to}, on no link`,
                  ],
            step.link !== null && ["On the link", timeFigure(step.at_ns - step.sent_ns)],
            step.state !== undefined && [`State of ${step.to}`, step.state.replace("->", "→")],
        ]),
        step.link !== null && step.packets.length === 0 && remark("Its bytes were not kept."),
        ...step.packets.map((index, place) =>
            packetView(titleOf(place, packets[index].kind), packets[index]),
        ),
    ];
}

/**
 * @param {import("./recording").Story} story
 * @param {Run["recording"]["packets"]} packets
 * @param {number} zero the time that the margin counts from
 * @param {import("./dom.js").Child} [more] for below the diagram
 */
function storyView({ lanes, steps, is_cut: isCut }, packets, zero, more) {
    const panel = html("div", {
        class: "card message",
        role: "region",
        "aria-label": "The chosen message",
    });
    const first = steps.find((step) => step.packets.length > 0 && !step.is_other) ?? steps[0];
    const lines = steps.flatMap((step) => {
        const [from, to] = [lanes.indexOf(step.from), lanes.indexOf(step.to)];
        const state = step.state?.replace("->", "→");
        const line = {
            lead: `${step.at_ns < zero ? "−" : "+"}${figure(Math.abs(step.at_ns - zero), 1)}`,
            from,
            to,
            label: from === to && state ? `${step.name}: ${state}` : step.name,
            title: step.text,
            faint: step.is_other,
            chosen: step === first,
            open: () => void fill(panel, stepView(step, packets)),
        };

        return from !== to && state
            ? [line, { lead: "", from: to, to, label: state, faint: step.is_other }]
            : line;
    });

    if (steps.length === 0)
        return card(
            null,
            remark(isCut ? "Its messages were not kept." : "It sent no message."),
            more,
        );
    return html(
        "div",
        { class: "pair story" },
        card(
            null,
            sequenceDiagram("Its messages", { parties: lanes, lines }),
            remark(
                `Times of arrival, in ns after ${timeFigure(zero)}.`,
                steps.some((step) => step.is_other) &&
                    " Grey messages are of other requests for the line.",
                isCut && " Some messages were not kept.",
            ),
            more,
        ),
        fill(panel, stepView(first, packets)),
    );
}

/**
 * @param {Run} run
 * @returns {import("./frame.js").Section | null}
 */
export function transactionSection({ about, recording: { samples, packets } }) {
    if (samples.length === 0) return null;
    return {
        id: "transactions",
        title: "Transactions",
        lead: "The slowest accesses, and samples. Choose one, and then a message for its fields.",
        body: picker(
            "Transaction",
            (it) => `${it.operation} ${it.address}`,
            [
                { title: "Workload", cell: (it) => it.workload, kind: "name" },
                numberColumn("Latency", (it) => it.latency_ns, timeFigure),
                numberColumn("Issued at", (it) => it.issued_ns, timeFigure),
                { title: "Kept as", cell: (it) => WHY_KEPT[it.why], kind: "name" },
                samples.some((it) => it.result !== "done") && {
                    title: "End",
                    cell: (it) => it.result,
                },
            ],
            samples,
            (it) =>
                storyView(
                    it,
                    packets,
                    it.issued_ns,
                    stageTable(about.stages, [
                        { title: "Time", colour: seriesColour(0), times: it.stages_ns },
                    ]),
                ),
        ),
    };
}

/**
 * @param {Run} run
 * @returns {import("./frame.js").Section | null}
 */
export function lineSection({ recording: { lines, packets } }) {
    const told = lines.filter(({ steps }) => steps.length > 0);

    if (told.length === 0) return null;
    return {
        id: "lines",
        title: "Cache lines",
        link: "Lines",
        lead: "The last messages of the lines that were busiest at the end of the run.",
        body: chooser(
            "Line",
            told.map((it) => [`${it.address} of ${it.host}`, it]),
            (it) => storyView(it, packets, it.steps[0].sent_ns),
        ),
    };
}
