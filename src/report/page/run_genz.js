// Gen-Z: the life of each Unsolicited Event, and the epochs of RNR NAKs. See docs/genz-results.md.
import { lineChart, timeAxis } from "./chart.js";
import { html } from "./dom.js";
import { counted, figure, timeFigure } from "./format.js";
import { laneChart } from "./lanes.js";
import { groupBy, mostOf, sumOf } from "./lists.js";
import { numberColumn, picker, table } from "./table.js";
import { card, chooser, seriesColour } from "./widgets.js";

/** @typedef {import("./run.js").Run} Run */
/** @typedef {import("./results").Life} Life */

/** @type {Record<string, string>} */
const FATES = {
    halted: "A manager halted it",
    abandoned: "No manager answered, and it was cleared",
    reset: "It was lost when its component was removed",
    open: "It was still held at the end",
    "no-slot": "It found its slots taken, and only set its status bit",
    "not-reported": "It was not selected for reporting, or had no manager to go to",
};

/**
 * A lane for the time that it was held, and one for each way that it was sent.
 * @param {Life} life
 * @param {number} endOfRun
 */
function lifeChart({ raised_ns: raised, ended_ns: ended, transmissions }, endOfRun) {
    const managers = [...new Set(transmissions.map(({ manager }) => manager))];
    const ways = groupBy(
        transmissions,
        ({ manager, port }) => `to ${manager ?? "its peer"} by ${port}`,
    );
    const length = (ended ?? endOfRun) - raised;

    return laneChart(
        "When the event was held and sent",
        timeAxis("Time since it was raised", [0, length], timeFigure),
        [
            {
                name: "held",
                spans: [{ from: 0, to: length, colour: "var(--axis)", title: timeFigure(length) }],
            },
            ...[...ways].map(([name, sent]) => ({
                name: `${sent.length} ${name}`,
                spans: sent.map(({ time_ns: time, manager }) => ({
                    from: time - raised,
                    to: time - raised,
                    title: timeFigure(time - raised),
                    colour: seriesColour(managers.indexOf(manager)),
                })),
            })),
        ],
    );
}

/**
 * @param {Life} life
 * @param {number} endOfRun
 */
function lifeCard(life, endOfRun) {
    const { raised_ns: raised, ended_ns: ended, least_gap_ns: gap } = life;
    const lasted = ended !== null && ended > raised ? ` after ${timeFigure(ended - raised)}` : "";

    return card(
        `${life.cause} of ${life.component}`,
        html(
            "p",
            {},
            life.culprit !== null && `The culprit is ${life.culprit}. `,
            `${FATES[life.fate] ?? life.fate}${lasted}. `,
            life.sent > 1 &&
                `It was sent ${counted(life.sent, "time")}, at least ${timeFigure(gap)} apart.`,
        ),
        (ended ?? endOfRun) > raised && lifeChart(life, endOfRun),
    );
}

/**
 * @param {Run} run
 * @returns {import("./frame.js").Section | null}
 */
export function eventSection({ result: { genz, sim_time_ns: end } }) {
    if (genz === undefined) return null;
    const { lives, boot_lives: early, raised } = genz.events;
    const all = [...lives, ...early];
    const kept = raised > all.length ? `, of which ${figure(all.length)} were kept` : "";

    if (all.length === 0) return null;
    return {
        id: "events",
        title: "Gen-Z events",
        link: "Events",
        lead: `${counted(raised, "Unsolicited Event")}${kept}. Choose one to see its life.`,
        body: picker(
            "Event",
            (life) => life.cause,
            [
                { title: "From", cell: (life) => life.component, kind: "name" },
                { title: "Level", cell: (life) => life.level, kind: "name" },
                {
                    title: "Raised at",
                    kind: "number",
                    cell: (life) => (early.includes(life) ? "boot" : timeFigure(life.raised_ns)),
                },
                numberColumn("Event ID", (life) => life.event_id),
                numberColumn("Sent", (life) => life.sent),
                { title: "Fate", cell: (life) => life.fate, kind: "name" },
            ],
            all,
            (life) => lifeCard(life, early.includes(life) ? genz.boot_time_ns + end : end),
        ),
    };
}

/**
 * @param {Run["recording"]["rnr"][number]} memory
 * @param {number} endOfRun
 */
function epochCards({ name, epochs }, endOfRun) {
    const spans = epochs.map(({ from_ns: from, to_ns: to, naks }, index) => ({
        from,
        to: to ?? endOfRun,
        colour: index % 2 ? "var(--axis)" : seriesColour(7),
        title: `Epoch ${index + 1}, with ${counted(sumOf(naks), "NAK")}`,
    }));
    const lengths = spans.map(({ from, to }) => to - from);

    return card(
        `Epochs 1 to ${epochs.length} of ${name}`,
        laneChart(
            `The epochs of ${name}, of which the longest took ${timeFigure(mostOf(lengths))}`,
            timeAxis("Time", [spans[0].from, spans[spans.length - 1].to], timeFigure),
            [{ name: "Epochs", spans }],
        ),
        lineChart({
            label: "RNR NAKs in each epoch",
            x: {
                title: "Epoch",
                range: [0.5, epochs.length + 0.5],
                whole: true,
                format: (number) => `Epoch ${number}, of ${timeFigure(lengths[number - 1])}`,
            },
            y: {
                title: "RNR NAKs",
                range: [0, mostOf(epochs.flatMap(({ naks }) => naks))],
                whole: true,
                format: figure,
            },
            series: [0, 1].map((reason) => ({
                name: `rnr-epoch-${reason}`,
                colour: seriesColour(reason),
                shape: "bars",
                widths: epochs.map(() => 0.4),
                points: epochs.map(({ naks }, index) => [index + 1, naks[reason]]),
                offset: 0.4 * reason - 0.2,
            })),
            height: 200,
        }),
    );
}

/** @param {import("./results").GenZ} genz */
function reasonCard({ reasons_sent: sent, reasons_received: received, reason_classes: classes }) {
    const names = Object.keys(classes).filter(
        (name) => sent.by_name[name] || received.by_name[name],
    );

    return (
        names.some((name) => name !== "no-error") &&
        card(
            "Reasons in answers",
            table(
                "Reasons",
                [
                    { title: "Reason", cell: (name) => name, kind: "name" },
                    { title: "Class", cell: (name) => classes[name], kind: "name" },
                    numberColumn("Sent", (name) => sent.by_name[name] ?? 0),
                    numberColumn("Received", (name) => received.by_name[name] ?? 0),
                ],
                names,
            ),
        )
    );
}

/**
 * @param {Run} run
 * @returns {import("./frame.js").Section | null}
 */
export function rnrSection({ result: { genz }, recording: { rnr, series } }) {
    const memories = rnr.filter(({ epochs }) => epochs.length > 0);
    const body = [
        memories.length > 0 &&
            chooser(
                "Memory",
                memories.map((it) => [it.name, it]),
                (it) => epochCards(it, series.end_ns),
            ),
        genz !== undefined && reasonCard(genz),
    ];

    if (!body.some(Boolean)) return null;
    return {
        id: "refusals",
        title: "Gen-Z refusals",
        link: "Refusals",
        lead:
            memories.length === 0
                ? undefined
                : "A memory whose queue is full refuses requests with RNR NAKs. " +
                  "It counts them into its next epoch, and serves one epoch at a time.",
        body,
    };
}
