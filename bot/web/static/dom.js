// Elements and figures. Text only ever becomes a text node, so a name cannot become markup.

function build(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes ?? {})) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value || value === 0) element.setAttribute(name, value);
  }
  element.append(...children.flat(Infinity).filter((child) => child || child === 0));
  return element;
}

/** `h("p.note.wide", {title}, "text", child)`. The attributes can be left out. */
export function h(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const attributes = children[0]?.constructor === Object ? children.shift() : {};
  return build(document.createElement(tag), { class: classes.join(" ").trim(), ...attributes }, children);
}

export function svg(tag, attributes, ...children) {
  return build(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

const drawn = new WeakMap();

/** Redraws only when the data has changed, so that focus and selections last. */
export function paint(element, draw, ...data) {
  const key = JSON.stringify(data);
  if (drawn.get(element) === key) return;
  drawn.set(element, key);
  element.replaceChildren();
  build(element, {}, [draw(...data)]);
}

const NONE = "–";

export function figure(value, digits = 2, signed = false) {
  if (value == null) return NONE;
  const style = { minimumFractionDigits: digits, maximumFractionDigits: digits };
  return value.toLocaleString("en", { ...style, signDisplay: signed ? "exceptZero" : "negative" }).replace("-", "−");
}

export const percent = (value, signed = false, digits = 1) =>
  value == null ? NONE : `${figure(100 * value, digits, signed)}%`;
export const counted = (count, noun) => `${figure(count, 0)} ${noun}${count === 1 ? "" : "s"}`;
export const tone = (value) => (value > 0 ? "good" : value < 0 ? "bad" : "");
export const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);

export const clock = { zone: "UTC" }; // the config's, whatever the browser's is
const dated = (moment, parts, timeZone) => new Date(moment).toLocaleString("en-GB", { ...parts, timeZone });
export const when = (moment) =>
  dated(moment, { day: "numeric", month: "short", hour: "2-digit", minute: "2-digit" }, clock.zone);
export const day = (moment, zone = clock.zone) => dated(moment, { dateStyle: "medium" }, zone);
export const shortDay = (moment, yearly) =>
  dated(moment, yearly ? { month: "short", year: "numeric" } : { day: "numeric", month: "short" }, "UTC");

export function lapse(from, to) {
  const seconds = Math.max((new Date(to) - new Date(from)) / 1000, 0);
  const [size, unit] = [[86400, "d"], [3600, "h"], [60, "min"]].find(([size]) => seconds >= size) ?? [1, "s"];
  return `${Math.floor(seconds / size)} ${unit}`;
}
