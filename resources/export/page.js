// Steps through the walk. A question stops it just before the step that gives the answer away.

const byId = (id) => document.getElementById(id);
const walk = JSON.parse(byId("walk").textContent);
const { steps, words } = walk;
// For each question that is done with, whether the reader found the answer.
const answered = new Map();
let cursor = 0;

function add(parent, tag, properties = {}) {
  return parent.appendChild(Object.assign(document.createElement(tag), properties));
}

function say(label, text) {
  const paragraph = add(byId("story"), "p");
  if (label) add(paragraph, "b", { textContent: label + " " });
  paragraph.append(text);
  return paragraph;
}

function addRun(paragraph, run) {
  if (!run.svg) return run.tags.reduce((parent, tag) => add(parent, tag), paragraph).append(run.text);
  const formula = add(paragraph, "img", { src: "data:image/svg+xml;base64," + run.svg, alt: run.text, width: run.width });
  formula.style.verticalAlign = `${-run.below}px`;
}

// Shows a note or a question, which comes as paragraphs of runs.
function tell(label, paragraphs) {
  paragraphs.forEach(({ indent, runs }, index) => {
    const paragraph = say(index === 0 ? label : "", "");
    paragraph.style.marginLeft = `${indent}em`;
    for (const run of runs) addRun(paragraph, run);
  });
}

function openQuestion(index) {
  return steps[index].questions.find((question) => !answered.has(question));
}

// Reads "-0.5", "−0,5" and "-1/2" alike.
function numberIn(text) {
  const parts = text.replaceAll("−", "-").replaceAll(",", ".").split("/");
  const [top, bottom = 1] = parts.map((part) => (part.trim() && parts.length < 3 ? Number(part) : NaN));
  return top / bottom;
}

// Adds the fields for an answer, and returns what tests them, or null if there are none.
function addFields(form, question) {
  if ("number" in question) {
    const field = add(form, "input", { type: "text", size: 10, ariaLabel: words.answer });
    const slack = walk.tolerance * Math.abs(question.number) + 1e-12;
    return () => Math.abs(numberIn(field.value) - question.number) <= slack;
  }
  const tests = question.choices.map(([name, belongs]) => {
    const label = add(form, "label");
    const box = add(label, "input", { type: "checkbox" });
    label.append(" " + name);
    return () => box.checked === belongs;
  });
  return tests.length > 0 ? () => tests.every((test) => test()) : null;
}

function ask(question) {
  tell(words.predict, question.text);
  const form = add(byId("story"), "form");
  const verdict = say("", "");
  const finish = (found) => {
    answered.set(question, found);
    goTo(cursor + 1);
  };
  const isRight = addFields(form, question);
  if (isRight) add(form, "button", { type: "submit", textContent: words.check });
  add(form, "button", { type: "button", textContent: words.reveal, onclick: () => finish(false) });
  form.onsubmit = (event) => {
    event.preventDefault();
    if (isRight()) finish(true);
    else verdict.textContent = words.wrong;
  };
  form.elements[0].focus();
}

function showStep() {
  const step = steps[cursor];
  document.documentElement.style.setProperty("--step", step.colour);
  for (const id of ["position", "headline", "remark"]) byId(id).textContent = step[id];
  byId("equations").replaceChildren();
  for (const cells of step.equations) {
    const row = add(byId("equations"), "tr");
    for (const textContent of cells) add(row, "td", { textContent });
  }
  byId("slider").value = cursor;
  byId("start").disabled = byId("back").disabled = cursor === 0;
  byId("end").disabled = byId("next").disabled = cursor === steps.length - 1;
  view.show(cursor);
}

function goTo(wanted) {
  const target = Math.max(0, Math.min(wanted, steps.length - 1));
  const stop = steps.findIndex((step, index) => index <= target && openQuestion(index));
  cursor = stop < 0 ? target : stop - 1;
  showStep();
  byId("story").replaceChildren();
  if (stop >= 0) return ask(openQuestion(stop));
  for (const question of steps[cursor].questions)
    say(answered.get(question) ? words.right : words.answer, question.solution);
  for (const note of steps[cursor].notes) tell("", note);
}

const moves = {
  start: () => goTo(0),
  back: () => goTo(cursor - 1),
  next: () => goTo(cursor + 1),
  end: () => goTo(Infinity),
};
const keys = { Home: "start", ArrowLeft: "back", PageUp: "back", ArrowRight: "next", PageDown: "next", End: "end" };

document.title = byId("title").textContent = walk.title;
byId("story").hidden = !steps.some((step) => step.notes.length + step.questions.length > 0);
for (const [id, onclick] of Object.entries(moves)) Object.assign(byId(id), { textContent: words[id], onclick });
Object.assign(byId("slider"), {
  max: steps.length - 1,
  ariaLabel: words.step,
  oninput: (event) => goTo(Number(event.target.value)),
});
addEventListener("keydown", (event) => {
  const typing = event.target.type === "text" && event.target.value && !event.key.startsWith("Page");
  if (!(event.key in keys) || typing || event.altKey || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  moves[keys[event.key]]();
});
// Last, so that it is fitted to the room that the rest leaves.
const view = new GraphView(byId("graph"), walk);
goTo(0);
