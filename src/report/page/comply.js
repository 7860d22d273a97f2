// The view of `flitsim comply`: the failures, and then all tests by area. See docs/comply.md.
import { shareBar } from "./bars.js";
import { html } from "./dom.js";
import { counted, figure, listed } from "./format.js";
import { badge } from "./frame.js";
import { groupBy, largestFirst } from "./lists.js";
import { repeatSection } from "./repeat.js";
import { numberColumn, table } from "./table.js";
import {
    card,
    commandLine,
    disclosure,
    facts,
    legend,
    listing,
    notice,
    remark,
    tiles,
} from "./widgets.js";

/** @typedef {import("./results").Compliance} Compliance */
/** @typedef {import("./results").Test} Test */
/** @typedef {Map<string, import("./results").TestDescription>} Catalogue */

const TEST_RESULTS = /** @type {const} */ ({
    pass: { tone: "good", words: "Passed", colour: "var(--series-0)", rank: 1 },
    fail: { tone: "bad", words: "Failed", colour: "var(--series-5)", rank: 2 },
    skip: { tone: "plain", words: "Skipped", colour: "var(--rule)", rank: 0 },
});

/**
 * @param {Test[]} tests
 * @param {string} result
 */
function countOf(tests, result) {
    return tests.filter((test) => test.result === result).length;
}

/**
 * @param {Test} test
 * @param {Catalogue} catalogue
 */
function method(test, catalogue) {
    const about = catalogue.get(test.id);

    return (
        about &&
        facts([
            ["Setup", about.setup],
            ["Steps", about.steps],
            ["Passes if", about.pass],
            ["Source", about.source],
        ])
    );
}

/**
 * @param {Test} test
 * @param {Catalogue} catalogue
 */
function failureCard(test, catalogue) {
    const { failure } = test;

    return (
        failure &&
        card(
            `${test.id} on ${failure.device}`,
            facts([
                ["Expected", failure.expected],
                ["Seen", html("strong", { class: "bad" }, failure.seen)],
                failure.traffic.length > 0 && [
                    "On its link",
                    listing(`The traffic of ${test.id}`, failure.traffic.join("\n")),
                ],
                ["To repeat it", commandLine(failure.command)],
            ]),
            disclosure("What the test does", () => method(test, catalogue)),
        )
    );
}

/** @param {[string, Test[]][]} areas */
function areaTable(areas) {
    const results = Object.entries(TEST_RESULTS);

    return table(
        "Results by area",
        [
            {
                title: "Area",
                cell: ([area]) => html("a", { href: `#area-${area}` }, area),
                kind: "name",
            },
            ...results.map(([result, { words }]) =>
                numberColumn(words, (/** @type {[string, Test[]]} */ [, tests]) =>
                    countOf(tests, result),
                ),
            ),
            {
                title: "Share",
                kind: "wide",
                cell: ([, tests]) =>
                    shareBar(
                        results.map(([result, { words, colour }]) => ({
                            name: words,
                            colour,
                            share: countOf(tests, result) / tests.length,
                        })),
                    ),
            },
        ],
        areas,
    );
}

/**
 * @param {[string, Test[]]} area
 * @param {Catalogue} catalogue
 */
function areaCard([area, tests], catalogue) {
    const rows = largestFirst(tests, (test) => TEST_RESULTS[test.result].rank).map((test) => {
        const { tone, words } = TEST_RESULTS[test.result];

        return disclosure(
            [badge(tone, words), html("b", {}, test.id), html("span", {}, test.detail)],
            () => method(test, catalogue),
        );
    });

    return html("div", { class: "card tests", id: `area-${area}` }, html("h3", {}, area), rows);
}

/**
 * @param {Compliance} result
 * @returns {import("./frame.js").View["verdict"]}
 */
function complianceVerdict({ passed, failed, partial }) {
    if (failed > 0) return ["bad", `${counted(failed, "test")} failed`];
    if (partial) return ["open", "Interrupted"];
    return passed > 0 ? ["good", "No test failed"] : ["open", "No test applies"];
}

/**
 * @param {Compliance} result
 * @param {[string, Test[]][]} areas
 */
function complianceSummary({ tests, passed, failed, skipped, iterations }, areas) {
    const failures = tests.filter(({ result }) => result === "fail").map(({ id }) => id);
    const keys = Object.values(TEST_RESULTS).map(({ words, colour }) => ({ name: words, colour }));

    return [
        failed > 0 &&
            notice(
                "bad",
                `${counted(failed, "test")} failed`,
                html("p", {}, `${listed(failures, 5)}.`),
            ),
        tiles([
            { label: "Passed", value: figure(passed) },
            { label: "Failed", value: figure(failed) },
            { label: "Skipped", value: figure(skipped) },
            { label: "Iterations", value: figure(iterations) },
        ]),
        card(
            null,
            areaTable(areas),
            legend(keys),
            skipped > 0 && remark("A test that applies to no part is skipped. It has not passed."),
        ),
    ];
}

/**
 * @param {import("./frame.js").About} about
 * @param {Compliance} result
 * @param {{tests: import("./results").TestDescription[]}} described
 * @returns {import("./frame.js").View}
 */
export function complyView(about, result, described) {
    const catalogue = new Map(described.tests.map((test) => [test.id, test]));
    const failures = result.tests.filter((test) => test.result === "fail");
    const areas = largestFirst([...groupBy(result.tests, (test) => test.area)], ([, tests]) =>
        countOf(tests, "fail"),
    );

    return {
        title: about.subject ?? "The built-in system",
        subtitle: "Compliance tests. This is not the CXL Consortium's certification.",
        verdict: complianceVerdict(result),
        summary: complianceSummary(result, areas),
        sections: [
            failures.length === 0
                ? null
                : {
                      id: "failures",
                      title: "Failures",
                      body: failures.map((it) => failureCard(it, catalogue)),
                  },
            {
                id: "tests",
                title: "All tests",
                lead: "Open a test to see what it does.",
                body: areas.map((area) => areaCard(area, catalogue)),
            },
            repeatSection(about, [(result.seed ?? null) !== null && ["First seed", result.seed]]),
        ],
    };
}
