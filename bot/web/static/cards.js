// The parts that pages are made of. Each is a function of plain data.

import { confirmBet, why } from "./actions.js";
import { intervalBar, lineChart } from "./charts.js";
import { capital, counted, day, figure, h, lapse, percent, tone, when } from "./dom.js";

export const STATES = {
  betting: ["good", "Working"],
  degraded: ["warn", "A feed is down"],
  waiting: ["warn", "Holding off"],
  paused: ["warn", "Paused"],
  halted: ["bad", "Halted"],
  stuck: ["bad", "Not answering"],
  stopped: ["idle", "Not running"],
  lost: ["bad", "No contact"],
};
const VERDICTS = {
  "too few": ["idle", "Too early to say"],
  luck: ["warn", "Could be luck"],
  edge: ["good", "Signs of an edge"],
  behind: ["bad", "Losing ground"],
};
const FEEDS = { up: "good", starting: "warn", down: "bad" };
const STATUSES = { won: "good", lost: "bad", open: "info", "to confirm": "warn", matching: "warn", disputed: "warn" };

export const card = (title, aside, ...content) => h("section.card", h("div.head", h("h2", title), aside), content);
export const empty = (...text) => h("p.empty", text);
export const badge = (kind, text) => h(`span.badge.${kind}`, text);
const headline = ([kind, word]) => h(`p.headline.${kind}`, h("i.light"), word);
const two = (first, second) => [h("div", first), h("small", second)];

/** A column is its heading, its class and a function from a row to its cell. On a phone each row is a card. */
export function table(kind, columns, rows) {
  const cells = (row) => columns.map(([name, style, cell]) => h(`td.${style}`, { "data-label": name }, cell(row)));
  const head = h("tr", columns.map(([name, style]) => h(`th.${style}`, name)));
  return h(`table.${kind}`, h("thead", head), h("tbody", rows.map((row) => h("tr", cells(row)))));
}

export function working({ state, summary, pulse }, now) {
  const facts = pulse && [
    ["Strategy", pulse.strategy],
    ["Running for", lapse(pulse.started_at, now)],
    pulse.real_time
      ? ["Feeds up", `${pulse.feeds.filter((feed) => feed.state === "up").length} of ${pulse.feeds.length}`]
      : ["Played up to", pulse.reached ? day(pulse.reached) : "–"],
  ];
  const list = facts && h("dl.facts", facts.map(([name, value]) => h("div", h("dt", name), h("dd", value))));
  return card("Is it working?", null, headline(STATES[state]), h("p.lead", summary), list);
}

export function edge({ so_far: record, warnings }, title = "Does it have an edge?") {
  const measures = [["ROI", record.roi], ["CLV", record.clv_interval]].filter(([, found]) => found);
  const reach = 1.1 * Math.max(...measures.flatMap(([, found]) => [-found.low, found.high]), 0.01);
  const rows = measures.map(([name, found]) => [
    h("span", name),
    h("b", percent(found.value, true)),
    intervalBar(found, reach),
    h("small", `${percent(found.low, true)} to ${percent(found.high, true)}`),
  ]);
  return card(
    title,
    rows.length > 0 && h("small", "95% intervals"),
    headline(VERDICTS[record.verdict]),
    h("p.lead", record.luck),
    warnings.map((warning) => h("p.warning", warning)),
    rows.length > 0 && h("div.measures", rows),
  );
}

export function tiles({ so_far: record, today, open_liability: liability, open_bets: open }, backtest) {
  const tile = (name, value, kind, note) => h("div.tile", h("span", name), h(`b.${kind}`, value), h("small", note));
  const profit = (name, value, note) => tile(name, figure(value, 2, true), tone(value), note);
  return h(
    "section.card.tiles",
    tile("Bankroll", figure(record.bankroll), "", `${record.currency}, from ${figure(record.opening_bankroll + record.deposits)}`),
    profit("Profit", record.profit, `${counted(record.bets, "bet")}, ${figure(record.won, 0)} won`),
    backtest
      ? tile("Turnover", figure(record.turnover), "", `${figure(record.commission)} commission`)
      : [profit("Today", today.profit, day(today.day, "UTC")), tile("At risk", figure(liability), "", counted(open, "open bet"))],
    tile("Worst drawdown", percent(record.drawdown), "", "from a peak"),
  );
}

const legend = (...keys) => h("small.legend", keys.map(([kind, name]) => h("span", h(`i.${kind}`), name)));
const places = (step) => Math.max(-Math.floor(Math.log10(step) + 1e-9), 0);

export function bankroll({ trend, so_far: record }) {
  const points = trend.map((at) => ({ day: at.day, value: at.bankroll, other: at.bankroll - at.profit + at.expected_profit }));
  const chart = record.bets > 0 && points.length > 0 && lineChart("The bankroll by day", points, {
    base: record.opening_bankroll,
    tick: (value, step) => figure(value, places(step)),
    describe: (at) => [`Bankroll ${figure(at.value)}`, `Expected ${figure(at.other)}`],
  });
  const keys = chart && legend(["line", "Actual"], ["other", "Expected"]);
  return card("Bankroll", keys, chart || empty("The chart begins when the first bet settles."));
}

export function closingValue({ trend, so_far: record }) {
  const known = trend.filter((at) => at.clv != null);
  const points = known.map((at) => ({ day: at.day, value: at.clv, low: at.clv_low, high: at.clv_high }));
  const chart = points.length > 0 && lineChart("Closing line value by day", points, {
    base: 0,
    tick: (value, step) => percent(value, true, places(100 * step)),
    describe: (at) => [`CLV ${percent(at.value, true)}`, at.low != null && `${percent(at.low, true)} to ${percent(at.high, true)}`],
  });
  const keys = chart && legend(["line", "So far"], ["shade", "95% interval"]);
  const none = record.with_close ? "Too few bets have a closing price to chart it yet." : "No settled bet has a closing price yet.";
  return card("Closing line value", keys, chart || empty(none));
}

const matchLink = (title, id, backtest) => h("button.link", { title: "Why?", onclick: () => why(title, id, backtest) }, title);
const signed = (value, text = percent(value, true)) => h(`span.${tone(value)}`, text);

export function matchTable(matches) {
  if (!matches) return empty("Matches show here while a bot is running.");
  if (!matches.length) return empty("No match is on offer just now.");
  const about = (it) => [it.league, it.started ? "started" : when(it.starts_at), it.market !== "match" && it.market];
  return table("stacked", [
    ["Match", "title", (it) => two(matchLink(it.match, it.id), about(it).filter(Boolean).join(" · "))],
    ["Pick", "wide", (it) => two(it.pick || "–", it.price && `${it.price} with ${it.book}`)],
    ["Model", "number", (it) => percent(it.model_p)],
    ["Market", "number", (it) => percent(it.market_p)],
    ["Blend", "number", (it) => percent(it.blend_p)],
    ["Edge", "number", (it) => (it.backed ? signed(it.edge) : percent(it.edge, true))],
    ["Decision", "full", (it) => h("div.decision", it.backed ? badge("info", "Bet") : badge("idle", "Pass"), h("small", it.reason))],
  ], matches);
}

export function betTable(bets, backtest) {
  if (!bets.length) return empty("There are no bets here yet.");
  const status = (it) =>
    it.status === "to confirm"
      ? h("button.primary", { onclick: () => confirmBet(it) }, "Confirm…")
      : badge(STATUSES[it.status] ?? "idle", capital(it.status));
  return table("stacked.bets", [
    ["Match", "title", (it) => two(matchLink(it.match, it.ref, backtest), `#${it.number} · ${it.league} · ${when(it.starts_at)}`)],
    ["Pick", "wide", (it) => two(it.pick, `${it.price} with ${it.book}${it.worst_price && `, and no worse than ${it.worst_price}`}`)],
    ["Stake", "number", (it) => figure(it.stake)],
    ["Edge", "number", (it) => percent(it.edge, true)],
    ["CLV", "number", (it) => percent(it.clv, true)],
    ["Profit", "number", (it) => signed(it.profit, figure(it.profit, 2, true))],
    ["Status", "corner", status],
  ], bets);
}

export function feeds(pulse, now) {
  const rows = (pulse?.feeds ?? []).map((feed) => {
    const notes = [feed.state === "down" && feed.reason, feed.note, feed.rejected > 0 && `${figure(feed.rejected, 0)} rejected`];
    const heard = feed.heard_at ? `heard ${lapse(feed.heard_at, now)} ago` : "not heard yet";
    return h("li", h("div", two(feed.name, [heard, ...notes].filter(Boolean).join(" · "))), badge(FEEDS[feed.state], capital(feed.state)));
  });
  const none = !pulse ? "Feeds show here while a bot is running." : pulse.real_time ? "This run has no live feed." : "A playback needs no feed.";
  return card("Feeds", null, rows.length ? h("ul.list", rows) : empty(none));
}

export function notices(all) {
  const rows = all.map((it) => h("li", h("div", two(it.text, when(it.at))), badge(it.kind === "fault" ? "bad" : "idle", capital(it.kind))));
  return card("Faults and commands", null, rows.length ? h("ul.list", rows) : empty("Nothing has gone wrong, and nobody has stepped in."));
}

export function breakdown(by, groups) {
  const interval = (roi) => roi && `${percent(roi.low, true, 0)} to ${percent(roi.high, true, 0)}`;
  return card(`By ${by}`, null, h("div.scroll", { tabindex: 0 }, table("plain", [
    [capital(by), "", ([name]) => name],
    ["Bets", "number", ([, it]) => figure(it.bets, 0)],
    ["Profit", "number", ([, it]) => signed(it.profit, figure(it.profit, 2, true))],
    ["ROI", "number", ([, it]) => two(percent(it.roi?.value, true), interval(it.roi))],
    ["CLV", "number", ([, it]) => percent(it.clv, true)],
  ], Object.entries(groups).sort(([, one], [, other]) => other.bets - one.bets))));
}
