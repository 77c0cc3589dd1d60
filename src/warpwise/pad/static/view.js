// The page, drawn from its state alone.

import { asDrawing, drawDeparture, drawInk, drawTiming, element } from "./pictures.js";

const ADVISED = 5;
export const DOUBLE_TAP = 700; // milliseconds
export const $ = (id) => document.getElementById(id);
const drawnFrom = new Map();
let opening; // the timer of a question that has just appeared

export function html(name, properties, ...children) {
  const made = Object.assign(document.createElement(name), properties);
  made.append(...children);
  return made;
}

// Pictures and lists are made again only when what they show has changed, which keeps the pen and the focus steady.
function whenChanged(part, sources, draw) {
  if (drawnFrom.get(part)?.every((source, k) => source === sources[k])) return;
  drawnFrom.set(part, sources);
  draw();
}

export function show(state, on) {
  const { names, writer, signatures, habit, outcome, tracing } = state;
  document.body.classList.toggle("has-writer", writer !== null);
  $("new").ariaPressed = writer === null;
  $("writer").textContent = writer;
  $("prompt").textContent = prompt(state);
  $("covered").hidden = !state.covered;
  $("removed").hidden = state.undo === null;
  showControls(state);
  whenChanged("writers", [names, writer], () => showWriters(state, on));
  whenChanged("guide", [habit, tracing], () => drawInk($("guide"), writer !== null && habit && tracing ? [[habit.neutral, "ghost"]] : []));
  whenChanged("references", [writer, signatures, habit], () => showReferences(state, on));
  whenChanged("outcome", [writer, habit, outcome], () => showOutcome(state));
  whenChanged("message", [state.message, state.overdue], () => showMessage(state));
}

function showMessage({ message, overdue, restart }) {
  const silence = `The pad is not answering. If that lasts, keep this page open, stop the pad, and start it again with: ${restart}`;
  $("message").textContent = overdue ? silence : message;
  // The paper must not move under a hand that is signing.
  if ($("message").textContent && !$("paper").matches(":active")) $("message").scrollIntoView({ block: "nearest" });
}

function prompt({ writer, signatures: { length } }) {
  if (writer !== null) return "Sign again, or hand over the pen and let someone try to forge it.";
  if (length >= ADVISED) return "That is enough. Save the writer, then put it to the test.";
  return length ? `${length} of ${ADVISED} kept. Sign again, at your usual pace.` : "Sign five times, as you always do.";
}

function showControls({ signatures: { length }, busy, inked }) {
  for (const id of ["keep", "check", "save", "clear"]) $(id).disabled = busy;
  $("save").classList.toggle("primary", length >= ADVISED);
  $("keep").classList.toggle("primary", length < ADVISED);
  $("hint").hidden = inked;
}

function showWriters({ names, writer }, on) {
  const chip = (name) => ({ className: "chip", textContent: name, ariaPressed: name === writer, onclick: () => on.choose(name) });
  $("writers").replaceChildren(...names.map((name) => html("button", chip(name))));
  $("writers").querySelector("[aria-pressed=true]")?.scrollIntoView({ block: "nearest", inline: "nearest" });
}

function showReferences({ writer, signatures, habit }, on) {
  const items = signatures.map((signature, k) => {
    const picture = element("svg");
    drawInk(picture, [[asDrawing(signature), "ink"]]);
    const button = (textContent, what, onclick) => {
      const title = `${what} signature ${k + 1}`;
      return html("button", { textContent, title, ariaLabel: title, onclick });
    };
    const buttons = [button("↓", "Download", () => on.download(signature, k + 1)), button("✕", "Remove", () => on.remove(k))];
    return html("li", { className: habit?.odd.includes(k) ? "odd" : "" }, picture, ...buttons);
  });
  while (writer === null && items.length < ADVISED) items.push(html("li", {}));
  $("references").replaceChildren(...items);
}

function showOutcome({ writer, habit, outcome, signatures }) {
  const verdict = outcome?.verdict;
  const sentence = (text) => `${text[0].toUpperCase()}${text.slice(1)}.`;
  $("outcome").className = `card ${verdict ? (verdict.accepted ? "accepted" : "rejected") : ""}`;
  $("title").textContent = verdict ? (verdict.accepted ? "✓ Accepted" : "✕ Rejected") : "The neutral shape";
  const about = signatures.length > 1 ? `What ${signatures.length} signatures share, timing aside.` : "It forms as you sign.";
  $("reason").textContent = verdict ? sentence(verdict.reason) : about;
  // While enrolling, the prompt already asks for five.
  const notes = verdict ? [] : (habit?.notes ?? []).filter((note) => writer !== null || !note.startsWith("Five"));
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

export function confirmed(question, verb) {
  $("question").textContent = question;
  $("yes").textContent = verb;
  $("confirm").returnValue = "";
  $("confirm").showModal();
  // The second half of a double tap may land on either button.
  $("confirm").classList.add("opening");
  clearTimeout(opening);
  opening = setTimeout(() => $("confirm").classList.remove("opening"), DOUBLE_TAP);
  return new Promise((settle) => ($("confirm").onclose = () => settle($("confirm").returnValue === "yes")));
}
