// The form is the one state. Each panel shows the server's answer to the form as it now stands,
// or is marked as out of date until that answer comes. Nothing else is remembered.
"use strict";

const form = byId("form");
const fields = form.elements;
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const panels = ["results", "predictions"].map((name) => ({ name, edits: 0, shown: -1, ok: false }));
const [results, predictions] = panels;
const isCurrent = (panel) => panel.shown === panel.edits;
const complaint = (words) => make("p", { className: "error", role: "alert" }, words).outerHTML;
let timer;

// From the form to the page.

function changed(affected = panels, delay = 0) {
  for (const panel of affected) panel.edits++;
  paint();
  clearTimeout(timer);
  timer = setTimeout(() => panels.forEach(refresh), delay);
}

async function refresh(panel) {
  if (panel.isWaiting || isCurrent(panel)) return; // one request at a time, however fast the typing
  const edits = panel.edits;
  panel.isWaiting = true;
  const answer = await post(panel.name, panel);
  panel.isWaiting = false;
  if (edits !== panel.edits) return refresh(panel);

  const focused = document.activeElement.id;
  for (const part of all(`[data-panel=${panel.name}]`)) part.innerHTML = answer.html?.[part.id] ?? "";
  if (answer.error) byId(`${panel.name}-messages`).innerHTML = answer.error;
  for (const select of all("[data-offers]")) offer(select, answer.offers?.[select.dataset.offers]);
  Object.assign(panel, { shown: edits, ok: answer.ok });
  paint();
  if (answer.ok && panel === results) startView();
  if (focused) byId(focused)?.focus({ preventScroll: true });
}

// The server's answer, which is a file or else JSON.
async function post(address, panel) {
  const body = new FormData(form);
  body.set("dialect", byId("dialect").value);
  if (panel === results) ["rows", "rows-file"].forEach((name) => body.delete(name));
  else if (!body.get("rows") && !body.get("rows-file").name) return {};
  if (new Blob([...body.values()]).size > form.dataset.limit) {
    return { error: complaint(`The calculator takes up to ${form.dataset.limit / 2 ** 20} MB. For more, use id3 report.`) };
  }
  try {
    const response = await fetch(address, { method: "POST", body });
    return response.headers.has("Content-Disposition") ? { file: await response.blob() } : await response.json();
  } catch {
    return { error: complaint("The table could not be sent. Is id3 serve still running? If the file has changed, choose it again.") };
  }
}

function paint() {
  for (const panel of panels) {
    for (const part of all(`[data-panel=${panel.name}]`)) part.ariaBusy = !isCurrent(panel);
    for (const button of all(`[data-downloads=${panel.name}] button`)) button.disabled = !(isCurrent(panel) && panel.ok);
  }
  byId("status").textContent = panels.every(isCurrent) ? "" : "Calculating…";
  for (const box of all("[data-table]")) {
    const [text, file] = inputsOf(box);
    text.placeholder = file.value ? `Using ${file.files[0].name}` : "Paste a table here";
  }
  // Whatever is set out of sight is listed, and can be taken off.
  const tucked = all("#input details [name], #new-rows details [name]").filter((field) => field.value);
  byId("in-use").replaceChildren(...tucked.map((field) => {
    const owner = field.closest("[data-owner]")?.dataset.owner;
    const setting = field.dataset.label && `${field.dataset.label}: ${linesOf(field).join(", ")}`;
    const words = [owner, setting].filter(Boolean).join(" › ");
    return make("button", { type: "button", className: "cure", title: "Remove", onclick: () => apply(field.name, "") }, `${words} ✕`);
  }));
}

function offer(select, values) {
  if (!values) return;
  const kept = select.value;
  select.length = 1;
  for (const value of new Set([...values, kept].filter(Boolean))) select.add(new Option(value, value));
  select.value = kept;
}

// From the user to the form.

const inputsOf = (box) => [fields[box.dataset.table], fields[`${box.dataset.table}-file`]];
const isList = (field) => field.type === "textarea" && "label" in field.dataset;
const linesOf = (field) => field.value.split("\n").filter(Boolean);

function set(field, value) {
  if (field.dataset.offers && ![...field.options].some((each) => each.value === value)) field.add(new Option(value, value));
  field.value = value;
  if (field.selectedIndex < 0) field.value = ""; // the value was the default
}

// A column has one role, so giving it another takes it out of the rest.
function assign(column, role) {
  for (const { value } of [...document.querySelector("[data-column]")?.options ?? []].slice(1)) {
    set(fields[value], linesOf(fields[value]).filter((each) => each !== column).join("\n"));
  }
  if (role) set(fields[role], isList(fields[role]) ? [...linesOf(fields[role]), column].join("\n") : column);
}

function apply(name, value) {
  if (value && document.querySelector(`[data-column] [value="${name}"]`)) assign(value, name);
  else set(fields[name], value);
  edited(fields[name]);
}

function edited(field, delay) {
  if (field === fields.max_leaf_nodes && field.value) fields.accurate.value = "yes";
  if (field === fields.accurate && !field.value) fields.max_leaf_nodes.value = "";
  if (field === fields.target) fields.positive.value = "";
  changed(field.closest("#new-rows") ? [predictions] : panels, delay);
}

// What was said of one table must not be applied to the next.
function forget(box) {
  for (const field of all(`[data-suits=${box.dataset.table}]`)) field.value = "";
  byId("lost").textContent = "";
}

for (const box of all("[data-table]")) {
  const [text, file] = inputsOf(box);
  text.onpaste = ({ clipboardData }) => {
    const isTable = clipboardData.getData("text").trim().includes("\n");
    if (isTable && text.value === text.defaultValue) text.select(); // it replaces the example
  };
  text.onbeforeinput = () => {
    if (file.value || (text.value && text.selectionEnd - text.selectionStart >= text.value.trim().length)) forget(box);
    file.value = "";
  };
  file.oninput = () => {
    if (text.value || file.dataset.was) forget(box);
    [text.value, file.dataset.was] = ["", file.value];
  };
  for (const button of all("[data-fill]", box)) {
    button.onclick = () => {
      forget(box);
      [text.value, file.value, file.dataset.was] = [button.dataset.fill, "", ""];
      text.focus();
      edited(text);
    };
  }
}

form.oninput = form.onchange = ({ type, target }) => {
  const isTyped = ["text", "textarea"].includes(target.type);
  if (isTyped !== (type === "input")) return; // each edit is taken once
  const classColumn = fields.target.value;
  if ("column" in target.dataset) assign(target.dataset.column, target.value);
  edited(fields.target.value === classColumn ? target : fields.target, isTyped ? 400 : 0);
};
form.onsubmit = (event) => {
  event.preventDefault();
  changed();
};

document.addEventListener("click", async ({ target }) => {
  const { control, value, download } = target.dataset;
  if (value !== undefined) apply(control, value);
  else if (control) {
    for (const details of all("details", form)) details.open ||= details.contains(fields[control]);
    fields[control].focus();
  } else if (download) {
    const panel = target.closest("#new-rows") ? predictions : results;
    const edits = panel.edits;
    const { file, error } = await post(`download/${download}`, panel);
    if (edits !== panel.edits) return;
    if (error) return (byId(`${panel.name}-messages`).innerHTML = error);
    const href = URL.createObjectURL(file);
    make("a", { href, download }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  }
});

// The tab keeps the form over a reload, or a visit to another page. It cannot keep a file.

addEventListener("pagehide", () => {
  const lost = all("[type=file]").flatMap((input) => [...input.files].map((file) => file.name));
  const kept = Object.fromEntries([...new FormData(form)].filter(([, value]) => typeof value === "string"));
  try {
    sessionStorage.form = JSON.stringify({ kept, lost });
  } catch {
    sessionStorage.form = JSON.stringify({ kept: { table: "" }, lost: ["so large a table"] });
  }
});

const { kept = {}, lost = [] } = JSON.parse(sessionStorage.form ?? "{}");
for (const [name, value] of Object.entries(kept)) if (fields[name]) set(fields[name], value);
if (lost.length) byId("lost").textContent = `The browser does not keep ${lost.join(" or ")}. Please give it again.`;
byId("new-rows").open = Boolean(fields.rows.value);
changed();
