// From the form to the page. The form is the one state: each panel shows Python's answer to the
// form as it now stands, or is marked as out of date until that answer comes.
"use strict";

const form = byId("form");
const fields = form.elements;
const panels = ["results", "predictions"].map((name) => ({ name, edits: 0, shown: -1, ok: false }));
const [results, predictions] = panels;
const isCurrent = (panel) => panel.shown === panel.edits;
const partsOf = (panel) => all(`[data-panel=${panel.name}]`);
let timer;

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
  const answer = await ask(panel.name, panel);
  panel.isWaiting = false;
  if (edits !== panel.edits) return refresh(panel);

  const focused = document.activeElement.id;
  for (const part of partsOf(panel)) {
    if (!part.querySelector("[data-undecided]")) fill(part, answer.html?.[part.id] ?? "");
  }
  if (answer.error) fill(byId(`${panel.name}-messages`), answer.error);
  for (const select of all("[data-offers]")) offer(select, answer.offers?.[select.dataset.offers]);
  Object.assign(panel, { shown: edits, ok: answer.ok });
  paint();
  if (answer.ok && panel === results) {
    Object.assign(results, { tree: startView(), columns: answer.offers.columns, stops: answer.stops });
    document.dispatchEvent(new CustomEvent("treeshown", { detail: results.tree }));
  }
  if (panel === results) pointOutColumns();
  if (focused && document.activeElement === document.body) byId(focused)?.focus({ preventScroll: true });
  panel.onshown?.();
  panel.onshown = undefined;
}

function fill(element, html) {
  element.innerHTML = html;
  isolateNames(element);
}

// Shows a message in the corner of the window for a few seconds.
function notify(words) {
  const notice = make("p", {}, words);
  byId("notices").append(notice);
  setTimeout(() => notice.remove(), 8000);
}

const complaint = (words) => make("p", { className: "error", role: "alert" }, words).outerHTML;

// Python's answer to the form and anything `more`, which is a file or else JSON.
async function ask(address, panel, more = {}) {
  const body = new FormData(form);
  for (const [name, value] of Object.entries({ dialect: byId("dialect").value, ...more })) body.set(name, value);
  if (panel === results) {
    body.delete("rows");
    body.delete("rows-file");
  } else if (!body.get("rows") && !body.get("rows-file").name) {
    return {};
  }
  if (new Blob([...body.values()]).size > form.dataset.limit) {
    return { error: complaint(`The calculator takes up to ${form.dataset.limit / 2 ** 20} MB. For more, use id3 report.`) };
  }
  try {
    const response = await send(address, body);
    if (response.headers.has("Content-Disposition")) return { file: await response.blob() };
    return await response.json();
  } catch (error) {
    return { error: complaint(error.advice ?? "The table could not be sent. Is id3 serve still running?") };
  }
}

function paint() {
  for (const panel of panels) {
    for (const part of partsOf(panel)) part.ariaBusy = !isCurrent(panel);
    for (const button of all(`[data-downloads=${panel.name}] [data-download]`)) {
      button.disabled = !(isCurrent(panel) && panel.ok);
    }
  }
  byId("status").textContent = panels.every(isCurrent) ? "" : "Calculating…";
  paintForm();
}

function offer(select, values) {
  if (!values) return;
  const kept = select.value;
  select.length = 1;
  for (const value of new Set([...values, kept].filter(Boolean))) select.add(new Option(value, value));
  select.value = kept;
}

// The file is of the form as it stood at the click, whatever is changed while it is made.
async function download(button) {
  const name = button.dataset.download;
  const panel = button.closest("#new-rows") ? predictions : results;
  const notice = make("p", {}, `Preparing ${name}…`);
  byId("notices").append(notice);
  const { file, error } = await ask(`download/${name}`, panel);
  notice.remove();
  if (file) return save(file, name);
  const messages = byId(`${panel.name}-messages`);
  fill(messages, error);
  messages.focus();
}

document.addEventListener("click", ({ target }) => {
  if (target.dataset.download) download(target);
});

// On a phone the results begin out of sight, so Calculate goes to them.
form.onsubmit = (event) => {
  event.preventDefault();
  results.onshown = () => {
    const answer = byId(results.ok ? "results" : "results-messages");
    if (answer.getBoundingClientRect().top > innerHeight * 0.75) answer.scrollIntoView();
  };
  changed();
};
