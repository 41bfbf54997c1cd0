// Carrying the form over a reload, and in a link. Neither can carry a file.
"use strict";

const LONGEST_LINK = 16_000; // letters; mail and chat programs cut longer ones

const textFields = all("[name]:not([type=file])", form);

function changedFields() {
  const differing = textFields.filter((field) => field.value !== (field.defaultValue ?? ""));
  return differing.map((field) => [field.name, field.value]);
}

function restore({ entries = [], lost = {}, changes }) {
  form.reset();
  const values = new Map(entries);
  for (const field of textFields) if (values.has(field.name)) set(field, values.get(field.name));
  for (const box of boxes) {
    putFile(box, undefined);
    box.dataset.lost = lost[box.dataset.table] ?? "";
    box.dataset.file = box.dataset.lost;
  }
  treeChanges = changes ?? noChanges();
  openDrawer(byId("new-rows"), Boolean(fields.rows.value));
  changed();
}

// Returns whether the state was stored. The browser refuses if it is too large, or if the user
// blocks site data.
function store(state) {
  try {
    sessionStorage.form = JSON.stringify(state);
    return true;
  } catch {
    return false;
  }
}

function storedState() {
  try {
    return JSON.parse(sessionStorage.form ?? "{}");
  } catch {
    return {}; // the user blocks site data
  }
}

addEventListener("pagehide", () => {
  const lost = Object.fromEntries(boxes.map((box) => [box.dataset.table, box.dataset.file]));
  const isStored = store({ entries: changedFields(), lost, changes: treeChanges });
  if (!isStored) store({ entries: [["table", ""]], lost: { table: "so large a table" } });
});

// The fragment never leaves the browser. It is taken off, or a reload would undo later changes.
function followLink() {
  const entries = [...new URLSearchParams(location.hash.slice(1))];
  if (!entries.some(([name]) => textFields.includes(fields[name]))) return false;
  history.replaceState(null, "", location.pathname + location.search);
  setAside(boxNamed("table"));
  restore({ entries });
  return true;
}

async function copyLink() {
  const link = new URL(location);
  link.hash = new URLSearchParams([["table", fields.table.value], ...changedFields().filter(([name]) => name !== "table")]);
  if (boxes.some((box) => box.dataset.file)) return "A link cannot carry a file. Paste the table instead.";
  if (link.href.length > LONGEST_LINK) return "The table is too large for a link.";
  await navigator.clipboard.writeText(link.href);
  return "Copied. Whoever has the link has the table.";
}

byId("copy-link").onclick = async () => {
  notify(await copyLink().catch(() => "The browser refused to copy the link."));
};

addEventListener("hashchange", followLink);
if (!followLink()) restore(storedState());
