// A workload's latency: its distribution, its tail, and where the time goes.
import { shareBar } from "./bars.js";
import { lineChart } from "./chart.js";
import { html } from "./dom.js";
import { capitalized, figure, shortFigure, timeFigure, timeUnit } from "./format.js";
import { leastOf, mostOf, sumOf } from "./lists.js";
import { ACCESS_KINDS, subjectsOf, workloadSubject } from "./run_model.js";
import { numberColumn, table } from "./table.js";
import { card, chooser, legend, remark, seriesColour } from "./widgets.js";

/** @typedef {import("./run.js").Run} Run */
/** @typedef {import("./recording").Distribution & {name: string, colour: string}} Spread */

const LEAST_STAGE_NS = 0.05;
const LEAST_FOR_CHARTS = 20; // accesses

/**
 * @param {Spread[]} spreads
 * @returns {import("./chart.js").Axis}
 */
function latencyAxis(spreads) {
    const edges = spreads.flatMap(({ buckets }) => buckets.flatMap(([from, to]) => [from, to]));
    const [least, most] = [leastOf(edges.filter((ns) => ns > 0)), mostOf(edges)];
    const log = most > 8 * least;
    const tick = (/** @type {number} */ ns) =>
        `${Number((ns / timeUnit(ns).ns).toPrecision(6))} ${timeUnit(ns).name}`;

    return { title: log ? "Latency, on a log scale" : "Latency", range: [least / 1.05, most * 1.05], log, tick, format: timeFigure };
}

/** @param {Spread[]} spreads */
function histogramChart(spreads) {
    const series = spreads.map(({ name, colour, buckets }) => {
        const total = sumOf(buckets.map(([, , count]) => count));
        /** @type {[number, number][]} */
        const points = buckets.map(([from, to, count]) => [(from + to) / 2, 100 * count / total]);

        return { name, colour, points, widths: buckets.map(([from, to]) => to - from), shape: /** @type {const} */ ("bars") };
    });
    const most = mostOf(series.flatMap(({ points }) => points.map(([, share]) => share)));

    return lineChart({
        label: "The distribution of latency",
        x: latencyAxis(spreads),
        y: { title: "Share of accesses, %", range: [0, most], format: (share) => `${shortFigure(share)}%` },
        series,
    });
}

/**
 * Each further nine of a percentile is one step to the right, and the slowest access is the last.
 * @param {Spread[]} spreads
 */
function tailChart(spreads) {
    const shares = [...new Set(spreads.flatMap(({ tail }) => tail.map(([share]) => share)))].sort((a, b) => a - b);
    const nameOf = (/** @type {number} */ step) =>
        shares[step] === 1 ? "max" : `p${Number((100 * shares[step]).toPrecision(10))}`;
    const axis = latencyAxis(spreads);

    return lineChart({
        label: "The tail of latency",
        x: { title: "Percentile", range: [0, shares.length - 1], whole: true, tick: nameOf, format: nameOf },
        y: { ...axis, range: axis.log ? axis.range : [0, axis.range[1]] },
        series: spreads.map(({ name, colour, tail }) =>
            ({ name, colour, points: tail.map(([share, ns]) => [shares.indexOf(share), ns]) })),
    });
}

/**
 * With bars that are all on one scale.
 * @param {Run["about"]["stages"]} stages
 * @param {{title: string, colour: string, times: Record<string, number>}[]} columns
 */
export function stageTable(stages, columns) {
    const totalOf = (/** @type {Record<string, number>} */ times) => sumOf(Object.values(times));
    const longest = mostOf(columns.flatMap(({ times }) => Object.values(times)));
    const rows = stages.filter(({ name }) => columns.some(({ times }) => times[name] >= LEAST_STAGE_NS));
    /** @typedef {typeof rows[number]} Stage */

    /**
     * @param {Stage} stage
     * @param {typeof columns[number]} column
     */
    const bar = (stage, { title, colour, times }) => shareBar([{
        name: `${title}: ${timeFigure(times[stage.name])}`, colour, share: (times[stage.name] ?? 0) / longest, striped: stage.is_wait,
    }], false);

    return rows.length > 0 && html("div", { class: "stack stages" },
        table("Stages", [
            { title: "Stage", cell: (stage) => stage.label },
            ...columns.map(({ title, times }) => ({
                ...numberColumn(`${title}, ns`, (/** @type {Stage} */ { name }) => times[name] ?? 0, (ns) => figure(ns, 1)),
                size: undefined,
            })),
            { title: "To scale", kind: "wide", cell: (stage) => columns.map((it) => bar(stage, it)) },
        ], rows, Infinity),
        legend([
            ...columns.map(({ title, colour, times }) => ({ name: `${title}: ${timeFigure(totalOf(times))}`, colour })),
            ...rows.some((stage) => stage.is_wait) ? [{ name: "Waiting", colour: "var(--plain)", shape: "striped" }] : [],
        ]));
}

/**
 * @param {Run} run
 * @param {import("./run_model.js").Subject} subject
 */
function drawLatency({ about, result, recording }, { name, isGroup, figures }) {
    const recorded = recording.latency.find((it) => it.name === name && it.is_group === isGroup);
    const spreads = ACCESS_KINDS.flatMap((kind, index) => {
        const spread = recorded?.[kind.name];

        return spread ? { ...spread, name: capitalized(kind.name), colour: seriesColour(index) } : [];
    });
    const columns = [figures, figures.baseline].flatMap((owner, isBaseline) => ACCESS_KINDS.flatMap((kind, index) => {
        const times = owner?.[kind.stages];
        const title = isBaseline ? `Baseline ${kind.name}` : capitalized(kind.name);

        return times ? { title, colour: seriesColour(2 * isBaseline + index), times } : [];
    }));
    const bottleneck = isGroup ? null : result.workloads[name].bottleneck;

    return [
        spreads.length > 0 && figures.reads + figures.writes >= LEAST_FOR_CHARTS && html("div", { class: "pair" },
            card("Distribution", histogramChart(spreads)), card("Tail", tailChart(spreads))),
        card("Where the time goes, on average", stageTable(about.stages, columns),
            bottleneck && html("p", {}, `Bottleneck: ${bottleneck.summary}.`),
            recorded === undefined && remark("With so many workloads, the distribution of this one was not kept.")),
    ];
}

/**
 * @param {Run} run
 * @returns {import("./frame.js").Section | null}
 */
export function latencySection(run) {
    const subjects = subjectsOf(run.result);
    const members = subjects.filter(({ isGroup }) => isGroup)
        .flatMap((group) => group.members.map((name) => workloadSubject(run.result, name)));
    const choices = [...subjects, ...members].filter(({ figures }) => figures.reads + figures.writes > 0);

    return choices.length === 0 ? null : {
        id: "latency",
        title: "Latency",
        body: chooser("Workload", choices.map((it) => [it.title, it]), (it) => drawLatency(run, it)),
    };
}
