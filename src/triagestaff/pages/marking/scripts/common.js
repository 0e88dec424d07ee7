// What the page's scripts share: the server, the browser's storage, and small builders.
const { assignment, base, xsrf } = document.body.dataset;

export const $ = (id) => document.getElementById(id);

export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

// The browser keeps the TA's name, place and unsaved drafts. Marks are on the server.
const PREFIX = `review/${assignment}/`;
export const recall = (name) => JSON.parse(localStorage.getItem(PREFIX + name));
export function remember(name, value) {
  if (value === null) localStorage.removeItem(PREFIX + name);
  else localStorage.setItem(PREFIX + name, JSON.stringify(value));
}
export const remembered = (kind) =>
  Object.keys(localStorage)
    .filter((key) => key.startsWith(`${PREFIX}${kind}/`))
    .map((key) => key.slice(PREFIX.length))
    .sort();

export const me = {
  name: localStorage.getItem("review/name") ?? "",
  tab: sessionStorage.getItem("review/tab") ?? crypto.getRandomValues(new Uint32Array(3)).join("-"),
};
// It is stored only while the page reloads, since a duplicated tab would copy it.
sessionStorage.removeItem("review/tab");
addEventListener("pagehide", () => sessionStorage.setItem("review/tab", me.tab));

export class Conflict extends Error {
  constructor(current) {
    super();
    this.current = current;
  }
}

export async function api(path, body, options = {}) {
  const response = await fetch(`${base}/api/${encodeURIComponent(assignment)}${path}`, {
    method: body ? "PUT" : "GET",
    headers: { "X-XSRFToken": xsrf, "Content-Type": "application/json" },
    body: body && JSON.stringify({ ...me, ...body }),
    signal: AbortSignal.timeout(20000),
    ...options,
  }).catch(() => {
    throw new Error("The server cannot be reached.");
  });
  const reply = await response.json().catch(() => null);
  if (response.status === 409 && reply) throw new Conflict(reply);
  if (response.status === 403) throw new Error("You are logged out. Open the server's address again, or ask the instructor whether it has a new one.");
  if (!response.ok || !reply) throw new Error(reply?.message || `The server answered ${response.status}.`);
  return reply;
}

export const counted = (number, noun) => `${number} ${noun}${number === 1 ? "" : "s"}`;

export function historyItems(history) {
  return history.map(({ score, comment, by, at, note, ticked }) => {
    const when = at && new Date(at).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
    const who = at ? `${by || "No name"}, ${when}` : "Not on this page";
    const items = ticked.length ? `, for item${ticked.length > 1 ? "s" : ""} ${ticked.join(", ")}` : "";
    const said = `${score ?? "the automatic mark"}${items}${comment ? `, “${comment}”` : ""}${note ? ` (${note})` : ""}`;
    return element("li", {}, `${who}: ${said}`);
  });
}
