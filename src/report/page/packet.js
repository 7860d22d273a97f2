// A flit with its slots, or another packet, down to its fields.
import { html } from "./dom.js";
import { badge } from "./frame.js";
import { groupBy } from "./lists.js";
import { commandLine, disclosure, facts, remark } from "./widgets.js";

/** @typedef {import("./recording").Field} Field */

/** @param {Field[]} fields */
function fieldList(fields) {
    return facts(
        fields.map(([name, value, meaning]) => [
            name.slice(name.lastIndexOf(".") + 1),
            [value, meaning ? html("small", {}, ` ${meaning}`) : null],
        ]),
    );
}

/**
 * Its fields are "Slot1" for its format, "Slot1.Data", and such as "Slot1.S2MNDR0.Tag".
 * @param {string} slot
 * @param {Field[]} fields
 */
function slotBox(slot, fields) {
    const format = fields.find(([name]) => name === slot)?.[2];
    const inner = fields.filter(([name]) => name !== slot);
    const messages = groupBy(inner, ([name]) => name.split(".").slice(1, -1).join("."));
    const kind = inner.length === 0 ? "empty" : inner[0][0].endsWith(".Data") ? "data" : "used";

    return html(
        "div",
        { class: kind },
        html(
            "h4",
            {},
            slot.replace("Slot", "Slot "),
            format ? html("small", {}, ` ${format}`) : null,
        ),
        inner.length === 0 && remark("Empty"),
        [...messages].map(([message, own]) => [
            message !== "" && html("h5", {}, message),
            fieldList(own),
        ]),
    );
}

/**
 * @param {string} title
 * @param {import("./recording").Packet} packet
 */
export function packetView(title, { kind, hex, crc_ok: isGood, note, fields }) {
    const slots = groupBy(fields, ([name]) => /^Slot\d/.exec(name)?.[0] ?? "");
    const own = slots.get("") ?? [];

    slots.delete("");
    return html(
        "div",
        { class: "stack packet" },
        html(
            "div",
            { class: "heading" },
            html("h4", {}, title),
            !isGood && badge("bad", "Bad CRC"),
        ),
        note !== null && remark(note),
        slots.size > 0 &&
            html(
                "div",
                { class: "slots" },
                [...slots].map(([slot, inner]) => slotBox(slot, inner)),
            ),
        html(
            "ul",
            { class: "fields" },
            own.map(([name, value, meaning]) =>
                html(
                    "li",
                    { class: [name, value, meaning].join(" ").length > 22 ? "long" : null },
                    html("small", {}, `${name} `),
                    value,
                    meaning ? html("small", {}, ` ${meaning}`) : null,
                ),
            ),
        ),
        disclosure("Its bytes", () => commandLine(`flitsim decode ${kind} ${hex}`)),
    );
}
