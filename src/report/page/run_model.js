// Ways to look at the result of a run that several sections share.
import { mostOf } from "./lists.js";

/** @typedef {import("./results").Result} Result */

/**
 * @typedef {object} Subject a workload, or a group that stands for its members
 * @property {string} name
 * @property {string} title
 * @property {boolean} isGroup
 * @property {string[]} members of a workload, itself
 * @property {import("./results").Figures} figures
 */

export const ACCESS_KINDS = /** @type {const} */ ([
    {
        name: "reads",
        bandwidth: "read_gb_per_s",
        latency: "read_latency_ns",
        stages: "read_stages_ns",
    },
    {
        name: "writes",
        bandwidth: "write_gb_per_s",
        latency: "write_latency_ns",
        stages: "write_stages_ns",
    },
]);

export const WAYS = /** @type {const} */ (["down", "up"]);

/**
 * @param {Result} result
 * @param {string} name
 * @returns {Subject}
 */
export function workloadSubject(result, name) {
    return { name, title: name, isGroup: false, members: [name], figures: result.workloads[name] };
}

/**
 * Each group, and each workload that is in none.
 * @param {Result} result
 * @returns {Subject[]}
 */
export function subjectsOf(result) {
    return Object.entries(result.workloads).flatMap(([name, { group }]) => {
        if (group === null) return workloadSubject(result, name);
        const figures = result.groups[group];
        const { members } = figures;

        return members[0] !== name
            ? []
            : {
                  name: group,
                  title: `${group} × ${members.length}`,
                  isGroup: true,
                  members,
                  figures,
              };
    });
}

/**
 * How full the fuller way of a link was. A flit that is sent half empty counts half.
 * @param {import("./results").Link | undefined} link
 */
export function loadOf(link) {
    return mostOf(WAYS.map((way) => link?.[way].slot_utilization ?? link?.[way].utilization ?? 0));
}
