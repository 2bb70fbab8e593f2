// Each page names the views that it needs, and lists its parts as [width, draw, ...data].

import * as cards from "./cards.js";
import { card, empty } from "./cards.js";
import { counted, day, figure, h } from "./dom.js";

const FEW = 6;
const PAGE = 20;
const FILTERS = { All: () => true, Open: (bet) => bet.liability > 0, Settled: (bet) => bet.profit != null };

export const chosen = { bets: "All", rows: PAGE, sport: "", table: "" };

function choose(name, value) {
  chosen[name] = value;
  dispatchEvent(new Event("chosen"));
}

function picker(name, values, current) {
  if (values.length < 2) return null;
  if (values.length > 5) {
    const options = values.map((value) => h("option", { value, selected: value === current }, value));
    return h("select", { "aria-label": name, onchange: (event) => choose(name, event.target.value) }, options);
  }
  const button = (value) => h("button", { "aria-pressed": String(value === current), onclick: () => choose(name, value) }, value);
  return h("div.picker", values.map(button));
}

const more = (page, text) => h("a.more", { href: `#${page}` }, text);

/** A part that waits for its view, or says why that cannot be had. */
function part(width, title, view, draw, ...rest) {
  const waiting = (error) => card(title, null, empty(error ?? "Loading…"));
  return !view || view.error ? [width, waiting, view?.error] : [width, draw, view, ...rest];
}

function toConfirm(bets) {
  return bets.length > 0 && card(`${counted(bets.length, "bet")} for you to place`, null, cards.betTable(bets));
}

function overview({ now, ledger }) {
  const matches = (soon, count) => card("Upcoming matches", count > FEW && more("matches", `All ${count}`), cards.matchTable(soon));
  const bets = (view) => card("Latest bets", more("bets", "All bets"), cards.betTable(view.bets.slice(0, FEW)));
  return [
    ["third", cards.working, now.health, now.at],
    part("most", "Does it have an edge?", ledger, cards.edge),
    ["urgent", toConfirm, ledger?.bets?.filter((bet) => bet.status === "to confirm") ?? []],
    part("", "Money", ledger, cards.tiles),
    part("half", "Bankroll", ledger, cards.bankroll),
    part("half", "Closing line value", ledger, cards.closingValue),
    ["", matches, now.matches?.slice(0, FEW), now.matches?.length],
    part("", "Latest bets", ledger, bets),
    ["half", cards.feeds, now.health.pulse, now.at],
    ["half", cards.notices, now.notices.slice(0, FEW)],
  ];
}

function matches({ now }) {
  const note = h("small", "Chances are the pick's. The edge is on the blend, after commission.");
  return [["", (all) => card("Upcoming matches", note, cards.matchTable(all)), now.matches]];
}

function betList(view, filter, rows, backtest) {
  const [bets, left] = [view.bets.filter(FILTERS[filter]), view.count - view.bets.length];
  const rest = [h("code", `fairline bets${backtest ? " --backtest" : ""} --csv FILE`), ` also has the ${figure(left, 0)} before these.`];
  return card(
    "Bets",
    !backtest && picker("bets", Object.keys(FILTERS), filter),
    cards.betTable(bets.slice(0, rows), backtest),
    bets.length > rows
      ? h("button.further", { onclick: () => choose("rows", rows + 3 * PAGE) }, "Show more")
      : left > 0 && filter !== "Open" && h("p.foot", rest),
  );
}

const breakdowns = (view) => Object.entries(view?.breakdowns ?? {}).map((pair) => ["half", cards.breakdown, ...pair]);

function bets({ ledger }) {
  return [part("", "Money", ledger, cards.tiles), part("", "Bets", ledger, betList, chosen.bets, chosen.rows), ...breakdowns(ledger)];
}

function ratingTable({ sports, sport, tables, known_to: knownTo }, title) {
  if (!sports.length) return card("Ratings", null, empty("There is no history to rate. ", h("code", "fairline import"), " loads some."));
  const shown = tables.find((table) => table.title === title) ?? tables[0];
  const columns = shown?.columns.map((name, at) => [name, at ? `number.${at > 3 ? "spare" : ""}` : "", (row) => (at ? row[at + 1].replace("-", "−") : row[1])]);
  return card(
    "Ratings",
    h("div.pickers", picker("sport", sports, sport), picker("table", tables.map((table) => table.title), shown?.title)),
    shown?.rows.length
      ? cards.table("plain.ranked", [["", "place", (row) => row[0]], ...columns], shown.rows.map((row, at) => [at + 1, ...row]))
      : empty("Nobody has played in the past year."),
    h("p.foot", `${shown?.meaning ?? ""} From the imported ${sport} results, up to ${day(knownTo)}.`),
  );
}

function ratings(views) {
  return [part("", "Ratings", views.ratings, ratingTable, chosen.table)];
}

function backtest({ backtest: view }) {
  if (view && !view.error && !view.funded) {
    return [["", () => card("The last backtest", null, empty("There is none yet. ", h("code", "fairline backtest"), " runs one."))]];
  }
  const verdict = (found) => {
    const days = found.trend.length ? `, ${day(found.trend[0].day, "UTC")} to ${day(found.trend.at(-1).day, "UTC")}` : "";
    return cards.edge(found, `The last backtest${days}`);
  };
  if (!view || view.error) return [part("", "The last backtest", view)];
  return [
    ["", verdict, view],
    ["", cards.tiles, view, true],
    ["half", cards.bankroll, view],
    ["half", cards.closingValue, view],
    ...breakdowns(view),
    ["", betList, view, "All", chosen.rows, true],
  ];
}

export const PAGES = {
  overview: { needs: "ledger", parts: overview },
  matches: { parts: matches },
  bets: { needs: "ledger", parts: bets },
  ratings: { needs: "ratings", parts: ratings },
  backtest: { needs: "backtest", parts: backtest },
};
