// A line chart over days, and intervals about zero. Both are drawn at the size they are shown, so text stays sharp.

import { day, h, percent, shortDay, svg } from "./dom.js";

const DAY = 86400e3;

function sized(label, draw) {
  const frame = h("div.plot", { role: "img", "aria-label": label });
  let drawnAt = 0;
  const redraw = () => {
    const width = frame.clientWidth;
    if (width && width !== drawnAt) frame.replaceChildren(...draw((drawnAt = width)));
  };
  // Drawing from inside the observer would resize what it observes.
  new ResizeObserver(() => requestAnimationFrame(redraw)).observe(frame);
  queueMicrotask(redraw);
  return frame;
}

function roundTicks(low, high) {
  const rough = (high - low) / 4 || Math.abs(high) / 50 || 0.01;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((size) => size * power >= rough);
  const first = Math.floor(low / step) - (low === high);
  const last = Math.ceil(high / step) + (low === high);
  return { step, ticks: Array.from({ length: last - first + 1 }, (_, place) => (first + place) * step) };
}

/** Each point has a `day`, a `value`, and perhaps `other` (a dashed line) and `low` and `high` (a band). */
export function lineChart(label, points, { base, tick, describe }) {
  const times = points.map((point) => Date.parse(point.day));
  const [first, last] = times.length > 1 ? [times[0], times.at(-1)] : [times[0] - DAY, times[0] + DAY];
  // The first few intervals are so wide that they would flatten the rest.
  const later = points.slice(Math.floor(points.length / 5)).flatMap((point) => [point.low, point.high]);
  const values = [base, ...later, ...points.flatMap((point) => [point.value, point.other])].filter((v) => v != null);
  const { step, ticks } = roundTicks(Math.min(...values), Math.max(...values));

  return sized(label, (width) => {
    const [height, top, bottom, right] = [196, 8, 172, width - 8];
    const left = 12 + 7 * Math.max(...ticks.map((value) => tick(value, step).length));
    const x = (time) => left + ((time - first) / (last - first)) * (right - left);
    const y = (value) => bottom - Math.min(Math.max((value - ticks[0]) / (ticks.at(-1) - ticks[0]), 0), 1) * (bottom - top);
    const along = (key) => points.flatMap((point, at) => (point[key] == null ? [] : [[x(times[at]), y(point[key])]]));
    const path = (kind, spots) => spots.length > 1 && svg("path", { class: kind, d: `M${spots.join("L")}` });
    const line = along("value");
    const shade = along("low").length
      ? [...along("low"), ...along("high").reverse()]
      : [[line[0][0], y(base)], ...line, [line.at(-1)[0], y(base)]];
    const steps = Math.min(Math.max(Math.floor(width / 130), 1), Math.round((last - first) / DAY));
    const dates = Array.from({ length: steps + 1 }, (_, place) => {
      const time = first + Math.round(((last - first) / DAY) * (place / steps)) * DAY;
      const anchor = place === 0 ? "start" : place === steps ? "end" : "middle";
      return svg("text", { x: x(time), y: height - 4, "text-anchor": anchor }, shortDay(time, last - first > 365 * DAY));
    });
    const dot = svg("circle", { class: "dot", r: 4 });
    const tip = h("div.tip", { hidden: true });
    const point = (at, told) => {
      dot.setAttribute("cx", line[at][0]);
      dot.setAttribute("cy", line[at][1]);
      tip.hidden = !told;
      tip.replaceChildren(h("b", day(times[at], "UTC")), ...describe(points[at]).map((text) => h("div", text)));
      tip.style.left = `${line[at][0] > width / 2 ? line[at][0] - tip.offsetWidth - 10 : line[at][0] + 10}px`;
    };
    const follow = (event) => {
      const wanted = event.clientX - event.currentTarget.getBoundingClientRect().left;
      const gaps = line.map(([spot]) => Math.abs(spot - wanted));
      point(gaps.indexOf(Math.min(...gaps)), true);
    };
    const rest = () => point(points.length - 1, false);
    rest();
    const picture = svg(
      "svg",
      { width, height, onpointermove: follow, onpointerdown: follow, onpointerleave: rest },
      ticks.map((value) => [
        svg("line", { class: "grid", x1: left, x2: right, y1: y(value), y2: y(value) }),
        svg("text", { x: left - 8, y: y(value) + 4, "text-anchor": "end" }, tick(value, step)),
      ]),
      dates,
      path("shade", shade),
      svg("line", { class: "zero", x1: left, x2: right, y1: y(base), y2: y(base) }),
      path("other", along("other")),
      path("line", line),
      dot,
    );
    return [picture, tip];
  });
}

/** One that clears zero is coloured, and one that luck could explain is grey. `reach` is the scale's end. */
export function intervalBar({ value, low, high }, reach) {
  const kind = low > 0 ? "good" : high < 0 ? "bad" : "unsure";
  return sized(`95% interval ${percent(low, true)} to ${percent(high, true)}`, (width) => {
    const x = (share) => width / 2 + Math.min(Math.max(share / reach, -1), 1) * (width / 2 - 6);
    const parts = [
      svg("line", { class: "grid", x1: 0, x2: width, y1: 11, y2: 11 }),
      svg("line", { class: "span", x1: x(low), x2: x(high), y1: 11, y2: 11 }),
      svg("line", { class: "zero", x1: x(0), x2: x(0), y1: 0, y2: 22 }),
      svg("circle", { cx: x(value), cy: 11, r: 4.5 }),
    ];
    return [svg("svg", { class: `interval ${kind}`, width, height: 22 }, parts)];
  });
}
