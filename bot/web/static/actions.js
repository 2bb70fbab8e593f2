// What the buttons do.

import { figure, h, paint } from "./dom.js";
import { ask } from "./server.js";

const PAUSES = { "15 minutes": 15, "1 hour": 60, "4 hours": 240, "1 day": 1440 };
const dialog = document.querySelector("dialog");
const toast = document.querySelector("#toast");
let fading;

dialog.addEventListener("click", (event) => event.target === dialog && dialog.close());

function open(title, ...content) {
  const close = h("button.close", { type: "button", "aria-label": "Close", onclick: () => dialog.close() }, "×");
  dialog.replaceChildren(h("div.sheet", h("h2", title), content, h("p.refusal", { role: "alert" }), close));
  dialog.showModal();
}

function say(text, kind) {
  paint(toast, () => text && h(`p.${kind}`, text), text);
  clearTimeout(fading);
  if (text) fading = setTimeout(say, kind === "bad" ? 20000 : 5000, "");
}

async function command(name, order = {}) {
  const buttons = dialog.open ? dialog.querySelectorAll("button:not(.close)") : [];
  for (const button of buttons) button.disabled = true;
  try {
    say((await ask(name, { order, seconds: 45 })).text.replaceAll("`", ""), "done");
    dialog.close();
  } catch (error) {
    if (dialog.open) dialog.querySelector(".refusal").textContent = error.message;
    else say(error.message, "bad");
  }
  for (const button of buttons) button.disabled = false;
  dispatchEvent(new Event("commanded"));
}

export const halt = () => command("halt");

export function pause() {
  const choices = Object.entries(PAUSES).map(([label, minutes]) =>
    h("button", { onclick: () => command("pause", { minutes }) }, label),
  );
  open("Pause betting", h("p", "Open bets still settle, and betting starts again by itself."), h("div.choices", choices));
}

// Stopping takes one tap. Starting takes two, so that a second tap on the kill switch cannot undo the first.
export function resume(mode) {
  const warning = mode === "live" ? "The bot will bet real money again." : "The bot will look for bets again.";
  const button = h("button.primary", { onclick: () => command("resume") }, "Resume betting");
  open("Resume betting?", h("p", warning), h("div.choices", button));
}

export function confirmBet(bet) {
  // A field that is left empty means exactly what was suggested, and not the rounded figure shown.
  const stake = h("input", { name: "stake", inputmode: "decimal", placeholder: figure(bet.stake), autocomplete: "off" });
  const odds = h("input", { name: "odds", placeholder: bet.price, autocomplete: "off" });
  const onsubmit = (event) => {
    event.preventDefault();
    command("confirm", { bet: String(bet.number), stake: stake.value.trim(), odds: odds.value.trim() });
  };
  const decline = () => command("decline", { bet: String(bet.number) });
  open(
    `${bet.pick} with ${bet.book}`,
    h("p", `${bet.match}. Fill in a figure only if you got a different one.`),
    h(
      "form.choices",
      { onsubmit },
      h("label", "Stake", stake),
      h("label", "Odds", odds),
      h("button", { type: "button", onclick: decline }, "I did not bet"),
      h("button.primary", "I placed it"),
    ),
  );
}

export async function why(title, match, backtest) {
  const answer = h("div.lines", h("p", "Looking it up…"));
  open(title, answer);
  const query = new URLSearchParams({ match, ...(backtest && { backtest }) });
  const text = await ask(`why?${query}`).then((reply) => reply.text, (error) => error.message);
  answer.replaceChildren(...text.split("\n").map((line) => h("p", line)));
}
