// The marking page. Only HTML that the server has made inert goes into innerHTML.
import { $, Conflict, api, counted, element, historyItems, me, recall, remember, remembered } from "./common.js";
import { Shown, inTurn, isBusy, listen, tell } from "./keys.js";
import { openWork } from "./overrides.js";

const COMMENT_KEYS = "qwert";
const REFRESH = 3000; // ms
const IDLE = 15 * 60_000; // ms, after which the answer on screen is free for others

let page = { questions: [], names: {}, overrides: [] }; // as the server last gave it
let number = 0; // the question being marked
let work = ""; // the id of the answer on screen
let answer = null;
let ticked = null; // a set of places in the mark scheme, or null for a mark that was typed
let conflict = null; // the answer as the server has it, while the TA chooses
let noneFree = false; // so the answer on screen was neither asked for nor waiting
let showNames = false;
let turns = 0; // so that a slow refresh never undoes a newer count
let lastActive = Date.now();

const question = () => page.questions[number];
const draftName = () => `draft/${question().id}/${work}`;
const key = (name) => element("kbd", {}, name);
const button = (action, ...children) => element("button", { onclick: () => inTurn(action) }, ...children);

// Only if it has changed, so that a refresh takes away neither the focus nor a click.
function redraw(id, content, make) {
  if ($(id).dataset.drawn === JSON.stringify(content)) return;
  $(id).dataset.drawn = JSON.stringify(content);
  $(id).replaceChildren(...make());
}

function drawProgress() {
  const { answers = [], waiting = [] } = question() ?? {};
  const done = answers.length - waiting.length;
  Object.assign($("bar"), { max: answers.length || 1, value: done });
  $("progress").textContent = `${done} of ${answers.length} marked`;
  const left = page.questions.map((each) => each.waiting.length);
  redraw("tabs", [left, number], () =>
    left.map((count, index) => {
      const tab = button(() => open(index), `Question ${index + 1}${count ? ` · ${count} left` : " ✓"}`);
      tab.setAttribute("aria-pressed", index === number);
      return tab;
    }),
  );
  let said = page.held_up === "" ? "Every answer is marked. The instructor can export now." : "";
  if (page.held_up) said = `Every answer here is marked. ${page.held_up}`;
  if (page.overrides.length) said = "";
  if (left.some(Boolean)) said = "Every answer to this question is marked. Press ] for the next question.";
  if (waiting.length) said = waiting.includes(work) || !noneFree ? "" : "The rest of this question was open with others. Press Enter to look again, or ] for the next.";
  $("finished").hidden = !said;
  if ($("finished").textContent !== said) $("finished").textContent = said;

  const counts = [page.overrides.length, unsaved().length];
  redraw("todo", counts, () =>
    [
      counts[0] && button(actions.o, key("O"), `${counted(counts[0], "override")} to look at again before export`),
      counts[1] && button(actions.u, key("U"), counted(counts[1], "unsaved draft")),
    ].filter(Boolean),
  );
  redraw("reuse", [number, comments()], () =>
    comments().map((text, index) => {
      const keys = COMMENT_KEYS[index] ? [key(COMMENT_KEYS[index])] : [];
      return button(() => answer && reuse(index), ...keys, element("span", {}, text));
    }),
  );
}

// A key keeps its comment for good. The others follow, commonest first.
function comments() {
  if (!question()) return [];
  const name = `comments/${question().id}`;
  const all = [...new Set([...(recall(name) ?? []), ...question().comments])];
  remember(name, all.slice(0, COMMENT_KEYS.length));
  return all;
}

// The drafts that are not on screen: where each is.
function unsaved() {
  const drafts = remembered("draft").filter((name) => !recall(name).saved && !(answer && name === draftName()));
  return [...drafts, ...remembered("override")].flatMap((name) => {
    const [kind, ...parts] = name.split("/");
    const index = page.questions.findIndex((each) => each.id === parts[0]);
    return page.names[parts.at(-1)] && (kind === "override" || index >= 0) ? [{ kind, index, id: parts.at(-1) }] : [];
  });
}

function drawTicks() {
  [...$("items").children].forEach((item, index) => item.setAttribute("aria-pressed", Boolean(ticked?.has(index))));
  const short = $("score").value !== "" && Number($("score").value) < question().points;
  $("no-reason").hidden = !short || Boolean(ticked) || Boolean($("comment").value.trim()) || answer?.blank;
}

function drawName() {
  const { answers } = question();
  const place = `Answer ${answers.indexOf(work) + 1} of ${answers.length}`;
  $("who").textContent = !answer ? "No answer is free" : showNames ? answer.name : place;
  $("names").setAttribute("aria-pressed", showNames);
  $("go").hidden = !showNames;
  const listed = showNames ? answers.map((id) => page.names[id]).filter(Boolean).sort() : [];
  redraw("students", listed, () => listed.map((name) => new Option(name)));
}

function drawScheme() {
  for (const part of ["prompt", "model", "guidance"]) $(part).innerHTML = question()[part];
  for (const heading of $("prompt").querySelectorAll("h1, h3, h4")) heading.setAttribute("aria-level", 2);
  $("most").textContent = $("score").max = question().points;
  $("items").replaceChildren(
    ...question().items.map((item, place) =>
      button(() => answer && tick(place), key(place + 1), element("span", { innerHTML: item.html }), element("b", {}, `+${item.points}`)),
    ),
  );
}

function notesOn(shown) {
  const since = shown.new_scheme ? "The mark scheme's items have" : `This answer${shown.with_work ? ", or the work behind it," : ""} has`;
  return [
    shown.open_by && `${shown.open_by} has this answer open too.`,
    shown.marked && `${given(shown)}.`,
    shown.changed && `${since} changed since it was given ${shown.score}. Mark it again.`,
    shown.changed && shown.attempts > 1 && "The student has several attempts, and this one may count.",
    shown.extra && `It has ${shown.extra} extra credit from Formgrader, on top of this mark.`,
    shown.blank && !shown.changed && "No answer was given.",
    shown.stray && "The answer's own cell is blank. This text is from elsewhere in the notebook.",
    ...shown.repairs,
  ];
}

function given({ by, score }) {
  if (!by) return `It was given ${score}, in Formgrader or with no name`;
  return `${by === me.name ? "You" : by} gave it ${score}`;
}

function drawText(shown, ...notes) {
  $("answer").innerHTML = shown?.html ?? "";
  const said = [...notes, ...(shown ? notesOn(shown) : [])].filter(Boolean);
  $("notes").replaceChildren(...said.map((note) => element("p", { className: "note" }, note)));
  $("earlier").hidden = !shown?.history.length;
  $("history").replaceChildren(...historyItems(shown?.history ?? []));
}

function show(index, opened, askedFor = false) {
  // After a long answer, the next one must not open in its middle.
  if (opened.work !== work && $("who").getBoundingClientRect().top < 0) $("who").closest(".card").scrollIntoView();
  const otherScheme = index !== number || !$("most").textContent;
  [number, work, answer, conflict] = [index, opened.work, opened.answer, null];
  noneFree = !askedFor && !opened.progress.waiting.includes(work);
  Object.assign(question(), opened.progress);
  turns += 1;
  if (otherScheme) drawScheme();
  remember("place", { number, work });
  let draft = answer && recall(draftName());
  if (draft?.saved) draft = null;
  // A draft goes with the version that it was made on, so that saving it can notice a newer mark.
  if (draft) answer = { ...answer, version: draft.version, text: draft.text };
  const sameScheme = !draft?.scheme || draft.scheme === page.scheme;
  const ticks = draft ? sameScheme && draft.ticked : answer?.ticked;
  ticked = ticks ? new Set(ticks) : null;
  $("score").value = draft ? (sameScheme || !draft.ticked ? draft.score : "") : answer?.changed ? "" : (answer?.score ?? "");
  $("comment").value = draft?.comment ?? answer?.comment ?? "";
  $("score").disabled = $("comment").disabled = !answer;
  drawText(answer, draft && "Your draft for this answer is not saved yet. D discards it.");
  if (answer) $("answer").dataset.work = work;
  else delete $("answer").dataset.work;
  tell("");
  drawTicks();
  drawName();
  drawProgress();
}

// With no `work`, the server hands out an unmarked answer that nobody else has open.
async function open(index, wanted = {}) {
  const opened = await api(`/questions/${index}`, wanted);
  show(index, opened, Boolean(wanted.work));
}

function keepDraft() {
  const typed = { score: $("score").value, comment: $("comment").value, ticked: ticked && [...ticked] };
  remember(draftName(), { ...typed, version: answer.version, text: answer.text, scheme: page.scheme });
  drawTicks();
}

function setTicks(places, score) {
  const { items, points } = question();
  ticked = items.length ? new Set(places) : null;
  const sum = [...places].reduce((total, place) => total + items[place].points, 0);
  $("score").value = score ?? Math.min(points, Math.round(sum * 1e6) / 1e6);
  keepDraft();
}

function tick(place) {
  const { items, points } = question();
  if (!items.length && place + 1 <= points) setTicks([], place + 1); // With no scheme, a key is a mark.
  if (!items[place]) return;
  const now = new Set(ticked);
  if (!now.delete(place)) now.add(place);
  setTicks(now);
}

function reuse(index) {
  const text = comments()[index];
  if (!text || $("comment").value.includes(text)) return;
  $("comment").value = [$("comment").value.trim(), text].filter(Boolean).join("\n");
  keepDraft();
}

async function save(replace = false) {
  if (noneFree && !replace) return lookAgain();
  if ($("score").value === "") throw new Error("Give a mark first: number keys, F for full marks, or 0.");
  const { version, text } = replace ? conflict : answer;
  const mark = { score: Number($("score").value), comment: $("comment").value, ticked: ticked && [...ticked] };
  document.activeElement.blur();
  $("saving").textContent = "Saving…";
  keepDraft();
  try {
    const opened = await api(`/questions/${number}/${work}`, { ...mark, version, text, replace, scheme: page.scheme, go_on: true });
    remember(draftName(), null);
    page.held_up = null;
    show(number, opened);
    if (!question().waiting.length) refresh();
  } catch (error) {
    if (!(error instanceof Conflict)) throw new Error(`Not saved. ${error.message} Your mark and comment are still here.`);
    offerChoice(error.current);
    throw new Shown();
  }
}

// Keys that were meant for a next answer must not change the one that stayed on screen.
function lookAgain() {
  if (!recall(draftName())) return open(number, { after: work, stay: true });
  document.activeElement.blur();
  offerChoice(answer, "No unmarked answer was free, and this one has its mark.");
  throw new Shown();
}

function offerChoice(current, why = "") {
  conflict = current;
  drawText(current);
  const rewritten = answer.text && current.text !== answer.text;
  const said = [
    "Not saved.",
    why,
    rewritten && "The answer has changed; the new text is shown.",
    current.marked && `${given(current)}${current.comment ? `, with “${current.comment}”` : ""}.`,
    !why && !rewritten && !current.marked && "Its comment or its mark scheme has changed.",
  ];
  tell(
    said.filter(Boolean).join(" "),
    button(actions.d, key("D"), "Discard mine"),
    button(actions.s, key("S"), "Save mine instead"),
  );
}

function step(by) {
  const { answers } = question();
  if (answers.length) return open(number, { work: answers.at((answers.indexOf(work) + by) % answers.length) });
}

function turn(by) {
  const count = page.questions.length;
  if (count) return open((number + by + count) % count);
}

function goToStudent() {
  const typed = $("find").value.trim().toLowerCase();
  const name = (id) => (page.names[id] ?? "").toLowerCase();
  const { answers } = question();
  const exact = answers.filter((id) => name(id) === typed || name(id).endsWith(`(${typed})`));
  const fitting = exact.length ? exact : answers.filter((id) => name(id).includes(typed));
  if (fitting.length !== 1) throw new Error(`${counted(fitting.length, "student")} with an answer fit “${typed}”.`);
  $("find").value = "";
  $("find").blur();
  return open(number, { work: fitting[0] });
}

async function refresh() {
  const before = turns;
  const active = Date.now() - lastActive < IDLE;
  const state = await api("/state", { question: question()?.id ?? "", work: active ? work : "" }).catch((error) => {
    $("offline").textContent = `${error.message} These counts may be old.`;
  });
  $("offline").hidden = Boolean(state);
  if (!state) Object.assign(page, { held_up: null });
  if (before !== turns) return;
  if (state) {
    page.questions.forEach((each, index) => Object.assign(each, state.questions[index]));
    Object.assign(page, { overrides: state.overrides, held_up: state.held_up });
  }
  drawProgress();
  if (state && question() && !answer && !isBusy()) inTurn(() => open(number));
}

function showWork(id) {
  const whose = id === work ? "this student" : "another student than the one on the page";
  return openWork(id, showNames ? page.names[id] : whose);
}

const onAnswer = {
  Enter: () => save(),
  0: () => setTicks([]),
  f: () => setTicks([...question().items.keys()], question().points),
  c: () => $("comment").focus(),
  m: () => {
    $("score").focus();
    $("score").select();
  },
  v: () => showWork(work),
  s: () => conflict && save(true),
  d: () => {
    remember(draftName(), null);
    return open(number, conflict ? { after: work, stay: true } : { work });
  },
};
for (let digit = 1; digit <= 9; digit++) onAnswer[digit] = () => tick(digit - 1);
[...COMMENT_KEYS].forEach((letter, index) => (onAnswer[letter] = () => reuse(index)));

const actions = {
  ...Object.fromEntries(Object.entries(onAnswer).map(([name, action]) => [name, () => answer && action()])),
  n: () => {
    showNames = !showNames;
    if (question()) drawName();
  },
  g: () => {
    if (!showNames) actions.n();
    $("find").focus();
  },
  o: () => {
    if (!page.overrides.length) throw new Error("No override needs another look. A comment starts with the key C.");
    return showWork(page.overrides[0]);
  },
  u: () => {
    const [first] = unsaved();
    if (first) return first.kind === "override" ? showWork(first.id) : open(first.index, { work: first.id });
  },
  ArrowRight: () => question() && step(1),
  ArrowLeft: () => question() && step(-1),
  "]": () => turn(1),
  "[": () => turn(-1),
};

function askName() {
  $("ta-name").value = me.name;
  $("hello").showModal();
  return new Promise((resolve) => {
    $("hello").onclose = () => {
      me.name = $("ta-name").value.trim().replace(/\s+/g, " ") || me.name;
      if (!me.name) return $("hello").showModal();
      localStorage.setItem("review/name", me.name);
      $("me").textContent = me.name;
      document.activeElement.blur();
      resolve();
    };
  });
}

listen(actions);
for (const each of document.querySelectorAll("[data-key]")) each.onclick = () => inTurn(actions[each.dataset.key]);
for (const kind of ["keydown", "pointerdown", "wheel"]) addEventListener(kind, () => (lastActive = Date.now()));
addEventListener("pagehide", () => api("/state", {}, { keepalive: true }).catch(() => {}));
$("comment").oninput = keepDraft;
$("score").oninput = () => {
  ticked = null;
  keepDraft();
};
$("go").onsubmit = (event) => {
  event.preventDefault();
  inTurn(goToStudent);
};
$("work").onclose = () => {
  document.activeElement.blur();
  refresh();
};
$("me").onclick = askName;
$("me").textContent = me.name;

if (!me.name) await askName();
await inTurn(async () => {
  page = await api("");
  $("desk").hidden = !page.questions.length;
  drawProgress();
  if (!page.questions.length) throw new Error("This assignment has no written questions.");
  const place = recall("place");
  const draft = unsaved().find(({ index, id }) => index === place?.number && id === place?.work);
  if (draft) return open(draft.index, { work: draft.id });
  const unfinished = page.questions.findIndex((each) => each.waiting.length);
  await open(page.questions[place?.number]?.waiting.length ? place.number : Math.max(0, unfinished), { after: place?.work ?? "" });
});
for (;;) {
  await new Promise((resolve) => setTimeout(resolve, REFRESH));
  await refresh();
}
