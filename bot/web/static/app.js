// Keeps the page in step with the bot: a small look every second, and a larger view only when that says it has changed.

import { halt, pause, resume } from "./actions.js";
import { badge, card, STATES } from "./cards.js";
import { capital, clock, h, paint, when } from "./dom.js";
import { chosen, PAGES } from "./pages.js";
import { ask, hasToken, useToken } from "./server.js";

const $ = (selector) => document.querySelector(selector);
const views = {};
const held = {}; // the version of each view
const loading = new Set();
let lost = false;
let locked = "";
let looks = 0;
let timer;

const pageName = () => (Object.hasOwn(PAGES, location.hash.slice(1)) ? location.hash.slice(1) : "overview");

async function look() {
  clearTimeout(timer);
  const mine = ++looks;
  const found = await ask("now", { seconds: 8 }).catch((error) => error);
  if (mine !== looks) return;
  lost = found instanceof Error && found.status !== 401;
  locked = found.status === 401 ? (hasToken() ? "That token is not this bot's, or its link has expired." : "This dashboard needs its token.") : "";
  if (!(found instanceof Error)) views.now = found;
  if (!locked) timer = setTimeout(look, document.hidden ? 30000 : 1000);
  refresh();
}

async function load(name) {
  const sport = name === "ratings" ? chosen.sport : "";
  const version = `${views.now.versions[name]} ${sport}`;
  if (loading.has(name) || held[name] === version) return;
  loading.add(name);
  try {
    views[name] = await ask(sport ? `${name}?${new URLSearchParams({ sport })}` : name);
    held[name] = version;
    render();
  } catch (error) {
    views[name] = { error: error.message };
    render();
    await new Promise((later) => setTimeout(later, 5000));
  } finally {
    loading.delete(name);
  }
}

function refresh() {
  const needs = PAGES[pageName()].needs;
  if (needs && views.now && !lost && !locked) load(needs);
  render();
}

function door(reason) {
  const field = h("input", { type: "password", autocomplete: "off", required: true });
  const onsubmit = (event) => {
    event.preventDefault();
    useToken(field.value).then(look);
  };
  const help = h("p.lead", `${reason} `, h("code", "fairline dashboard"), " prints a link that has it.");
  return card("Locked", null, help, h("form", { onsubmit }, h("label", "Token or link", field), h("button.primary", "Open")));
}

function controls(stop, mode) {
  const first = stop ? h("button.primary", { onclick: () => resume(mode) }, "Resume") : h("button", { onclick: pause }, "Pause");
  return [first, h("button.danger", { onclick: halt, disabled: stop && !stop.until }, "Kill switch")];
}

/** What it last said must not pass for how it is now. */
function outOfTouch(now) {
  const summary = `The bot has not answered this page since ${when(now.at)}. It may have stopped.`;
  return { ...now, health: { state: "lost", summary, stop: now.health.stop, pulse: null } };
}

function render() {
  const name = pageName();
  const now = !locked && views.now && (lost ? outOfTouch(views.now) : views.now);
  const [kind, word] = STATES[now ? now.health.state : "lost"];
  if (now) clock.zone = now.timezone;
  document.title = now ? `${word} · Fairline` : "Fairline";
  document.body.classList.toggle("lost", lost);
  $("nav").hidden = !now;
  for (const link of $("nav").children) link.ariaCurrent = link.hash === `#${name}` ? "page" : null;

  const trouble = lost ? "No contact with the bot, so these figures may be old. Trying again…" : now && name !== "overview" && kind !== "good" && now.health.summary;
  const simulated = h("p", h("b", "Simulated."), " The players, matches and prices are invented, and say nothing about real markets.");
  paint($("#trouble"), (text) => text && h(`p.${kind}`, text), trouble, kind);
  paint($("#banner"), (shown) => shown && simulated, now?.simulated);
  paint($("#mode"), (mode) => mode && badge(mode === "live" ? "bad" : "idle", capital(mode)), now && (now.simulated ? "demo" : now.mode));
  paint($("#controls"), (...facts) => now && controls(...facts), now?.health?.stop, now?.mode);

  const parts = locked ? [["door", door, locked]] : now ? PAGES[name].parts({ ...views, now }) : [];
  const main = $("main");
  while (main.children.length > parts.length || main.firstChild?.nodeName === "NOSCRIPT") main.lastChild.remove();
  parts.forEach(([width, draw, ...data], place) => {
    const slot = main.children[place] ?? main.appendChild(h("div"));
    slot.className = width;
    paint(slot, () => draw(...data), name, draw.name, data);
  });
}

async function arrive() {
  const { hash } = location;
  if (hash.includes("token=")) {
    history.replaceState(null, "", location.pathname); // out of sight, and out of any bookmark
    await useToken(hash);
  }
  scrollTo(0, 0);
  refresh();
  look();
}

addEventListener("hashchange", arrive);
addEventListener("commanded", look);
addEventListener("chosen", refresh);
document.addEventListener("visibilitychange", () => document.hidden || look());
arrive();
