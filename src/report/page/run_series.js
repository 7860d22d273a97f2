// A run over time, with what befell it marked.
import { lineChart, timeAxis } from "./chart.js";
import { html } from "./dom.js";
import { counted, figure, shortFigure, timeFigure } from "./format.js";
import { largestFirst, mostOf, sumOf } from "./lists.js";
import { subjectsOf } from "./run_model.js";
import { table } from "./table.js";
import { card, chooser, remark, seriesColour } from "./widgets.js";

/** @typedef {import("./recording").Recording} Recording */
/** @typedef {import("./recording").Bins} Bins */
/** @typedef {{name: string, bins: Bins, index?: number, shape?: "dashed"}} Track `index` picks its colour */

const MOST_TRACKS = 6;
const LEAST_FOR_SERIES = 100; // accesses

/** @param {Bins} bins */
function sumOfBins(bins) {
    return sumOf(bins.map((value) => value ?? 0));
}

/**
 * A card with a chart of the largest tracks; none if all are zero.
 * @param {Recording} recording
 * @param {string} title
 * @param {string} unit
 * @param {Track[]} all
 */
function seriesCard({ series, marks }, title, unit, all) {
    const present = all.filter(({ bins }) => bins.some(Boolean));
    const largest = new Set(largestFirst(present, ({ bins }) => sumOfBins(bins)).slice(0, MOST_TRACKS));
    const tracks = present.filter((track) => largest.has(track));
    const most = mostOf(tracks.flatMap(({ bins }) => bins.map((value) => value ?? 0)));
    const middleOf = (/** @type {number} */ bin) =>
        (bin * series.bin_ns + Math.min((bin + 1) * series.bin_ns, series.end_ns)) / 2;

    return tracks.length > 0 && card(title, lineChart({
        label: `${title} over time`,
        x: timeAxis("Time", [0, series.end_ns], timeFigure),
        y: unit === "ns" ? timeAxis("Latency", [0, most], timeFigure)
            : { title: unit, range: [0, most], format: shortFigure },
        series: tracks.map(({ name, bins, index, shape }, place) => ({
            name, shape, colour: seriesColour(index ?? place), points: bins.map((value, bin) => [middleOf(bin), value]),
        })),
        marks: marks.filter(({ at_ns: at }) => at <= series.end_ns)
            .map(({ at_ns: x, verb, kind, text }) => ({ x, label: verb ?? (kind === "violation" ? kind : ""), detail: text })),
        height: 210,
    }), present.length > tracks.length && remark(`These are the largest ${tracks.length} of ${present.length}.`));
}

/**
 * @param {Recording} recording
 * @param {Recording["series"]["workloads"]} workloads
 */
function seriesCards(recording, workloads) {
    const { links, queues } = recording.series;
    const tracksOf = (/** @type {"gb_per_s" | "mean_ns" | "in_flight"} */ key) => workloads.map((it, index) =>
        ({ name: it.name, bins: it[key], index: workloads.length <= MOST_TRACKS ? index : undefined }));
    const toPercent = (/** @type {Bins} */ bins) => bins.map((share) => 100 * (share ?? 0));
    /** @type {Track[]} */
    const latencies = workloads.length > 1 ? tracksOf("mean_ns") : workloads.flatMap((it) =>
        [{ name: "Mean", bins: it.mean_ns }, { name: "Slowest", bins: it.max_ns, shape: "dashed" }]);

    return html("div", { class: "pair" },
        seriesCard(recording, "Bandwidth", "GB/s", tracksOf("gb_per_s")),
        seriesCard(recording, workloads.length > 1 ? "Mean latency" : "Latency", "ns", latencies),
        seriesCard(recording, "In flight", "Accesses", tracksOf("in_flight")),
        seriesCard(recording, "Queue depth", "Requests",
            queues.map(({ name, capacity, depth }) => ({ name: `${name}, of ${figure(capacity)}`, bins: depth }))),
        seriesCard(recording, "Links", "Time spent sending, %", links.flatMap(({ name, down, up }) =>
            [{ name: `${name} down`, bins: toPercent(down) }, { name: `${name} up`, bins: toPercent(up) }])),
        seriesCard(recording, "Errors", `In each ${timeFigure(recording.series.bin_ns)}`, [
            ...workloads.map(({ name, errors }) => ({ name: `Failed accesses of ${name}`, bins: errors })),
            ...links.map(({ name, errors }) => ({ name: `CRC errors on ${name}`, bins: errors ?? [] })),
            ...queues.map(({ name, rnr_naks: naks }) => ({ name: `RNR NAKs of ${name}`, bins: naks ?? [] })),
        ]));
}

/** @param {Recording} recording */
function markCard({ marks, omitted }) {
    return marks.length > 0 && card("What happened", table("What happened", [
        { title: "At", cell: (mark) => timeFigure(mark.at_ns), kind: "name" },
        { title: "Where", cell: (mark) => mark.where, kind: "name" },
        { title: "What", cell: (mark) => mark.text },
    ], marks, 8), omitted.marks > 0 && remark(`${counted(omitted.marks, "more was", "more were")} not kept.`));
}

/**
 * @param {import("./run.js").Run} run
 * @returns {import("./frame.js").Section | null}
 */
export function timeSection({ result, recording }) {
    const { workloads } = recording.series;
    const subjects = subjectsOf(result);
    const hasCharts = LEAST_FOR_SERIES <=
        sumOf(subjects.map(({ figures }) => figures.reads + figures.writes + figures.errors));
    const main = workloads.filter(({ name }) => subjects.some((subject) => subject.name === name));
    /** @type {[string, typeof workloads][]} */
    const singles = workloads.length > 1 ? workloads.map((it) => [it.name, [it]]) : [];

    return !hasCharts && recording.marks.length === 0 ? null : {
        id: "time",
        title: "Over time",
        lead: hasCharts ? `Each point stands for ${timeFigure(recording.series.bin_ns)}.${
            recording.marks.length > 0 ? " Dashed lines mark what happened." : ""}` : undefined,
        body: [
            hasCharts && chooser("Workload", [["All", main], ...singles], (some) => seriesCards(recording, some)),
            markCard(recording),
        ],
    };
}
