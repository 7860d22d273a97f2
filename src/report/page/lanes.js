// Spans and instants along one axis, in named lanes. An instant is a span of no length.
import { drawBottomAxis } from "./chart.js";
import { responsive, svg, textWidth } from "./dom.js";
import { clipped } from "./format.js";
import { mostOf } from "./lists.js";
import { linearScale } from "./scale.js";

/** @typedef {{from: number, to: number, colour: string, title: string}} Span */
/** @typedef {{name: string, spans: Span[]}} Lane */

const LANE_PIXELS = 28;

/**
 * @param {string} label says what it shows, for those who cannot see it
 * @param {import("./chart.js").Axis} axis
 * @param {Lane[]} lanes
 */
export function laneChart(label, axis, lanes) {
    return responsive((width) => {
        const names = lanes.map(({ name }) => clipped(name, width < 500 ? 16 : 32));
        const [left, right] = [mostOf(names.map(textWidth)) + 14, width - 18];
        const bottom = LANE_PIXELS * lanes.length + 4;
        const scale = linearScale(axis.range, [left, right], 56);

        return svg(
            "svg",
            { class: "lanes", width, height: bottom + 42, role: "img", "aria-label": label },
            svg("g", { class: "axes" }, drawBottomAxis(axis, scale, { left, right, bottom })),
            lanes.map(({ spans }, index) =>
                svg(
                    "g",
                    { transform: `translate(0 ${LANE_PIXELS * (index + 0.5)})` },
                    svg("text", { y: 4 }, names[index]),
                    svg("path", { class: "track", d: `M${left} 0H${right}` }),
                    spans.map(({ from, to, colour, title }) =>
                        svg(
                            "rect",
                            {
                                class: "span",
                                x: scale.at(from) - (from === to ? 1 : 0),
                                y: -8,
                                height: 16,
                                "--colour": colour,
                                width: Math.max(scale.at(to) - scale.at(from), 2),
                            },
                            svg("title", {}, title),
                        ),
                    ),
                ),
            ),
        );
    });
}
