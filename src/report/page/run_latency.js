// A workload's latency: its distribution, its tail, and where the time goes.
import { lineChart } from "./chart.js";
import { html } from "./dom.js";
import { capitalized, shortFigure, timeFigure, timeUnit } from "./format.js";
import { leastOf, mostOf, sumOf } from "./lists.js";
import { ACCESS_KINDS, subjectsOf, workloadSubject } from "./run_model.js";
import { linearScale, logScale } from "./scale.js";
import { stageTable } from "./stages.js";
import { card, chooser, remark, seriesColour } from "./widgets.js";

/** @typedef {import("./run.js").Run} Run */
/** @typedef {import("./recording").Distribution & {name: string, colour: string}} Spread */

const HISTOGRAM_BARS = 64;
const LEAST_FOR_CHARTS = 20; // accesses

/**
 * @param {number[]} times all that it has to hold
 * @returns {import("./chart.js").Axis}
 */
function latencyAxis(times) {
    const most = mostOf(times, 1);
    const least = leastOf([most, ...times.filter((ns) => ns > 0)]);
    const log = most > 8 * least;
    const tick = (/** @type {number} */ ns) =>
        `${Number((ns / timeUnit(ns).ns).toPrecision(6))} ${timeUnit(ns).name}`;

    return {
        title: log ? "Latency, on a log scale" : "Latency",
        range: [least / 1.05, most * 1.05],
        log,
        tick,
        format: timeFigure,
    };
}

/**
 * Buckets differ in width, so their counts are shared out among bars that are equally wide.
 * @param {Spread} spread
 * @param {import("./chart.js").Axis} x
 */
function histogramChart({ name, colour, buckets }, x) {
    const { valueAt } = (x.log ? logScale : linearScale)(x.range, [0, HISTOGRAM_BARS], 1);
    const total = sumOf(buckets.map(([, , count]) => count));
    const countBelow = (/** @type {number} */ ns) =>
        sumOf(
            buckets.map(([from, to, count]) =>
                ns >= to ? count : ns <= from ? 0 : (count * (ns - from)) / (to - from),
            ),
        );
    const bars = Array.from({ length: HISTOGRAM_BARS }, (_, index) => {
        const [from, to] = [valueAt(index), valueAt(index + 1)];
        const count = countBelow(to) - (index > 0 ? countBelow(from) : 0);

        return { middle: (from + to) / 2, width: 0.85 * (to - from), share: (100 * count) / total };
    });

    return lineChart({
        label: `${name} by their latency`,
        x,
        y: {
            title: `${name}, %`,
            range: [0, mostOf(bars.map(({ share }) => share))],
            format: (share) => `${shortFigure(share)}%`,
        },
        series: [
            {
                name,
                colour,
                shape: "bars",
                points: bars.map(({ middle, share }) => [middle, share]),
                widths: bars.map(({ width }) => width),
            },
        ],
        height: 170,
        noLegend: true,
    });
}

/** @param {Spread[]} spreads */
function histogramCharts(spreads) {
    const x = latencyAxis(
        spreads.flatMap(({ buckets }) => buckets.flatMap(([from, to]) => [from, to])),
    );

    return spreads.map((spread) => histogramChart(spread, x));
}

/**
 * Each further nine of a percentile is one step to the right, and the slowest access is the last.
 * @param {Spread[]} spreads
 */
function tailChart(spreads) {
    const shares = [...new Set(spreads.flatMap(({ tail }) => tail.map(([share]) => share)))].sort(
        (a, b) => a - b,
    );
    const nameOf = (/** @type {number} */ step) =>
        shares[step] === 1 ? "max" : `p${Number((100 * shares[step]).toPrecision(10))}`;
    const axis = latencyAxis(spreads.flatMap(({ tail }) => tail.map(([, ns]) => ns)));

    return lineChart({
        label: "The tail of latency",
        x: {
            title: "Percentile",
            range: [0, shares.length - 1],
            whole: true,
            tick: nameOf,
            format: nameOf,
        },
        y: { ...axis, range: axis.log ? axis.range : [0, axis.range[1]] },
        series: spreads.map(({ name, colour, tail }) => ({
            name,
            colour,
            points: tail.map(([share, ns]) => [shares.indexOf(share), ns]),
        })),
        height: 160 * spreads.length,
    });
}

/**
 * @param {Run} run
 * @param {import("./run_model.js").Subject} subject
 */
function drawLatency({ about, result, recording }, { name, isGroup, figures }) {
    const recorded = recording.latency.find((it) => it.name === name && it.is_group === isGroup);
    const spreads = ACCESS_KINDS.flatMap((kind, index) => {
        const spread = recorded?.[kind.name];

        return spread
            ? { ...spread, name: capitalized(kind.name), colour: seriesColour(index) }
            : [];
    });
    const columns = [figures, figures.baseline].flatMap((owner, isBaseline) =>
        ACCESS_KINDS.flatMap((kind, index) => {
            const times = owner?.[kind.stages];
            const title = isBaseline ? `Baseline ${kind.name}` : capitalized(kind.name);

            return times ? { title, colour: seriesColour(2 * isBaseline + index), times } : [];
        }),
    );
    const bottleneck = isGroup ? null : result.workloads[name].bottleneck;

    return [
        spreads.length > 0 &&
            figures.reads + figures.writes >= LEAST_FOR_CHARTS &&
            html(
                "div",
                { class: "pair" },
                card("Distribution", histogramCharts(spreads)),
                card("Tail", tailChart(spreads)),
            ),
        card(
            "Where the time goes, on average",
            stageTable(about.stages, columns),
            bottleneck && html("p", {}, `Bottleneck: ${bottleneck.summary}.`),
            recorded === undefined &&
                remark("With so many workloads, the distribution of this one was not kept."),
        ),
    ];
}

/**
 * @param {Run} run
 * @returns {import("./frame.js").Section | null}
 */
export function latencySection(run) {
    const subjects = subjectsOf(run.result);
    const members = subjects
        .filter(({ isGroup }) => isGroup)
        .flatMap((group) => group.members.map((name) => workloadSubject(run.result, name)));
    const choices = [...subjects, ...members].filter(
        ({ figures }) => figures.reads + figures.writes > 0,
    );

    if (choices.length === 0) return null;
    return {
        id: "latency",
        title: "Latency",
        body: chooser(
            "Workload",
            choices.map((it) => [it.title, it]),
            (it) => drawLatency(run, it),
        ),
    };
}
