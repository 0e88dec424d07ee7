// The marking page. Only HTML that the server has made inert goes into innerHTML.
"use strict";

const { assignment, base, xsrf } = document.body.dataset;
const $ = (id) => document.getElementById(id);
const COMMENT_KEYS = "qwert";

let questions = [];
let names = {}; // by the id of the work
let number = 0; // the question being marked
let work = null; // the id of the answer on screen
let answer = null;
let ticked = new Set();
let showNames = false;

const question = () => questions[number];

// The browser keeps the TA's place, unsaved drafts and ticked items. Marks are on the server.
function remember(name, value) {
  const key = `review/${assignment}/${name}`;
  if (value === null) localStorage.removeItem(key);
  else localStorage.setItem(key, JSON.stringify(value));
}
const recall = (name) => JSON.parse(localStorage.getItem(`review/${assignment}/${name}`));
const draftName = () => `draft/${question().id}/${work}`;

class Conflict extends Error {
  constructor(current) {
    super();
    this.current = current;
  }
}

async function api(path, body) {
  const response = await fetch(`${base}/api/${encodeURIComponent(assignment)}${path}`, {
    method: body ? "PUT" : "GET",
    headers: { "X-XSRFToken": xsrf, "Content-Type": "application/json" },
    body: body && JSON.stringify(body),
    signal: AbortSignal.timeout(20000),
  }).catch(() => {
    throw new Error("The server cannot be reached.");
  });
  const reply = await response.json().catch(() => ({}));
  if (response.status === 409) throw new Conflict(reply);
  if (response.status === 403) throw new Error("You are logged out. Open the server's address again.");
  if (!response.ok) throw new Error(reply.message || `The server answered ${response.status}.`);
  return reply;
}

// One action at a time, so that a quick key never lands on the wrong answer. After a failure,
// the keys typed ahead were meant for an answer that has not come, and are dropped.
let queue = Promise.resolve();
let failures = 0;
function inTurn(action) {
  const before = failures;
  queue = queue
    .then(() => before === failures && action())
    .catch((error) => {
      failures += 1;
      tell(error.message);
    });
}

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function tell(message, ...buttons) {
  $("problem").hidden = !message;
  $("problem").replaceChildren(element("p", {}, message), ...buttons);
}

const button = (action, ...children) => element("button", { onclick: () => inTurn(action) }, ...children);

function drawProgress() {
  const { answers, waiting } = question();
  const done = answers.length - waiting.length;
  Object.assign($("bar"), { max: answers.length || 1, value: done });
  $("progress").textContent = `${done} of ${answers.length} marked`;
  $("finished").hidden = waiting.length > 0;
  $("finished").textContent = questions.some((each) => each.waiting.length)
    ? "Every answer to this question is marked. Press ] for the next question."
    : "Every answer is marked. The instructor can export now.";
  $("tabs").replaceChildren(
    ...questions.map((each, index) => {
      const left = each.waiting.length ? ` · ${each.waiting.length} left` : " ✓";
      const tab = button(() => openQuestion(index), `Question ${index + 1}${left}`);
      tab.setAttribute("aria-pressed", index === number);
      return tab;
    }),
  );
  $("reuse").replaceChildren(
    ...question().comments.map((text, index) => {
      const key = COMMENT_KEYS[index] ? [element("kbd", {}, COMMENT_KEYS[index])] : [];
      return button(() => reuse(index), ...key, element("span", {}, text));
    }),
  );
}

function drawTicks() {
  [...$("items").children].forEach((item, index) => item.setAttribute("aria-pressed", ticked.has(index)));
}

function drawName() {
  const { answers } = question();
  $("who").textContent = showNames ? answer.name : `Answer ${answers.indexOf(work) + 1} of ${answers.length}`;
  $("names").setAttribute("aria-pressed", showNames);
  const others = showNames ? answers.filter((id) => names[id]).map((id) => new Option(names[id], id)) : [];
  $("find").hidden = !showNames;
  $("find").replaceChildren(new Option("Go to a student…", ""), ...others.sort((a, b) => a.text.localeCompare(b.text)));
}

async function openQuestion(index, preferred) {
  if (!questions[index]) return;
  const { answers, waiting } = questions[index];
  const start = waiting.includes(preferred) ? preferred : waiting[0] || answers[0];
  if (!start) throw new Error("Nobody's work has been graded yet.");
  const first = await api(`/questions/${index}/${start}`);
  number = index;
  for (const part of ["prompt", "model", "guidance"]) $(part).innerHTML = question()[part];
  $("most").textContent = $("score").max = question().points;
  $("items").replaceChildren(
    ...question().items.map((item, position) =>
      button(
        () => tick(position),
        element("kbd", {}, position + 1),
        element("span", { innerHTML: item.html }),
        element("b", {}, `+${item.points}`),
      ),
    ),
  );
  drawAnswer(start, first);
}

async function openAnswer(id) {
  drawAnswer(id, await api(`/questions/${number}/${id}`));
}

function drawAnswer(id, loaded) {
  // After a long answer, the next one must not open in its middle.
  if (id !== work && $("who").getBoundingClientRect().top < 0) $("who").closest(".card").scrollIntoView();
  [work, answer] = [id, loaded];
  remember("place", { number, work });
  let draft = recall(draftName());
  if (draft?.saved && draft.version !== answer.version) draft = null;
  const unsaved = draft && !draft.saved;
  // A draft goes with the version that it was made on, so that saving it can notice a newer mark.
  if (unsaved) answer.version = draft.version;
  ticked = new Set(draft?.ticked);
  $("answer").innerHTML = answer.html;
  $("answer").dataset.work = work;
  $("score").value = unsaved ? draft.score : answer.changed ? "" : (answer.score ?? "");
  $("comment").value = unsaved ? draft.comment : answer.comment;
  const notes = [
    answer.changed && `This answer${answer.with_work ? ", or the work behind it," : ""} has changed since it was given ${answer.score}. Mark it again.`,
    answer.blank && !answer.changed && "No answer was given.",
    unsaved && "Your draft for this answer is not saved yet.",
    ...answer.repairs,
  ];
  $("notes").replaceChildren(...notes.filter(Boolean).map((note) => element("p", { className: "note" }, note)));
  tell("");
  drawTicks();
  drawName();
  drawProgress();
}

function keepDraft(saved = false) {
  const typed = saved ? {} : { score: $("score").value, comment: $("comment").value };
  remember(draftName(), { ...typed, ticked: [...ticked], version: answer.version, saved });
}

function setTicks(positions, score) {
  ticked = new Set(positions);
  const sum = [...ticked].reduce((total, position) => total + question().items[position].points, 0);
  $("score").value = score ?? Math.min(question().points, Math.round(sum * 100) / 100);
  drawTicks();
  keepDraft();
}

function tick(position) {
  const { items, points } = question();
  if (!items.length && position < points) setTicks([], position + 1); // With no scheme, a key is a mark.
  if (!items[position]) return;
  if (!ticked.delete(position)) ticked.add(position);
  setTicks(ticked);
}

function reuse(index) {
  const text = question().comments[index];
  if (!text || $("comment").value.includes(text)) return;
  $("comment").value = [$("comment").value.trim(), text].filter(Boolean).join("\n");
  keepDraft();
}

async function save() {
  if ($("score").value === "") throw new Error("Give a mark first: number keys, F for full marks, or 0.");
  const sent = { score: Number($("score").value), comment: $("comment").value, version: answer.version };
  try {
    const { version, ...progress } = await api(`/questions/${number}/${work}`, sent);
    answer.version = version;
    Object.assign(question(), progress);
  } catch (error) {
    if (!(error instanceof Conflict)) throw new Error(`Not saved. ${error.message} Your mark and comment are still here.`);
    failures += 1;
    return offerChoice(error.current);
  }
  keepDraft(true);
  document.activeElement.blur();
  const { waiting } = question();
  await openAnswer(waiting.find((id) => id > work) || waiting[0] || work);
}

function offerChoice(current) {
  const rewritten = current.html !== answer.html;
  $("answer").innerHTML = current.html;
  const theirs = `Another TA gave it ${current.score}${current.comment ? `, with “${current.comment}”` : ""}.`;
  tell(
    `Not saved. ${rewritten ? "The answer has changed; the new text is shown." : theirs}`,
    button(() => {
      remember(draftName(), null);
      return openAnswer(work);
    }, "Discard mine"),
    button(() => {
      answer.version = current.version;
      return save();
    }, "Save mine instead"),
  );
}

function step(by) {
  const { answers } = question();
  return openAnswer(answers.at((answers.indexOf(work) + by) % answers.length));
}

function drawWork({ tests, feedback }, chosen) {
  // Its links are to its own sections, which a srcdoc page would look for in this one.
  if (feedback) $("feedback").srcdoc = feedback.replaceAll('href="#', 'href="about:srcdoc#');
  $("test").replaceChildren(
    ...tests.map((test) => {
      const set = test.override === null ? "" : ` (set by a TA${test.changed ? "; the code has changed since" : ""})`;
      const option = new Option(`${test.override ?? test.automatic} / ${test.points}${set} · ${test.title}`, test.id);
      option.dataset.version = test.version;
      return option;
    }),
  );
  $("test").value = chosen ?? (tests.find((t) => t.changed) ?? tests.find((t) => t.automatic < t.points) ?? tests[0])?.id;
}

async function openWork() {
  drawWork(await api(`/work/${work}`));
  $("override").reset();
  $("override-said").textContent = "";
  $("work").showModal();
}

async function override(score) {
  const test = $("test").value;
  const sent = { test, score, reason: $("reason").value, version: $("test").selectedOptions[0].dataset.version };
  try {
    drawWork(await api(`/work/${work}`, sent), test);
    $("override").reset();
    $("override-said").textContent = "Saved.";
  } catch (error) {
    if (error instanceof Conflict) drawWork(error.current, test);
    const why = error instanceof Conflict ? "This mark has just changed: look again." : error.message;
    $("override-said").textContent = `Not saved. ${why}`;
  }
}

const actions = {
  Enter: save,
  0: () => setTicks([]),
  f: () => setTicks(question().items.keys(), question().points),
  c: () => $("comment").focus(),
  m: () => $("score").select(),
  n: () => {
    showNames = !showNames;
    drawName();
  },
  v: openWork,
  ArrowRight: () => step(1),
  ArrowLeft: () => step(-1),
  "]": () => openQuestion(number + 1),
  "[": () => openQuestion(number - 1),
};
for (let key = 1; key <= 9; key++) actions[key] = () => tick(key - 1);
[...COMMENT_KEYS].forEach((key, index) => (actions[key] = () => reuse(index)));

document.addEventListener("keydown", (event) => {
  if ($("work").open || event.isComposing || event.target === $("find")) return;
  const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
  const typing = event.target.matches("input, textarea");
  if (typing && key === "Escape") return event.target.blur();
  if (typing && (key !== "Enter" || event.shiftKey)) return;
  if (key === "Enter" && event.target.matches("button, summary, a")) return;
  if (!actions[key] || (key !== "Enter" && (event.ctrlKey || event.metaKey || event.altKey))) return;
  event.preventDefault();
  if (!event.repeat) inTurn(() => answer && actions[key]());
});
// A click must not leave the focus on a button, where Enter would press it again.
document.addEventListener("click", (event) => event.detail && event.target.closest("button, summary")?.blur());
$("work").onclose = () => document.activeElement.blur();

for (const each of document.querySelectorAll("[data-key]")) {
  each.onclick = () => inTurn(() => answer && actions[each.dataset.key]());
}
$("score").oninput = $("comment").oninput = () => keepDraft();
$("override").onsubmit = (event) => {
  event.preventDefault();
  inTurn(() => override(Number($("new-score").value)));
};
$("find").onchange = ({ target }) => {
  const chosen = target.value;
  target.blur();
  if (chosen) inTurn(() => openAnswer(chosen));
};
$("restore").onclick = () => inTurn(() => override(null));
$("close").onclick = () => $("work").close();

inTurn(async () => {
  ({ questions, names } = await api(""));
  if (!questions.length) throw new Error("This assignment has no written questions.");
  const place = recall("place");
  const unfinished = questions.findIndex((each) => each.waiting.length);
  const index = questions[place?.number]?.waiting.length ? place.number : Math.max(0, unfinished);
  await openQuestion(index, place?.work);
});
