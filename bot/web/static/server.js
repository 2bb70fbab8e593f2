// Asking the bot. The token goes in a header, and is kept only for this origin.

const KEY = "fairline-token";
let token = "";

export function useToken(typed) {
  token = (typed.match(/token=([\w-]+)/)?.[1] ?? typed).replace(/[^\x21-\x7e]/g, "");
  try {
    if (token) localStorage.setItem(KEY, token);
    else token = localStorage.getItem(KEY) ?? "";
  } catch {
    // Storage is blocked, so the token lasts as long as the page.
  }
}

export const hasToken = () => Boolean(token);

/** With an `order` it is a command. An error has the `status`, unless the bot was not reached. */
export async function ask(path, { order, seconds = 120 } = {}) {
  const request = { headers: { Authorization: `Bearer ${token}` }, signal: AbortSignal.timeout(1000 * seconds) };
  const command = order && { method: "POST", body: JSON.stringify(order) };
  const reply = await fetch(`api/${path}`, { ...request, ...command }).catch(() => {
    throw new Error(order ? "The bot did not answer, so this may not have been done." : "The bot did not answer.");
  });
  if (!reply.ok) throw Object.assign(new Error(await reply.text()), { status: reply.status });
  return reply.json();
}
