// Sends the form to Python, and shows the responses. The form holds all the state. Each of the two
// panels shows the response to the current form, or is dimmed until that response arrives.
"use strict";

const NOTICE_DURATION_MS = 8000; // This is long enough to read two sentences.

const form = byId("form");
const fields = form.elements;
const resultsPanel = makePanel("results");
const predictionsPanel = makePanel("predictions");
const allPanels = [resultsPanel, predictionsPanel];
let refreshTimer;

/** Return the state of a panel, which is the part of the page that one address of the server fills. */
function makePanel(name) {
  return {
    name, // The address, and the data-panel attribute of the panel's elements.
    formVersion: 0, // This counts the edits that affect the panel.
    shownVersion: -1, // The form version whose response is on the page.
    ok: false, // Whether that response had results.
    isWaiting: false, // Whether a request is in progress.
    afterNextResponse: undefined, // A function to call once, when the next response is shown.
  };
}

/** Return whether a panel shows the response to the form as it is now. */
function isUpToDate(panel) {
  return panel.shownVersion === panel.formVersion;
}

/** Return the elements of the page that belong to a panel. */
function elementsOfPanel(panel) {
  return findAll(`[data-panel=${panel.name}]`);
}

/** Mark some panels as out of date, and request their new contents after a delay in milliseconds. */
function scheduleRefresh(panels = allPanels, delay = 0) {
  for (const panel of panels) panel.formVersion++;
  showStatus();
  clearTimeout(refreshTimer);
  refreshTimer = setTimeout(() => allPanels.forEach(refreshPanel), delay);
}

/** Request and show the contents of an out-of-date panel. Only one request runs at a time. */
async function refreshPanel(panel) {
  if (panel.isWaiting || isUpToDate(panel)) return;
  const requestedVersion = panel.formVersion;
  panel.isWaiting = true;
  const response = await submitForm(panel.name, panel);
  panel.isWaiting = false;
  if (requestedVersion === panel.formVersion) showResponse(panel, response);
  else refreshPanel(panel);
}

/** Put the server's response into a panel, mark the panel as up to date, and restore the focus. */
function showResponse(panel, response) {
  const focusedId = document.activeElement.id;
  // A menu in which the user is still choosing must not be replaced.
  const elements = elementsOfPanel(panel).filter((each) => !each.querySelector("[data-unconfirmed]"));
  for (const element of elements) element.innerHTML = response.html?.[element.id] ?? "";
  loadRightToLeftNames();
  elements.forEach(isolateRightToLeftNames);
  if (response.error) setHtml(byId(`${panel.name}-messages`), response.error);
  for (const select of findAll("[data-menu-source]")) {
    const values = response.menus?.[select.dataset.menuSource];
    if (values) setMenuItems(select, values);
  }
  panel.shownVersion = panel.formVersion;
  panel.ok = response.ok;
  showStatus();

  if (panel === resultsPanel) {
    if (response.ok) startResults(response);
    showColumnsNeedingAttention();
  }
  const hasLostFocus = focusedId && document.activeElement === document.body;
  if (hasLostFocus) byId(focusedId)?.focus({ preventScroll: true });
  panel.afterNextResponse?.();
  panel.afterNextResponse = undefined;
}

/** Make a newly shown tree interactive, and announce it to the other scripts with an event. */
function startResults(response) {
  resultsPanel.tree = startView();
  resultsPanel.columnNames = response.menus.columns;
  resultsPanel.unsplitLeaves = response.unsplitLeaves;
  document.dispatchEvent(new CustomEvent("treeshown", { detail: resultsPanel.tree }));
}

/** Replace the contents of an element with HTML that the server has already escaped. */
function setHtml(element, html) {
  element.innerHTML = html;
  isolateRightToLeftNames(element);
}

/** Show a message in the corner of the window, and return its element. */
function showNotice(message) {
  const notice = makeElement("p", {}, message);
  byId("notices").append(notice);
  return notice;
}

/** Show a message in the corner of the window for a few seconds. */
function showBriefNotice(message) {
  const notice = showNotice(message);
  setTimeout(() => notice.remove(), NOTICE_DURATION_MS);
}

/** Return a response that holds only an error message, in the form that the server would give. */
function errorResponse(message) {
  return { error: makeElement("p", { className: "error", role: "alert" }, message).outerHTML };
}

/**
 * Send the form and any extra fields to an address, and return the JSON response, or { file } for
 * a download. The table of new rows is sent only for the predictions panel.
 */
async function submitForm(address, panel, extraFields = {}) {
  const body = new FormData(form);
  body.set("dialect", byId("dialect").value);
  for (const [name, value] of Object.entries(extraFields)) body.set(name, value);
  if (panel === resultsPanel) {
    body.delete("rows");
    body.delete("rows-file");
  } else if (!body.get("rows") && !body.get("rows-file").name) {
    return {};
  }
  const size = new Blob([...body.values()]).size;
  if (size > form.dataset.maxBytes) return errorResponse(form.dataset.tooLargeMessage);
  try {
    const response = await send(address, body);
    if (response.headers.has("Content-Disposition")) return { file: await response.blob() };
    return await response.json();
  } catch (error) {
    return errorResponse(error.userMessage ?? "The table could not be sent. Check that id3 serve is still running.");
  }
}

/** Dim the panels that are out of date, disable their downloads, and update the form's hints. */
function showStatus() {
  for (const panel of allPanels) {
    for (const element of elementsOfPanel(panel)) element.ariaBusy = !isUpToDate(panel);
    for (const button of findAll(`[data-downloads=${panel.name}] [data-download]`)) {
      button.disabled = !(isUpToDate(panel) && panel.ok);
    }
  }
  byId("status").textContent = allPanels.every(isUpToDate) ? "" : "Calculating…";
  updateFormHints();
}

/** Replace all the items of a menu except the first, and keep the item that is selected. */
function setMenuItems(select, values) {
  const selected = select.value;
  select.length = 1;
  for (const value of new Set([...values, selected])) {
    if (value) select.add(new Option(value, value));
  }
  select.value = selected;
}

/** Request and save the file that a download button names, for the form as it was at the click. */
async function downloadFile(button) {
  const name = button.dataset.download;
  const panel = button.closest("#new-rows") ? predictionsPanel : resultsPanel;
  const notice = showNotice(`Preparing ${name}…`);
  const { file, error } = await submitForm(`download/${name}`, panel);
  notice.remove();
  if (file) {
    saveFile(file, name);
  } else {
    const messages = byId(`${panel.name}-messages`);
    setHtml(messages, error);
    messages.focus();
  }
}

/** Scroll to the results or the error if they start in the window's last quarter or below it. */
function scrollToResults() {
  const element = byId(resultsPanel.ok ? "results" : "results-messages");
  if (element.getBoundingClientRect().top > innerHeight * 0.75) element.scrollIntoView();
}

document.addEventListener("click", ({ target }) => {
  if (target.dataset.download) downloadFile(target);
});

form.onsubmit = (event) => {
  event.preventDefault();
  resultsPanel.afterNextResponse = scrollToResults;
  scheduleRefresh();
};
