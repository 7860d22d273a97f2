// The time that accesses spent in each stage, as a table with bars that are all on one scale.
import { shareBar } from "./bars.js";
import { html } from "./dom.js";
import { figure, timeFigure } from "./format.js";
import { mostOf, sumOf } from "./lists.js";
import { table } from "./table.js";
import { legend } from "./widgets.js";

/** @typedef {import("./frame.js").About["stages"][number]} Stage */
/** @typedef {{title: string, colour: string, times: Record<string, number>}} Breakdown */

const LEAST_STAGE_NS = 0.05;

/**
 * @param {Breakdown[]} breakdowns
 * @returns {import("./table.js").Column<Stage>[]}
 */
function stageColumns(breakdowns) {
    const longest = mostOf(breakdowns.flatMap(({ times }) => Object.values(times)));
    const barsOf = (/** @type {Stage} */ stage) =>
        breakdowns.map(({ title, colour, times }) => {
            const ns = times[stage.name] ?? 0;
            const name = `${title}: ${timeFigure(ns)}`;

            return shareBar([{ name, colour, share: ns / longest, striped: stage.is_wait }], false);
        });

    return [
        { title: "Stage", cell: (stage) => stage.label },
        ...breakdowns.map(({ title, times }) => ({
            title: `${title}, ns`,
            kind: "number",
            cell: (/** @type {Stage} */ { name }) => figure(times[name] ?? 0, 1),
        })),
        { title: "To scale", kind: "wide", cell: barsOf },
    ];
}

/**
 * @param {Stage[]} stages
 * @param {Breakdown[]} breakdowns
 */
export function stageTable(stages, breakdowns) {
    const rows = stages.filter(({ name }) =>
        breakdowns.some(({ times }) => times[name] >= LEAST_STAGE_NS),
    );
    const keys = breakdowns.map(({ title, colour, times }) => ({
        name: `${title}: ${timeFigure(sumOf(Object.values(times)))}`,
        colour,
        shape: "box",
    }));

    if (rows.length === 0) return null;
    if (rows.some((stage) => stage.is_wait))
        keys.push({ name: "Waiting", colour: "var(--plain)", shape: "striped" });
    return html(
        "div",
        { class: "stack stages" },
        table("Stages", stageColumns(breakdowns), rows, Infinity),
        legend(keys),
    );
}
