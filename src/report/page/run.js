// The view of `flitsim run`. See docs/report.md.
import { timeFigure } from "./format.js";
import { repeatSection } from "./repeat.js";
import { checkSection, runVerdict } from "./run_checks.js";
import { fillSection } from "./run_fill.js";
import { eventSection, rnrSection } from "./run_genz.js";
import { latencySection } from "./run_latency.js";
import { timeSection } from "./run_series.js";
import { runSummary } from "./run_summary.js";
import { topologySection } from "./run_topology.js";
import { lineSection, transactionSection } from "./run_transactions.js";
import { listing } from "./widgets.js";

/**
 * @typedef {object} Run
 * @property {import("./frame.js").About} about
 * @property {import("./results").Result} result
 * @property {import("./recording").Recording} recording
 */

/**
 * @param {Run["about"]} about
 * @param {Run["result"]} result
 * @param {Run["recording"]} recording
 * @returns {import("./frame.js").View}
 */
export function runView(about, result, recording) {
    const run = { about, result, recording };
    const { text, description } = recording.source;
    const sections = [
        topologySection,
        latencySection,
        timeSection,
        eventSection,
        rnrSection,
        fillSection,
        transactionSection,
        lineSection,
        checkSection,
    ];

    return {
        title: about.subject ?? "",
        subtitle: description,
        verdict: runVerdict(result),
        summary: runSummary(run),
        sections: [
            ...sections.map((section) => section(run)),
            repeatSection(about, [
                ["Seed", result.seed],
                ["Digest", result.digest],
                ["CPU time", timeFigure(1e9 * result.speed.cpu_s)],
                text !== null && ["Scenario", listing("The scenario", text)],
            ]),
        ],
    };
}
