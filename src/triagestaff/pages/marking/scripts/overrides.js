// The dialog with a student's feedback, in which a TA can override a test's mark.
import { $, Conflict, api, historyItems, recall, remember } from "./common.js";
import { inTurn } from "./keys.js";

let work = null;
let tests = [];
const chosen = () => tests.find((test) => test.id === $("test").value);

function showFeedback(page) {
  // A new frame each time, in the open dialog. Chromium can leave one blank that loads out of sight.
  const frame = $("feedback").cloneNode();
  // Its links are to its own sections, which a srcdoc page would look for in this one.
  frame.srcdoc = page.replaceAll('href="#', 'href="about:srcdoc#');
  $("feedback").replaceWith(frame);
}

function draw(loaded, wanted) {
  if (loaded.feedback) showFeedback(loaded.feedback);
  tests = loaded.tests;
  $("test").replaceChildren(
    ...tests.map((test) => {
      const set = test.override === null ? "" : ` (set by a TA${test.changed ? "; look again" : ""})`;
      const extra = test.extra ? ` + ${test.extra} extra credit` : "";
      return new Option(`${test.override ?? test.automatic} / ${test.points}${extra}${set} · ${test.title}`, test.id);
    }),
  );
  $("test").value = wanted ?? (tests.find((t) => t.changed) ?? tests.find((t) => t.automatic < t.points) ?? tests[0])?.id;
  describe();
}

function describe() {
  const test = chosen();
  $("override-state").hidden = !test || test.override === null;
  $("override-history").replaceChildren(...historyItems(test?.history ?? []));
  if (!test) return;
  const set = `A TA set this to ${test.override}${test.reason ? `: “${test.reason}”` : "."}`;
  $("override-state").textContent = test.changed
    ? `${set} The code or the test has changed since, and its automatic mark is now ${test.automatic} of ${test.points}. Use that, or save a mark. Until then it cannot be exported.`
    : `${set} The automatic mark is ${test.automatic}.`;
}

export async function openWork(id, whose) {
  const loaded = await api(`/work/${id}`);
  const draft = recall(`override/${id}`);
  work = id;
  $("whose").textContent = whose;
  $("work").showModal();
  draw(loaded, draft?.test);
  $("new-score").value = draft?.score ?? "";
  $("reason").value = draft?.reason ?? "";
  $("override-said").textContent = draft ? "This override is not saved yet." : "";
}

function keepDraft() {
  const draft = { test: $("test").value, score: $("new-score").value, reason: $("reason").value };
  remember(`override/${work}`, draft.score || draft.reason ? draft : null);
}

async function save(score) {
  const { id, version } = chosen();
  $("override-said").textContent = "Saving…";
  try {
    draw(await api(`/work/${work}`, { test: id, score, reason: $("reason").value, version }), id);
    $("override").reset();
    keepDraft();
    $("override-said").textContent = "Saved.";
  } catch (error) {
    if (error instanceof Conflict) draw(error.current, id);
    const why = error instanceof Conflict ? "This mark has just changed: look again." : error.message;
    $("override-said").textContent = `Not saved. ${why}`;
  }
}

$("test").onchange = () => {
  describe();
  keepDraft();
};
$("override").oninput = () => {
  $("override-said").textContent = "";
  keepDraft();
};
$("override").onsubmit = (event) => {
  event.preventDefault();
  inTurn(() => save(Number($("new-score").value)));
};
$("restore").onclick = () => inTurn(() => save(null));
$("close").onclick = () => $("work").close();
