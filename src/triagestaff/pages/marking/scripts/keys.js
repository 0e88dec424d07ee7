// The keyboard. While the page waits for the server, keys are kept and then played in order, so
// that each lands where it would have on a quick connection: on the next answer, or in a field.
import { $, element } from "./common.js";

let actions = {};
let busy = false;
const ahead = []; // keys, pasted text and clicks
let ignoring = false;

export const isBusy = () => busy || ignoring;

export function tell(message, ...buttons) {
  ignoring = false;
  $("problem").hidden = !message;
  $("problem").replaceChildren(element("p", {}, message), ...buttons);
}

// A failure that has shown its own message.
export class Shown extends Error {}

export async function inTurn(action) {
  // What a key sets off, such as a form's action, comes before the keys after it.
  if (document.body.hasAttribute("aria-busy")) ahead.push({ action });
  else ahead.unshift({ action });
  if (busy) return;
  busy = true;
  while (ahead.length) {
    const next = ahead.shift();
    try {
      const done = next.action ? next.action() : play(next);
      if (done instanceof Promise) await waitFor(done);
    } catch (error) {
      if (!(error instanceof Shown)) tell(error.message);
      dropKeysAhead();
    }
  }
  busy = false;
}

async function waitFor(promise) {
  document.body.setAttribute("aria-busy", true);
  try {
    await promise;
  } finally {
    document.body.removeAttribute("aria-busy");
    $("saving").textContent = "";
  }
}

// They were meant for an answer that has not come. So is whatever follows, however long the pause,
// until the TA shows that they have seen this.
function dropKeysAhead() {
  const typed = ahead.splice(0).map(({ key, text }) => text ?? (key?.length === 1 ? key : " "));
  if (!typed.length) return;
  ignoring = true;
  const unused = element("q", { id: "unused" }, typed.join(""));
  const goOn = element("span", { id: "go-on" }, ". Press ", element("kbd", {}, "Esc"), "to use the keys again.");
  $("problem").append(element("p", {}, "What you typed ahead was not used: ", unused, goOn));
}

function heedKeys() {
  ignoring = false;
  $("go-on")?.remove();
}

const field = () => (document.activeElement.matches("input, textarea") ? document.activeElement : null);

function play({ key, text, shiftKey }) {
  const into = field();
  if (into && !isCommand(key, shiftKey)) {
    // Unlike setting the value, this keeps the cursor and tells the field's listeners.
    if (key === "Backspace") document.execCommand("delete");
    else document.execCommand("insertText", false, text ?? (key === "Enter" ? "\n" : key.length === 1 ? key : ""));
    return;
  }
  const dialog = document.querySelector("dialog#work[open]");
  if (dialog && key === "Escape") return dialog.close();
  if (into && key === "Escape") return into.blur();
  if (into?.form) return into.form.requestSubmit();
  if (!key || document.querySelector("dialog[open]")) return;
  const action = actions[key.length === 1 ? key.toLowerCase() : key];
  if (action) return action();
  if (/^\p{L}$/u.test(key)) {
    ahead.unshift({ key });
    throw new Error("That key does nothing here. A comment starts with the key C.");
  }
}

const isCommand = (key, shiftKey) => key === "Escape" || (key === "Enter" && !shiftKey);

export function listen(given) {
  actions = given;
  document.addEventListener("keydown", (event) => {
    const { key, shiftKey, ctrlKey, altKey, metaKey } = event;
    // Many keyboards need Alt or AltGr for a bracket, and for much else.
    const altGraph = event.getModifierState("AltGraph") || (altKey && !/^[a-z0-9]$|../i.test(key));
    const shortcut = metaKey || ((ctrlKey || altKey) && !altGraph);
    if (event.isComposing || (shortcut && key !== "Enter")) return;
    if (key.length > 1 && !actions[key] && !["Escape", "Backspace"].includes(key)) return;
    if (key === "Escape") heedKeys();
    if (ignoring && !field() && !(key === "Enter" && event.target.matches("button"))) {
      $("unused").append(key.length === 1 ? key : " ");
      return event.preventDefault();
    }
    if (!busy) {
      if (document.querySelector("dialog[open]") || (key === " " && !field())) return;
      if (field() && !isCommand(key, shiftKey)) return;
      if (key === "Enter" && event.target.matches("button, summary, a")) return;
    }
    event.preventDefault();
    if (event.repeat && key !== "Backspace") return;
    if (busy) ahead.push({ key, shiftKey });
    else inTurn(() => play({ key, shiftKey }));
  });
  document.addEventListener("paste", (event) => {
    if (!busy) return;
    event.preventDefault();
    ahead.push({ text: event.clipboardData.getData("text/plain") });
  });
  document.addEventListener("click", heedKeys, { capture: true });
  // A click must not leave the focus on a button, where Enter would press it again.
  document.addEventListener("click", (event) => event.detail && event.target.closest("button, summary")?.blur());
}
