// Keeps the form across a reload, and shares it in a link. Neither can carry a chosen file.
// This is the last script, and it ends by requesting the first results.
"use strict";

const MAX_LINK_LENGTH = 16_000; // Mail and chat programs may cut a longer link.

const storableFields = findAll("[name]:not([type=file])", form);

/** Return [name, value] for each field of the form whose value is not its default. */
function changedFieldEntries() {
  const changedFields = storableFields.filter((field) => field.value !== (field.defaultValue ?? ""));
  return changedFields.map((field) => [field.name, field.value]);
}

/** Reset the form, fill it from a saved state, and refresh the results. */
function restoreForm({ entries = [], lostFiles = {}, savedHistory }) {
  form.reset();
  const values = new Map(entries);
  for (const field of storableFields) {
    if (values.has(field.name)) setFieldValue(field, values.get(field.name));
  }
  for (const box of tableBoxes) {
    setBoxFile(box, undefined);
    box.dataset.lostFile = lostFiles[box.dataset.table] ?? "";
    box.dataset.fileName = box.dataset.lostFile; // Choosing the same file again keeps its options.
  }
  editHistory = savedHistory ?? emptyEditHistory();
  setDrawerOpen(byId("new-rows"), Boolean(fields.rows.value));
  scheduleRefresh();
}

/**
 * Save a state in the tab's session storage, and return whether that worked. The browser refuses
 * if the state is too large, or if the user blocks site data.
 */
function tryToSaveState(state) {
  try {
    sessionStorage.form = JSON.stringify(state);
    return true;
  } catch {
    return false;
  }
}

/** Return the state in the tab's session storage, or {} if there is none or site data is blocked. */
function loadSavedState() {
  try {
    return JSON.parse(sessionStorage.form ?? "{}");
  } catch {
    return {};
  }
}

/** Save the form for the next reload or, if it is too large, save only the fact that it was lost. */
function saveForm() {
  const lostFiles = Object.fromEntries(tableBoxes.map((box) => [box.dataset.table, box.dataset.fileName]));
  const isSaved = tryToSaveState({ entries: changedFieldEntries(), lostFiles, savedHistory: editHistory });
  if (!isSaved) tryToSaveState({ entries: [["table", ""]], lostFiles: { table: "such a large table" } });
}

/**
 * Fill the form from the part of the address after "#", and return whether that part held a form.
 * It never leaves the browser. It is then removed, or a reload would undo later changes.
 */
function restoreFormFromLink() {
  const entries = [...new URLSearchParams(location.hash.slice(1))];
  if (!entries.some(([name]) => storableFields.includes(fields[name]))) return false;
  history.replaceState(null, "", location.pathname + location.search);
  prepareForNewTable(tableBoxNamed("table"));
  restoreForm({ entries });
  return true;
}

/** Copy a link that holds the table and the options, and return a message about the outcome. */
async function copyLink() {
  if (tableBoxes.some((box) => box.dataset.fileName)) return "A link cannot carry a file. Paste the table instead.";
  const otherEntries = changedFieldEntries().filter(([name]) => name !== "table");
  const link = new URL(location);
  link.hash = new URLSearchParams([["table", fields.table.value], ...otherEntries]);
  if (link.href.length > MAX_LINK_LENGTH) return "The table is too large for a link. Download the report instead.";
  try {
    await navigator.clipboard.writeText(link.href);
    return "Copied. Anyone who has the link can read the table.";
  } catch {
    return "The browser did not allow copying. Allow this page to use the clipboard, and try again.";
  }
}

byId("copy-link").onclick = async () => showBriefNotice(await copyLink());
addEventListener("pagehide", saveForm);
addEventListener("hashchange", restoreFormFromLink);
if (!restoreFormFromLink()) restoreForm(loadSavedState());
