// The page: enrolling a new writer, or checking signatures against a saved one.

import { Paper } from "./paper.js";
import { asDrawing, drawDeparture, drawInk, drawTiming, element } from "./pictures.js";

const ADVISED = 5;
const $ = (id) => document.getElementById(id);
const state = { names: [], writer: null, signatures: [], habit: null, verdict: null, checked: null, busy: false };
const paper = new Paper($("paper"), showControls);

async function ask(route, body = {}) {
  const request = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  const response = await fetch(`api/${route}`, request).catch(() => {
    throw new Error("The pad has stopped. Start it again with: warpwise pad");
  });
  const answer = await response.json().catch(() => ({ error: "The pad failed. Its terminal says why." }));
  if (!response.ok) throw Object.assign(new Error(answer.error), { status: response.status });
  return answer;
}

// One action at a time, with its failure shown on the page.
function action(work) {
  return async () => {
    if (state.busy) return;
    state.busy = true;
    $("message").textContent = "";
    showControls();
    await work().catch((error) => ($("message").textContent = error.message));
    state.busy = false;
    show();
  };
}

function confirmed(question, verb) {
  $("question").textContent = question;
  $("yes").textContent = verb;
  $("confirm").returnValue = "";
  $("confirm").showModal();
  return new Promise((settle) => ($("confirm").onclose = () => settle($("confirm").returnValue === "yes")));
}

function html(name, properties, ...children) {
  const made = Object.assign(document.createElement(name), properties);
  made.append(...children);
  return made;
}

function download(signature, suffix) {
  const names = Object.keys(signature);
  const rows = signature.x.map((_, k) => names.map((name) => signature[name][k]));
  const href = URL.createObjectURL(new Blob([[names, ...rows].join("\n") + "\n"], { type: "text/csv" }));
  const stem = (state.writer ?? $("name").value).replace(/[^\p{L}\p{N}]+/gu, "-").replace(/^-|-$/g, "") || "signature";
  html("a", { href, download: `${stem}-${suffix}.csv` }).click();
  URL.revokeObjectURL(href);
}

const unsaved = () => state.writer === null && state.signatures.length > 0;

async function choose(name) {
  if (unsaved() && !(await confirmed("The signatures that you kept are not saved yet.", "Discard them"))) return;
  await open(name);
}

async function open(name) {
  Object.assign(state, { writer: name, signatures: [], habit: null, verdict: null });
  $("name").value = "";
  paper.clear();
  if (name !== null) takeHabit(await ask("show", { name }));
}

function takeHabit(habit) {
  Object.assign(state, { habit, signatures: habit.signatures, verdict: null });
}

async function preview(signatures) {
  state.habit = signatures.length ? await ask("preview", { signatures }) : null;
  state.signatures = signatures;
}

async function keep() {
  await preview([...state.signatures, paper.signature()]);
  paper.clear();
}

async function save() {
  const request = { name: $("name").value.trim().normalize(), signatures: state.signatures };
  if (!request.name) {
    $("name").focus();
    throw new Error("Give the writer a name first.");
  }
  const answer = await ask("save", request).catch(async (error) => {
    if (error.status !== 409) throw error;
    const replace = await confirmed(`${error.message} Replace those signatures with these?`, "Replace");
    return replace && ask("save", { ...request, replace });
  });
  if (!answer) return;
  state.names = answer.names;
  await open(answer.names.find((name) => name.toLowerCase() === request.name.toLowerCase()) ?? request.name);
}

async function check(signature) {
  state.verdict = null;
  state.verdict = await ask("verify", { name: state.writer, signature, strictness: $("strictness").value || null });
  state.checked = signature;
  paper.spent = true; // The next stroke starts a new signature.
  $("verdict").scrollIntoView({ behavior: "smooth", block: "nearest" });
}

async function add() {
  const question = `Add this to ${state.writer}'s references? Do so only if ${state.writer} signed it.`;
  if (!(await confirmed(question, "Add"))) return;
  takeHabit(await ask("add", { name: state.writer, signature: state.checked }));
  paper.clear();
}

async function remove() {
  if (!(await confirmed(`Delete ${state.writer} and these signatures for good?`, "Delete"))) return;
  state.names = (await ask("delete", { name: state.writer })).names;
  await open(null);
}

function showControls() {
  const count = state.signatures.length;
  for (const id of ["keep", "check", "clear"]) $(id).disabled = state.busy || paper.empty;
  $("save").disabled = state.busy || count < 2;
  $("save").classList.toggle("primary", count >= ADVISED);
  $("keep").classList.toggle("primary", count < ADVISED);
  $("hint").hidden = !paper.empty;
}

function showReferences() {
  const items = state.signatures.map((signature, k) => {
    const picture = element("svg");
    drawInk(picture, [[asDrawing(signature), "ink"]]);
    const button = (textContent, what, onclick) => {
      const title = `${what} signature ${k + 1}`;
      return html("button", { textContent, title, ariaLabel: title, onclick });
    };
    const buttons = [button("↓", "Download", () => download(signature, k + 1))];
    const others = state.signatures.filter((other) => other !== signature);
    if (state.writer === null) buttons.push(button("✕", "Remove", action(() => preview(others))));
    return html("li", { className: state.habit.odd.includes(k) ? "odd" : "" }, picture, ...buttons);
  });
  while (state.writer === null && items.length < ADVISED) items.push(html("li", {}));
  $("references").replaceChildren(...items);
}

function showOutcome() {
  const { habit, verdict, signatures } = state;
  const sentence = (text) => `${text[0].toUpperCase()}${text.slice(1)}.`;
  $("outcome").className = `card ${verdict ? (verdict.accepted ? "accepted" : "rejected") : ""}`;
  $("title").textContent = verdict ? (verdict.accepted ? "✓ Accepted" : "✕ Rejected") : "The neutral shape";
  const about = signatures.length > 1 ? `What ${signatures.length} signatures share, timing aside.` : "It forms as you sign.";
  $("reason").textContent = verdict ? sentence(verdict.reason) : about;
  // While enrolling, the prompt already asks for five.
  const notes = verdict ? [] : (habit?.notes ?? []).filter((note) => !(unsaved() && note.startsWith("Five")));
  $("notes").replaceChildren(...notes.map((textContent) => html("li", { textContent })));
  $("file").textContent = habit?.file ? `Template: ${habit.file}` : "";
  $("details").hidden = !verdict?.questioned;
  if (!verdict?.questioned) {
    drawInk($("shape"), habit ? [...habit.references.map((own) => [own, "reference"]), [habit.neutral, "neutral"]] : []);
    return;
  }
  drawDeparture($("shape"), habit.neutral, verdict.questioned, verdict.departure);
  drawTiming($("timing"), verdict.habit, verdict.times);
  $("parts").hidden = $("add").hidden = verdict.score === undefined;
  const parts = { "shape-part": verdict.shape, "timing-part": verdict.timing, score: verdict.score, limit: verdict.threshold };
  for (const [id, value] of Object.entries(parts)) $(id).textContent = value?.toFixed(1);
}

function prompt() {
  const count = state.signatures.length;
  if (state.writer !== null) return "Sign again, or hand over the pen and let someone try to forge it.";
  if (count >= ADVISED) return "That is enough. Save the writer, then put it to the test.";
  return count ? `${count} of ${ADVISED} kept. Sign again, at your usual pace.` : "Sign five times, as you always do.";
}

function show() {
  document.body.classList.toggle("has-writer", state.writer !== null);
  const chip = (name) => ({ className: "chip", textContent: name, ariaPressed: name === state.writer });
  $("writers").replaceChildren(...state.names.map((name) => html("button", { ...chip(name), onclick: action(() => choose(name)) })));
  $("new").ariaPressed = state.writer === null;
  $("writer").textContent = state.writer;
  $("prompt").textContent = prompt();
  drawInk($("guide"), state.writer !== null && state.habit && $("trace").checked ? [[state.habit.neutral, "ghost"]] : []);
  showControls();
  showReferences();
  showOutcome();
}

const clicks = { keep, save, add, delete: remove, check: () => check(paper.signature()), new: () => choose(null) };
for (const [id, work] of Object.entries(clicks)) $(id).onclick = action(work);
$("clear").onclick = () => paper.clear();
$("download").onclick = () => download(state.checked, "checked");
$("trace").onchange = show;
$("strictness").onchange = action(async () => state.verdict && check(state.checked));
$("yes").onclick = () => $("confirm").close("yes");
$("no").onclick = () => $("confirm").close();
addEventListener("beforeunload", (event) => unsaved() && event.preventDefault());
action(async () => (state.names = (await ask("names")).names))();
