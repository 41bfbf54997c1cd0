// Carrying the form over a reload, and in a link. Neither can carry a file.
"use strict";

const LONGEST_LINK = 16_000; // letters; mail and chat programs cut longer ones

const textFields = all("[name]:not([type=file])", form);

function changedFields() {
  const differing = textFields.filter((field) => field.value !== (field.defaultValue ?? ""));
  return differing.map((field) => [field.name, field.value]);
}

function restore(entries, lost = {}) {
  form.reset();
  const values = new Map(entries);
  for (const field of textFields) if (values.has(field.name)) set(field, values.get(field.name));
  for (const box of boxes) {
    box.dataset.lost = lost[box.dataset.table] ?? "";
    box.dataset.file = box.dataset.lost;
  }
  byId("new-rows").open = Boolean(fields.rows.value);
  changed();
}

addEventListener("pagehide", () => {
  const lost = Object.fromEntries(boxes.map((box) => [box.dataset.table, box.dataset.file]));
  try {
    sessionStorage.form = JSON.stringify({ entries: changedFields(), lost });
  } catch {
    sessionStorage.form = JSON.stringify({ entries: [["table", ""]], lost: { table: "so large a table" } });
  }
});

// The fragment never leaves the browser. It is taken off, or a reload would undo later changes.
function followLink() {
  const entries = [...new URLSearchParams(location.hash.slice(1))];
  if (!entries.some(([name]) => textFields.includes(fields[name]))) return false;
  history.replaceState(null, "", location.pathname + location.search);
  restore(entries);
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
  const notice = make("p", {}, await copyLink().catch(() => "The browser refused to copy the link."));
  byId("notices").append(notice);
  setTimeout(() => notice.remove(), 5000);
};

addEventListener("hashchange", followLink);
if (!followLink()) {
  const { entries = [], lost } = JSON.parse(sessionStorage.form ?? "{}");
  restore(entries, lost);
}
