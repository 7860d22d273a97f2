// The first screen of a run: what went wrong, the headline figures and the bottleneck.
import { html } from "./dom.js";
import { counted, figure, percent, shortFigure, timeFigure } from "./format.js";
import { groupBy, largestFirst, sumOf } from "./lists.js";
import { checkNotices } from "./run_checks.js";
import { ACCESS_KINDS, loadOf, subjectsOf } from "./run_model.js";
import { numberColumn, table } from "./table.js";
import { card, notice, remark, tiles } from "./widgets.js";

/** @typedef {import("./results").Result} Result */
/** @typedef {import("./run_model.js").Subject} Subject */
/** @typedef {import("./widgets.js").Tile} Tile */

const MOST_BOTTLENECKS = 4;

/**
 * @param {Subject} subject
 * @returns {(Tile | null)[]}
 */
function tilesOfOne({ figures }) {
    const kind = ACCESS_KINDS[figures.reads > 0 ? 0 : 1];
    const latency = figures[kind.latency];
    const [read, written] = ACCESS_KINDS.map(({ bandwidth }) => shortFigure(figures[bandwidth]));
    const before = figures.baseline?.[kind.latency];

    return [
        {
            label: "Bandwidth",
            value: `${shortFigure(figures.gb_per_s)} GB/s`,
            note: `${read} read, ${written} written`,
        },
        latency && {
            label: `Mean latency of ${kind.name}`,
            value: timeFigure(latency.mean),
            note: before
                ? `${timeFigure(before.mean)} on the baseline`
                : `median ${timeFigure(latency.p50)}`,
        },
        latency && {
            label: "99th percentile",
            value: timeFigure(latency.p99),
            note: `slowest ${timeFigure(latency.max)}`,
        },
        figures.slowdown
            ? {
                  label: "Slowdown",
                  value: `${figure(figures.slowdown, 2)} ×`,
                  note: "against the baseline",
              }
            : null,
    ];
}

/**
 * Workloads may run at different times, so their bandwidths do not add up.
 * @param {Subject[]} subjects
 * @returns {Tile[]}
 */
function tilesOfSeveral(subjects) {
    const tailOf = (/** @type {Subject} */ { figures }) =>
        Math.max(...ACCESS_KINDS.map(({ latency }) => figures[latency]?.p99 ?? 0));
    const [fastest] = largestFirst(subjects, ({ figures }) => figures.gb_per_s ?? 0);
    const [slowest] = largestFirst(subjects, tailOf);

    return [
        {
            label: "Accesses",
            value: figure(sumOf(subjects.map(({ figures }) => figures.reads + figures.writes))),
            note: `by ${counted(sumOf(subjects.map(({ members }) => members.length)), "workload")}`,
        },
        {
            label: "Most bandwidth",
            value: `${shortFigure(fastest.figures.gb_per_s)} GB/s`,
            note: fastest.title,
        },
        { label: "Worst 99th percentile", value: timeFigure(tailOf(slowest)), note: slowest.title },
    ];
}

/**
 * @param {Result} result
 * @param {Subject[]} subjects
 */
function headlineTiles({ links, genz, checks, sim_time_ns: time }, subjects) {
    const [busiest] = largestFirst(Object.keys(links), (name) => loadOf(links[name]));
    const ofFabric =
        genz === undefined
            ? []
            : [
                  {
                      label: "Discovered",
                      value: counted(genz.discovered, "component"),
                      note: `in ${counted(genz.subnets, "subnet")}`,
                  },
                  {
                      label: "Events raised",
                      value: figure(genz.events.raised),
                      note: `${counted(genz.events.sent, "packet")} sent`,
                  },
              ];

    return tiles([
        ...(subjects.length > 1
            ? tilesOfSeveral(subjects)
            : subjects.length > 0
              ? tilesOfOne(subjects[0])
              : ofFabric),
        subjects.length > 0 &&
            busiest !== undefined && {
                label: "Busiest link",
                value: `${percent(loadOf(links[busiest]))} full`,
                note: busiest,
            },
        {
            label: "Simulated time",
            value: timeFigure(time),
            note: `${counted(checks.reads_checked, "load")} checked`,
        },
    ]);
}

/**
 * Of each kind of bottleneck in a group, the first member's stands for the others'.
 * @param {Result} result
 * @param {Subject} subject
 */
function findingsOf({ workloads }, { members }) {
    const all = members.flatMap((name) => {
        const { bottleneck } = workloads[name];

        return bottleneck === null ? [] : { name, ...bottleneck };
    });

    return [...groupBy(all, ({ kind }) => kind).values()].map((alike) => ({
        ...alike[0],
        others: alike.length - 1,
    }));
}

/** @param {ReturnType<typeof findingsOf>[number]} finding */
function findingText({ name, summary, others }) {
    const likewise = ` The same kind limits ${counted(others, "other")} of its group.`;

    return html(
        "p",
        {},
        html("b", {}, `${name}: `),
        `${summary}.`,
        others > 0 && html("span", { class: "remark" }, likewise),
    );
}

/**
 * Those that saturate something come first.
 * @param {Result} result
 * @param {Subject[]} subjects
 */
function bottleneckNotice(result, subjects) {
    const all = largestFirst(
        subjects.flatMap((subject) => findingsOf(result, subject)),
        ({ kind }) => Number(kind !== "latency"),
    );

    if (all.length === 0) return null;
    return notice(
        "plain",
        all.length > 1 ? "Bottlenecks" : "Bottleneck",
        all.slice(0, MOST_BOTTLENECKS).map(findingText),
        all.length > MOST_BOTTLENECKS &&
            remark(html("a", { href: "#latency" }, "Latency"), " has those of the others."),
    );
}

/** @param {Subject[]} subjects */
function workloadTable(subjects) {
    const rows = subjects
        .flatMap(({ title, figures }) => [
            { title, figures },
            ...(figures.baseline
                ? [{ title: `${title}, baseline`, figures: figures.baseline }]
                : []),
        ])
        .flatMap(({ title, figures }) => {
            const kinds = ACCESS_KINDS.filter(({ name }) => figures[name] > 0);

            return (kinds.length > 0 ? kinds : [ACCESS_KINDS[0]]).map((kind, index) => ({
                title,
                figures,
                kind,
                errors: index === 0 ? figures.errors : null,
            }));
        });
    /** @typedef {typeof rows[number]} Row */
    const latencies = /** @type {const} */ ([
        ["Mean", "mean"],
        ["p50", "p50"],
        ["p99", "p99"],
        ["p99.9", "p999"],
        ["Max", "max"],
    ]);

    return table(
        "Workloads",
        [
            { title: "Workload", cell: (row) => row.title, kind: "name" },
            { title: "Access", cell: (row) => row.kind.name },
            numberColumn("Count", (row) => row.figures[row.kind.name]),
            numberColumn("GB/s", (row) => row.figures[row.kind.bandwidth], shortFigure),
            ...latencies.map(([title, key]) =>
                numberColumn(
                    title,
                    (/** @type {Row} */ row) => row.figures[row.kind.latency]?.[key],
                    timeFigure,
                ),
            ),
            numberColumn("Run time", (row) => row.figures.run_time_ns, timeFigure),
            rows.some((row) => row.figures.slowdown) &&
                numberColumn(
                    "Slowdown",
                    (row) => row.figures.slowdown,
                    (value) => figure(value, 2),
                ),
            rows.some((row) => row.errors) && numberColumn("Failed accesses", (row) => row.errors),
        ],
        rows,
    );
}

/** @param {import("./run.js").Run} run */
export function runSummary({ result }) {
    const subjects = subjectsOf(result);

    return [
        ...checkNotices(result),
        headlineTiles(result, subjects),
        bottleneckNotice(result, subjects),
        subjects.length > 0 && card(null, workloadTable(subjects)),
    ];
}
