// Asking the bot. The token goes in a header, and is kept only for this origin.

const KEY = "fairline-token";
let token = "";
try {
  token = localStorage.getItem(KEY) ?? "";
} catch {
  // Storage is blocked, so the token lasts as long as the page.
}

/** Any site can link here, so only what the bot accepts takes the place of the token that is kept. */
export async function useToken(typed) {
  const given = (typed.match(/token=([\w-]+)/)?.[1] ?? typed).replace(/[^\x21-\x7e]/g, "");
  try {
    token = await ask("token", { seconds: 8, bearer: given });
    localStorage.setItem(KEY, token);
  } catch {
    token ||= given;
  }
}

export const hasToken = () => Boolean(token);

/** With an `order` it is a command. An error has the `status`, unless the bot was not reached. */
export async function ask(path, { order, seconds = 120, bearer = token } = {}) {
  const request = { headers: { Authorization: `Bearer ${bearer}` }, signal: AbortSignal.timeout(1000 * seconds) };
  const command = order && { method: "POST", body: JSON.stringify(order) };
  const reply = await fetch(`api/${path}`, { ...request, ...command }).catch(() => {
    throw new Error(order ? "The bot did not answer, so this may not have been done." : "The bot did not answer.");
  });
  if (!reply.ok) throw Object.assign(new Error(await reply.text()), { status: reply.status });
  return reply.json();
}
