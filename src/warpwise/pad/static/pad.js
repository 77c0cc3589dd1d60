// What the page knows, and what the user can do. Every change goes through `update`, which draws the page again.

import { Paper } from "./paper.js";
import { $, DOUBLE_TAP, confirmed, html, show } from "./view.js";

const PATIENCE = 5000; // milliseconds for which the pad may be silent
const [REFUSED, TAKEN, CHANGED] = [403, 409, 412]; // statuses
const SECRET = new URLSearchParams(location.search).get("token") ?? "";

const state = {
  names: [],
  restart: "warpwise pad", // the command that brings this page back
  writer: null, // or null while a new one is enrolled
  signatures: [], // the writer's references, or those kept so far
  habit: null, // what the server made of them
  undo: null, // the signatures as they were before one was taken out
  removedAt: -Infinity,
  inked: false,
  covered: false, // whether new ink has taken the place of a checked signature
  ink: 0, // counts the changes to the ink
  outcome: null, // the verdict on the ink as it is now, and the signature that it was given for
  tracing: false,
  busy: false,
  overdue: false, // whether the pad has been silent for too long
  message: "",
};

function update(changes) {
  show(Object.assign(state, changes), { choose: action(choose), remove: action(remove), download });
}

const paper = new Paper($("paper"), () =>
  update({ inked: !paper.empty, covered: paper.covered !== null, ink: state.ink + 1, outcome: null, message: "" }),
);
const unsaved = () => state.writer === null && state.signatures.length > 0;

async function ask(route, body = {}) {
  const headers = { "Content-Type": "application/json", Authorization: `Bearer ${encodeURIComponent(SECRET)}` };
  const waiting = setTimeout(() => update({ overdue: true }), PATIENCE);
  const response = await fetch(`api/${route}`, { method: "POST", headers, body: JSON.stringify(body) }).catch(() => null);
  clearTimeout(waiting);
  update({ overdue: false });
  if (!response) throw new Error(`The pad has stopped. Keep this page open, and start it again with: ${state.restart}`);
  const answer = await response.json().catch(() => ({ error: "The pad failed. Its terminal says why." }));
  if (!response.ok) throw Object.assign(new Error(answer.error), { status: response.status });
  return answer;
}

// About the writer as the page shows them. If they were changed elsewhere, nothing is done and the page catches up.
async function askOfWriter(route, body = {}) {
  const name = state.writer;
  return ask(route, { name, version: state.habit?.version, ...body }).catch(async (error) => {
    if (error.status === CHANGED) takeHabit(await ask("show", { name }));
    throw error;
  });
}

function requireSignature(button) {
  if (paper.empty) throw new Error(`Sign on the paper first, then press ${button}.`);
  if (paper.tooLittle) throw new Error("Too little to be a signature. Press Clear, and sign as you always do.");
}

// One action at a time, with its failure shown on the page.
function action(work) {
  return async (argument) => {
    if (state.busy) return;
    update({ busy: true, message: "" });
    await work(argument).catch((error) => update({ message: error.message }));
    update({ busy: false });
  };
}

function download(signature, suffix) {
  const names = Object.keys(signature);
  const rows = signature.x.map((_, k) => names.map((name) => signature[name][k]));
  const href = URL.createObjectURL(new Blob([[names, ...rows].join("\n") + "\n"], { type: "text/csv" }));
  const stem = (state.writer ?? $("name").value).replace(/[^\p{L}\p{M}\p{N}]+/gu, "-").replace(/^-|-$/g, "");
  html("a", { href, download: `${stem || "signature"}-${suffix}.csv` }).click();
  URL.revokeObjectURL(href);
}

async function choose(name) {
  if (unsaved() && !(await confirmed("The signatures that you kept are not saved yet.", "Discard them"))) return;
  await open(name);
}

async function open(writer) {
  history.replaceState(null, "", writer === null ? location.pathname + location.search : `#${encodeURIComponent(writer)}`);
  $("name").value = "";
  update({ writer, signatures: [], habit: null, undo: null, outcome: null });
  paper.clear();
  if (writer !== null) takeHabit(await ask("show", { name: writer }));
}

function takeHabit(habit) {
  update({ habit, signatures: habit.signatures, outcome: null });
}

async function preview(signatures, undo = null) {
  update({ habit: signatures.length ? await ask("preview", { signatures }) : null, signatures, undo });
}

async function keep() {
  requireSignature("Keep");
  const ink = paper.take();
  await preview([...state.signatures, ink.signature]).catch((error) => {
    if (paper.empty) paper.restore(ink);
    throw error;
  });
}

async function remove(number) {
  const { writer, signatures } = state;
  if (performance.now() - state.removedAt < DOUBLE_TAP) return; // The next one has slid under the finger.
  if (writer === null) {
    await preview(signatures.toSpliced(number, 1), signatures);
    update({ removedAt: performance.now() });
  } else if (signatures.length <= 2) {
    throw new Error("A writer needs two references. Add another first, or delete the writer.");
  } else if (await confirmed(`Take signature ${number + 1} out of ${writer}'s references for good?`, "Remove")) {
    takeHabit(await askOfWriter("remove", { number }));
  }
}

async function save() {
  const name = $("name").value;
  const onPaper = !paper.tooLittle; // A stray tap is no signature.
  if (state.signatures.length + onPaper < 2) throw new Error("Sign on the paper and press Keep, at least twice. Five times is best.");
  if (!name.trim()) {
    $("name").focus();
    throw new Error("Give the writer a name first.");
  }
  if (onPaper) await keep();
  const request = { name, signatures: state.signatures };
  const answer = await ask("save", request).catch(async (error) => {
    if (error.status !== TAKEN) throw error;
    const replace = await confirmed(`${error.message} Replace those signatures with these?`, "Replace");
    return replace && ask("save", { ...request, replace });
  });
  if (!answer) return;
  update({ names: answer.names });
  await open(answer.name);
}

async function check() {
  requireSignature("Check");
  const [signature, { ink, writer }] = [paper.signature(), state];
  paper.markChecked();
  update({ outcome: null, covered: false });
  if (!state.habit) takeHabit(await ask("show", { name: writer })); // The pad had stopped when the writer was chosen.
  let strictness, verdict;
  do {
    strictness = $("strictness").value;
    verdict = await askOfWriter("verify", { signature, strictness: strictness || null });
  } while (strictness !== $("strictness").value);
  if (ink !== state.ink) return;
  update({ outcome: { verdict, signature } });
  $("verdict").scrollIntoView({ behavior: "smooth", block: "nearest" });
}

async function uncover() {
  paper.restore(paper.covered);
  await check();
}

async function add() {
  const { writer, outcome: { verdict, signature } } = state;
  const insist = !verdict.usually_accepted;
  const question = insist
    ? `This is not like ${writer}'s references. If someone else signed it, adding it would let them in. Add it all the same?`
    : `Add this to ${writer}'s references? Do so only if ${writer} signed it.`;
  if (!(await confirmed(question, insist ? "Add it anyway" : "Add"))) return;
  takeHabit(await askOfWriter("add", { signature, insist }));
  if (paper.showsChecked) paper.clear();
}

async function deleteWriter() {
  if (!(await confirmed(`Delete ${state.writer} and these signatures for good?`, "Delete"))) return;
  update({ names: (await askOfWriter("delete")).names });
  await open(null);
}

async function start() {
  const answer = await ask("names").catch((error) => {
    document.body.classList.toggle("refused", error.status === REFUSED); // No ink may go where it cannot be kept.
    throw error;
  });
  update(answer);
  const chosen = state.names.find((name) => location.hash === `#${encodeURIComponent(name)}`);
  if (chosen !== undefined) await open(chosen);
}

const clicks = { keep, save, check, uncover, add, delete: deleteWriter, new: () => choose(null), undo: () => preview(state.undo) };
for (const [id, work] of Object.entries(clicks)) $(id).onclick = action(work);
$("name").onkeydown = (event) => {
  if (event.key === "Enter" && !event.isComposing) $("save").click();
};
$("clear").onclick = () => paper.clear();
$("download").onclick = () => download(state.outcome.signature, "checked");
$("trace").onchange = () => update({ tracing: $("trace").checked });
$("strictness").onchange = () => {
  if (!state.outcome) return;
  update({ outcome: null });
  action(check)();
};
$("yes").onclick = () => $("confirm").close("yes");
$("no").onclick = () => $("confirm").close();
addEventListener("beforeunload", (event) => unsaved() && event.preventDefault());
action(start)();
