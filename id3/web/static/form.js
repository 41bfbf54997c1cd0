// From the user to the form: its tables, the columns' cards, and the cures in messages.
"use strict";

const boxes = all("[data-table]");
const boxNamed = (name) => boxes.find((box) => box.dataset.table === name);
const textOf = (box) => fields[box.dataset.table];
const pickerOf = (box) => fields[`${box.dataset.table}-file`];
const holdsExample = (box) => Boolean(textOf(box).value) && textOf(box).value === textOf(box).defaultValue;
const isList = (field) => field.type === "textarea" && "label" in field.dataset;
const linesOf = (field) => field.value.split("\n").filter(Boolean);
const roles = form.dataset.roles.split(" ");
const TYPING = 400; // milliseconds of quiet before typing is answered

function set(field, value) {
  if (field.dataset.offers && ![...field.options].some((each) => each.value === value)) {
    field.add(new Option(value, value));
  }
  field.value = value;
  if (field.selectedIndex < 0) field.value = ""; // the value was the default
}

function apply(name, value) {
  if (value && roles.includes(name)) return assign(value, name);
  set(fields[name], value);
  edited(fields[name]);
}

function edited(field, delay) {
  if (field === fields.accurate && !field.value) fields.max_leaf_nodes.value = "";
  if (field === fields.target) fields.positive.value = "";
  changed(field.closest("#new-rows") ? [predictions] : panels, delay);
}

form.oninput = form.onchange = ({ type, target }) => {
  if (!target.name || target.type === "file") return;
  const isTyped = ["text", "textarea"].includes(target.type);
  if (isTyped && type === "input") edited(target, TYPING);
  if (!isTyped && type === "change") edited(target);
};

// A limit on the leaves implies the accurate method. The control shows that with a second option
// whose value is empty, so the user's own choice is back as soon as the limit is deleted.
function paintMethod() {
  if (fields.accurate.value) return;
  if (fields.max_leaf_nodes.value) byId("implied-method").selected = true;
  else fields.accurate.selectedIndex = 0;
}

function paintForm() {
  paintMethod();
  byId("example-hint").hidden = !holdsExample(boxNamed("table"));
  for (const box of boxes) {
    const [file] = pickerOf(box).files;
    textOf(box).placeholder = file ? `Using ${file.name}` : "Paste a table here";
  }
  const lost = boxes.map((box) => box.dataset.lost).filter(Boolean);
  show(byId("lost"), ...lost.map((name) => `The browser does not keep ${name}. Please give it again. `));
  const tucked = all("#options [name], #new-rows details [name]").filter((field) => field.value);
  show(byId("in-use"), ...tucked.map(removerFor));
}

// Whatever is set out of sight is listed, and can be taken off.
function removerFor(field) {
  const owner = field.closest("[data-owner]")?.dataset.owner;
  const setting = field.dataset.label && `${field.dataset.label}: ${linesOf(field).join(", ")}`;
  const words = [owner, setting].filter(Boolean).join(" › ");
  const button = make("button", { type: "button", className: "cure", title: "Remove" }, `${words} ✕`);
  Object.assign(button.dataset, { control: field.name, value: "" });
  return button;
}

// A cure sets its control or, if the value is the user's to choose, goes to it.
document.addEventListener("click", ({ target }) => {
  const button = target.closest("[data-control]");
  if (!button) return;
  const { control, value } = button.dataset;
  byId("node")?.close();
  if (value === undefined) {
    goToField(fields[control]);
  } else {
    // The button is about to go, so the focus moves to what holds it.
    button.closest("[tabindex='-1']").focus({ preventScroll: true });
    apply(control, value);
  }
});

// The columns' cards. A column has one role, so giving it another takes it out of the rest.

function assign(column, role) {
  const classColumn = fields.target.value;
  for (const field of roles.map((each) => fields[each])) {
    const lines = linesOf(field).filter((each) => each !== column);
    if (field.name === role) lines.push(column);
    set(field, isList(field) ? lines.join("\n") : (lines.at(-1) ?? ""));
  }
  if (fields.target.value === classColumn) changed();
  else edited(fields.target);
}

function decide(select) {
  if (!("undecided" in select.dataset)) return;
  delete select.dataset.undecided;
  assign(select.dataset.column, select.value);
}

// Arrow keys choose each option that they pass. A role that only one column can have is taken
// from another, so by keyboard it waits for Enter, or for the focus to leave.
let isBrowsing = false;
byId("columns").onpointerdown = () => (isBrowsing = false);
byId("columns").onkeydown = ({ key, altKey }) => (isBrowsing = !altKey && !["Enter", " "].includes(key));
byId("columns").onkeyup = ({ key, target }) => {
  isBrowsing = false;
  if (key === "Enter") decide(target);
};
byId("columns").onchange = ({ target }) => {
  target.dataset.undecided = "";
  const isExclusive = target.value && !isList(fields[target.value]);
  if (!(isBrowsing && isExclusive)) decide(target);
};
byId("columns").addEventListener("focusout", ({ target }) => decide(target));
