// Violations and expectations: the worst of them for the first screen, and a section with all.
import { html } from "./dom.js";
import { counted, figure, timeFigure } from "./format.js";
import { badge } from "./frame.js";
import { largestFirst } from "./lists.js";
import { readSequence, sequenceDiagram } from "./sequence.js";
import { table } from "./table.js";
import { card, notice, remark } from "./widgets.js";

/** @typedef {import("./results").Result} Result */
/** @typedef {import("./results").Violation} Violation */

const MOST_NOTICED = 3;

/** @param {Result} result */
function missesOf({ expectations }) {
    return (expectations ?? []).filter(({ met }) => !met);
}

/**
 * @param {Result} result
 * @returns {import("./frame.js").View["verdict"]}
 */
export function runVerdict(result) {
    const misses = missesOf(result).length;

    if (result.checks.violation_count > 0)
        return ["bad", counted(result.checks.violation_count, "violation")];
    if (misses > 0) return ["bad", `${counted(misses, "expectation")} missed`];
    return result.partial ? ["open", "Partial"] : ["good", "All checks passed"];
}

/** @param {Violation} violation */
function timeOfViolation({ time_ns: time, in_baseline: inBaseline }) {
    return `${timeFigure(time)}${inBaseline ? " of the baseline" : ""}`;
}

/** @param {Violation} violation */
function historyDiagram({ history }) {
    const sequence = readSequence(history);
    const last = sequence.lines.map(({ lead }) => lead !== "").lastIndexOf(true);

    for (const line of sequence.lines.slice(last)) line.bad = true;
    return [
        remark(
            "The line's last messages, each when it took effect. ",
            "The run stopped here, so its figures mean little.",
        ),
        sequenceDiagram("The line's last messages", sequence),
    ];
}

/** @param {number} count of all */
function furtherRemark(count) {
    return (
        count > MOST_NOTICED &&
        remark(html("a", { href: "#checks" }, `${figure(count - MOST_NOTICED)} more`))
    );
}

/** @param {Result} result */
export function checkNotices(result) {
    const { violations, violation_count: count } = result.checks;
    const misses = missesOf(result);

    return [
        count > 0 &&
            notice(
                "bad",
                count > 1 ? "Violations" : "Violation",
                violations
                    .slice(0, MOST_NOTICED)
                    .map((it, index) => [
                        html("p", {}, `At ${timeOfViolation(it)}, ${it.message}.`),
                        ...(index === 0 && it.history.length > 0 ? historyDiagram(it) : []),
                    ]),
                furtherRemark(count),
            ),
        misses.length > 0 &&
            notice(
                "bad",
                misses.length > 1 ? "Missed expectations" : "Missed expectation",
                misses
                    .slice(0, MOST_NOTICED)
                    .map(({ expect, detail }) =>
                        html("p", {}, "Expected ", html("code", {}, expect), `, but ${detail}.`),
                    ),
                furtherRemark(misses.length),
            ),
        result.partial &&
            notice(
                "open",
                "Partial",
                html("p", {}, "The run was interrupted, and these are the results so far."),
            ),
    ];
}

/**
 * @param {import("./run.js").Run} run
 * @returns {import("./frame.js").Section | null}
 */
export function checkSection({ result: { checks, expectations } }) {
    const { violations, violation_count: count } = checks;
    const body = [
        count > 0 &&
            card(
                "Violations",
                table(
                    "Violations",
                    [
                        { title: "At", cell: timeOfViolation, kind: "name" },
                        { title: "Check", cell: (it) => it.check, kind: "name" },
                        { title: "Part", cell: (it) => it.part, kind: "name" },
                        { title: "What happened", cell: (it) => it.message },
                    ],
                    violations,
                ),
                count > violations.length && remark(`These are the first of ${figure(count)}.`),
            ),
        expectations?.length
            ? card(
                  "Expectations",
                  table(
                      "Expectations",
                      [
                          {
                              title: "Result",
                              cell: ({ met }) =>
                                  met ? badge("good", "Met") : badge("bad", "Missed"),
                          },
                          { title: "Expected", cell: (it) => html("code", {}, it.expect) },
                          { title: "Found", cell: (it) => it.detail },
                      ],
                      largestFirst(expectations, ({ met }) => Number(!met)),
                  ),
              )
            : null,
    ];

    return body.some(Boolean) ? { id: "checks", title: "Checks", body } : null;
}
