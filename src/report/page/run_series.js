// A run over time, with what befell it marked.
import { lineChart, timeAxis } from "./chart.js";
import { html } from "./dom.js";
import { counted, figure, listed, shortFigure, timeFigure } from "./format.js";
import { largestFirst, mostOf, sumOf } from "./lists.js";
import { subjectsOf } from "./run_model.js";
import { table } from "./table.js";
import { card, chooser, remark, seriesColour } from "./widgets.js";

/** @typedef {import("./recording").Recording} Recording */
/** @typedef {import("./recording").Bins} Bins */
/** @typedef {Recording["series"]["workloads"]} WorkloadSeries */
/** @typedef {{name: string, bins: Bins, colour?: string, shape?: "dashed"}} Track */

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
    const largest = new Set(
        largestFirst(present, ({ bins }) => sumOfBins(bins)).slice(0, MOST_TRACKS),
    );
    const tracks = present.filter((track) => largest.has(track));
    const most = mostOf(tracks.flatMap(({ bins }) => bins.map((value) => value ?? 0)));
    const middleOf = (/** @type {number} */ bin) =>
        (bin * series.bin_ns + Math.min((bin + 1) * series.bin_ns, series.end_ns)) / 2;

    return (
        tracks.length > 0 &&
        card(
            title,
            lineChart({
                label: `${title} over time`,
                x: timeAxis("Time", [0, series.end_ns], timeFigure),
                y:
                    unit === "ns"
                        ? timeAxis("Latency", [0, most], timeFigure)
                        : { title: unit, range: [0, most], format: shortFigure },
                series: tracks.map(({ name, bins, colour, shape }, place) => ({
                    name,
                    shape,
                    colour: colour ?? seriesColour(place),
                    points: bins.map((value, bin) => [middleOf(bin), value]),
                })),
                marks: marks
                    .filter(({ at_ns: at }) => at <= series.end_ns)
                    .map(({ at_ns: x, verb, kind, text }) => ({
                        x,
                        label: verb ?? (kind === "violation" ? kind : ""),
                        detail: text,
                    })),
                height: 216,
            }),
            present.length > tracks.length &&
                remark(`These are the largest ${tracks.length} of ${present.length}.`),
        )
    );
}

/**
 * Each workload has the same colour in all charts, if they have room for all.
 * @param {WorkloadSeries} workloads
 * @param {"gb_per_s" | "mean_ns" | "in_flight"} key
 * @returns {Track[]}
 */
function workloadTracks(workloads, key) {
    return workloads.map((it, index) => ({
        name: it.name,
        bins: it[key],
        colour: workloads.length <= MOST_TRACKS ? seriesColour(index) : undefined,
    }));
}

/**
 * @param {WorkloadSeries} workloads
 * @returns {Track[]}
 */
function latencyTracks(workloads) {
    if (workloads.length !== 1) return workloadTracks(workloads, "mean_ns");
    return [
        { name: "Mean", bins: workloads[0].mean_ns },
        { name: "Slowest", bins: workloads[0].max_ns, shape: "dashed" },
    ];
}

/** @param {Recording} recording */
function linkTracks({ links, series }) {
    const endsOf = new Map(links.map(({ name, ends }) => [name, ends]));

    return series.links.flatMap(({ name, down, up }) =>
        [down, up].map((bins, way) => ({
            name: `${name} to ${endsOf.get(name)?.[1 - way]}`,
            bins: bins.map((share) => 100 * (share ?? 0)),
        })),
    );
}

/**
 * @param {Recording} recording
 * @param {WorkloadSeries} workloads
 */
function seriesCards(recording, workloads) {
    const { links, queues, bin_ns: binNs } = recording.series;
    const depths = queues.map((it) => ({
        name: `${it.name} (holds ${figure(it.capacity)})`,
        bins: it.depth,
    }));
    const errors = [
        ...workloads.map((it) => ({ name: `Failed accesses of ${it.name}`, bins: it.errors })),
        ...links.map((it) => ({ name: `CRC errors on ${it.name}`, bins: it.errors ?? [] })),
        ...queues.map((it) => ({ name: `RNR NAKs of ${it.name}`, bins: it.rnr_naks ?? [] })),
    ];
    const latency = workloads.length > 1 ? "Mean latency" : "Latency";

    return html(
        "div",
        { class: "pair" },
        seriesCard(recording, "Bandwidth", "GB/s", workloadTracks(workloads, "gb_per_s")),
        seriesCard(recording, latency, "ns", latencyTracks(workloads)),
        seriesCard(recording, "In flight", "Accesses", workloadTracks(workloads, "in_flight")),
        seriesCard(recording, "Queue depth", "Requests, with those in link buffers", depths),
        seriesCard(recording, "Links", "Time spent sending, %", linkTracks(recording)),
        seriesCard(recording, "Errors and refusals", `In each ${timeFigure(binNs)}`, errors),
    );
}

/** @param {Recording} recording */
function omissionRemark({ omitted }) {
    const kinds = Object.entries({
        workload: omitted.latency,
        link: omitted.links,
        queue: omitted.queues,
    });
    const lost = kinds.flatMap(([noun, count]) => (count > 0 ? counted(count, noun) : []));

    return lost.length > 0 && remark(`No series was kept of ${listed(lost)}.`);
}

/** @param {Recording} recording */
function markCard({ marks, omitted }) {
    return (
        marks.length > 0 &&
        card(
            "What happened",
            table(
                "What happened",
                [
                    { title: "At", cell: (mark) => timeFigure(mark.at_ns), kind: "name" },
                    { title: "Where", cell: (mark) => mark.where, kind: "name" },
                    { title: "What", cell: (mark) => mark.text, kind: "wide" },
                ],
                marks,
                8,
            ),
            omitted.marks > 0 &&
                remark(`${counted(omitted.marks, "more was", "more were")} not kept.`),
        )
    );
}

/**
 * @param {import("./run.js").Run} run
 * @returns {import("./frame.js").Section | null}
 */
export function timeSection({ result, recording }) {
    const { workloads } = recording.series;
    const subjects = subjectsOf(result);
    const hasCharts =
        LEAST_FOR_SERIES <=
        sumOf(subjects.map(({ figures }) => figures.reads + figures.writes + figures.errors));
    const main = workloads.filter(({ name }) => subjects.some((subject) => subject.name === name));
    /** @type {[string, typeof workloads][]} */
    const singles = workloads.length > 1 ? workloads.map((it) => [it.name, [it]]) : [];
    const dashes = recording.marks.length > 0 ? " Lines and ticks mark what happened." : "";

    if (!hasCharts && recording.marks.length === 0) return null;
    return {
        id: "time",
        title: "Over time",
        lead: hasCharts
            ? `Each point stands for ${timeFigure(recording.series.bin_ns)}.${dashes}`
            : undefined,
        body: [
            hasCharts &&
                chooser("Workload", [["All", main], ...singles], (some) =>
                    seriesCards(recording, some),
                ),
            hasCharts && omissionRemark(recording),
            markCard(recording),
        ],
    };
}
