// The last section of every report: what it takes to get the same result again.
import { card, commandLine, facts } from "./widgets.js";

/**
 * @param {import("./frame.js").About} about
 * @param {Parameters<facts>[0]} pairs
 * @param {import("./dom.js").Child} [more]
 * @returns {import("./frame.js").Section}
 */
export function repeatSection(about, pairs, more) {
    return {
        id: "repeat",
        title: "To repeat it",
        link: "Repeat",
        body: card(
            null,
            about.command === null ? null : commandLine(about.command),
            facts([["Version", `flitsim ${about.version}`], ...pairs]),
            more,
        ),
    };
}
