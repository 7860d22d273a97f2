// Builds elements. Text only ever becomes a text node, so no input can become markup.

/** @typedef {Node | string | number | null | undefined | false} Leaf */
/** @typedef {Leaf | Leaf[] | (Leaf | Leaf[])[]} Child what is null or false is left out */
/** @typedef {Record<string, string | number | boolean | null | undefined>} Attributes */

/**
 * Replaces the children of an element.
 * @template {Element} T
 * @param {T} parent
 * @param {...Child} children
 */
export function fill(parent, ...children) {
    parent.replaceChildren();
    for (const child of children.flat(2)) {
        if (child !== null && child !== undefined && child !== false)
            parent.append(child instanceof Node ? child : String(child));
    }
    return parent;
}

/**
 * A name that begins with "--" sets that property of the element's style.
 * @template {HTMLElement | SVGElement} T
 * @param {T} element
 * @param {Attributes} attributes
 */
export function assign(element, attributes) {
    for (const [name, value] of Object.entries(attributes)) {
        if (value === null || value === undefined) element.removeAttribute(name);
        else if (name.startsWith("--")) element.style.setProperty(name, String(value));
        else element.setAttribute(name, String(value));
    }
    return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag
 * @param {Attributes} [attributes]
 * @param {...Child} children
 */
export function html(tag, attributes = {}, ...children) {
    return fill(assign(document.createElement(tag), attributes), ...children);
}

/**
 * @template {keyof SVGElementTagNameMap} K
 * @param {K} tag
 * @param {Attributes} [attributes]
 * @param {...Child} children
 */
export function svg(tag, attributes = {}, ...children) {
    const element = document.createElementNS("http://www.w3.org/2000/svg", tag);

    return fill(assign(element, attributes), ...children);
}

/**
 * @param {Child} label
 * @param {() => void} act
 * @param {Attributes} [attributes]
 */
export function button(label, act, attributes = {}) {
    const element = html("button", { type: "button", ...attributes }, label);

    element.addEventListener("click", act);
    return element;
}

/**
 * Makes a part of a drawing work as a button does.
 * @template {SVGElement} T
 * @param {T} element
 * @param {string} label
 * @param {() => void} act
 */
export function pressable(element, label, act) {
    element.addEventListener("click", act);
    element.addEventListener("keydown", (event) => {
        if (event.key === "Enter" || event.key === " ") {
            event.preventDefault();
            act();
        }
    });
    return assign(element, { role: "button", tabindex: 0, "aria-label": label });
}

/**
 * Makes the buttons of a drawing or a list one stop of the Tab key. The arrows move among them.
 * @template {HTMLElement | SVGElement} T
 * @param {T} parent
 */
export function roving(parent) {
    /** @type {NodeListOf<HTMLElement | SVGElement>} */
    const found = parent.querySelectorAll("button, [role=button]");
    const items = [...found];
    const last = items.length - 1;

    items.forEach((item, index) => {
        /** @type {Record<string, number>} */
        const targets = {
            ArrowRight: index + 1,
            ArrowDown: index + 1,
            ArrowLeft: index - 1,
            ArrowUp: index - 1,
            Home: 0,
            End: last,
        };

        item.tabIndex = index === 0 ? 0 : -1;
        item.addEventListener("focus", () =>
            items.forEach((it) => {
                it.tabIndex = it === item ? 0 : -1;
            }),
        );
        item.addEventListener("keydown", (event) => {
            const { key } = /** @type {KeyboardEvent} */ (event);

            if (key in targets) {
                event.preventDefault();
                items[targets[key]]?.focus();
            }
        });
    });
    return parent;
}

/**
 * Marks one button among the descendants of `parent` as the chosen one.
 * @param {Element} parent
 * @param {Element} chosen
 */
export function choose(parent, chosen) {
    parent.querySelectorAll("[aria-current]").forEach((it) => it.removeAttribute("aria-current"));
    chosen.setAttribute("aria-current", "true");
}

/**
 * A box that is drawn anew for each width that it gets, so that text keeps its size.
 * @param {(width: number) => Child} draw
 */
export function responsive(draw) {
    const ruler = html("div"); // drawing cannot resize it, and so cannot call for more drawing
    const drawing = html("div");

    new ResizeObserver(() => {
        if (ruler.clientWidth > 0) fill(drawing, draw(ruler.clientWidth));
    }).observe(ruler);
    return html("div", { class: "responsive" }, ruler, drawing);
}

/** @type {CanvasRenderingContext2D | null} */
let measurer = null;

/**
 * The width of a label in a drawing, in pixels.
 * @param {string} text
 */
export function textWidth(text) {
    if (measurer === null) {
        measurer = /** @type {CanvasRenderingContext2D} */ (html("canvas").getContext("2d"));
        measurer.font = `12px ${getComputedStyle(document.body).fontFamily}`;
    }
    return Math.ceil(measurer.measureText(text).width);
}
