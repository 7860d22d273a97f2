// The view of `flitsim verify`: the counterexample, or what was proved. See docs/verify.md.
import { html } from "./dom.js";
import { counted, figure, timeFigure } from "./format.js";
import { repeatSection } from "./repeat.js";
import { readSequence, sequenceDiagram } from "./sequence.js";
import { table } from "./table.js";
import { card, disclosure, facts, notice, tiles } from "./widgets.js";

/** @typedef {import("./results").Verdict} Verdict */
/** @typedef {import("./frame.js").Section} Section */

/** @param {Verdict} verdict */
function ending({ end, violation }) {
    if (violation !== null) {
        return notice(
            "bad",
            `Violation of ${violation.invariant} after ${counted(violation.steps.length, "step")}`,
            html("p", {}, `${violation.detail}.`),
        );
    }
    if (end === "proved") {
        return notice(
            "good",
            "Verified",
            html("p", {}, "No interleaving breaks an invariant, and every request can finish."),
        );
    }
    return notice(
        "open",
        "Incomplete",
        html(
            "p",
            {},
            end === "memory-limit"
                ? "The search met no violation before its memory limit, which proves nothing. " +
                      "Raise --memory, or choose a smaller system."
                : "The search met no violation before it was interrupted, which proves nothing.",
        ),
    );
}

/**
 * @param {Verdict} verdict
 * @returns {Section | null}
 */
function counterexampleSection({ violation }) {
    if (violation === null || violation.steps.length === 0) return null;
    const sequence = readSequence(violation.diagram.split("\n"));
    let step = 0;

    for (const line of sequence.lines) {
        step = Number(line.lead || step);
        line.title = violation.steps[step - 1];
        line.bad = step === violation.steps.length;
    }
    return {
        id: "counterexample",
        title: "Counterexample",
        lead:
            "None is shorter. An arrow stands where its message arrives, and a box shows " +
            "what a party does or the state that it goes to.",
        body: html(
            "div",
            { class: "beside" },
            card(null, sequenceDiagram("The counterexample", sequence)),
            card(
                "Step by step",
                html(
                    "ol",
                    { class: "steps" },
                    violation.steps.map((words) => html("li", {}, words)),
                ),
            ),
        ),
    };
}

/**
 * @param {Verdict} verdict
 * @returns {Section | null}
 */
function proofSection({ ok, observed }) {
    if (!ok) return null;
    return {
        id: "proof",
        title: "What was proved",
        lead: "In every state of this system. It says nothing of larger systems, or of time.",
        body: card(
            null,
            facts([
                ["single-writer", "No cache holds a line while another holds it in E or M."],
                [
                    "data-value",
                    "A load returns a value that was the latest at some time since it began.",
                ],
                ["unexpected-message", "Every message that arrives has a row in the tables."],
                ["channel-overflow", "No channel of an agent carries two messages for one line."],
                ["deadlock", "Something can happen whenever a request is open."],
                [
                    "liveness",
                    "From every state, some way finishes all requests. One may still starve.",
                ],
                observed !== undefined && ["expected-value", "Every expect in a script is met."],
            ]),
        ),
    };
}

/**
 * @param {Verdict} verdict
 * @returns {Section | null}
 */
function outcomeSection({ observed, outcomes }) {
    if (!observed?.length || !outcomes?.length) return null;
    /** @type {import("./table.js").Column<number>[]} */
    const columns = observed.map(({ workload, step }, column) => ({
        title: `${workload}: ${step}`,
        cell: (row) => outcomes[row][column],
        kind: "number",
    }));

    return {
        id: "outcomes",
        title: "Outcomes",
        lead: "All that the loads and atomics can return together.",
        body: card(
            null,
            table(
                "Outcomes",
                [{ title: "Outcome", cell: (row) => row + 1 }, ...columns],
                [...outcomes.keys()],
            ),
        ),
    };
}

/**
 * @param {Verdict} verdict
 * @returns {Section | null}
 */
function coverageSection({ ok, unfired_rows: rows }) {
    if (!ok || !rows?.length) return null;
    return {
        id: "coverage",
        title: "Coverage",
        lead: "The proof says nothing of the rows of the tables that this system never needs.",
        body: card(
            null,
            disclosure(`${counted(rows.length, "row")} never fired`, () =>
                html(
                    "ul",
                    { class: "steps" },
                    rows.map((row) => html("li", {}, row)),
                ),
            ),
        ),
    };
}

/**
 * @param {import("./frame.js").About} about
 * @param {Verdict} verdict
 * @returns {import("./frame.js").View}
 */
export function verifyView(about, verdict) {
    const { speed } = verdict;

    return {
        title: about.subject ?? "Coherence of one line",
        subtitle: verdict.system,
        verdict: verdict.ok
            ? ["good", "Verified"]
            : verdict.complete
              ? ["bad", "Violation"]
              : ["open", "Incomplete"],
        summary: [
            ending(verdict),
            tiles([
                { label: "States", value: figure(verdict.states) },
                { label: "Transitions", value: figure(verdict.transitions) },
                { label: "Depth", value: figure(verdict.depth) },
                { label: "CPU time", value: timeFigure(1e9 * speed.cpu_s) },
            ]),
        ],
        sections: [
            counterexampleSection(verdict),
            outcomeSection(verdict),
            proofSection(verdict),
            coverageSection(verdict),
            repeatSection(about, []),
        ],
    };
}
