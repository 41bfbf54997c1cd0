// The boxes that hold a table, as text or as a file, and bringing back a table that was replaced.
"use strict";

// For each box, the tables that it held earlier. The most recent is last.
const earlierTables = new Map(boxes.map((box) => [box, []]));

const holdsOwnTable = (box) => Boolean(textOf(box).value.trim() || box.heldFile) && !holdsExample(box);
const isMain = (box) => box.dataset.table === "table";
const settingsOf = (box) => all(`[data-suits=${box.dataset.table}]`);

// A validation table belongs to the main table, so the two are replaced together.
const withDependants = (box) => (isMain(box) ? [box, boxNamed("validation")] : [box]);

function putFile(box, file) {
  const transfer = new DataTransfer();
  if (file) transfer.items.add(file);
  pickerOf(box).files = transfer.files;
  box.dataset.file = file?.name ?? "";
  box.dataset.lost = "";
  box.heldFile = file; // the picker has already dropped it when another file is chosen
}

// Returns all that is needed to put a box back as it is now.
function snapshotOf(box) {
  const group = withDependants(box);
  const texts = group.flatMap((each) => [textOf(each), ...settingsOf(each)]);
  return {
    values: texts.map((field) => [field, field.value]),
    files: group.map((each) => [each, each.heldFile]),
    changes: isMain(box) ? structuredClone(treeChanges) : undefined,
  };
}

// Clears all that belongs to a box's table, except the text in the box itself.
function forget(box) {
  for (const each of withDependants(box)) {
    if (each !== box) textOf(each).value = "";
    for (const field of settingsOf(each)) field.value = "";
    putFile(each, undefined);
  }
  if (isMain(box)) document.dispatchEvent(new Event("tableforgotten"));
}

function hasWorkToKeep(box) {
  const hasSettings = settingsOf(box).some((field) => field.value);
  return hasSettings || withDependants(box).some(holdsOwnTable);
}

// Prepares a box for another table, and keeps the old table and its settings to be brought back.
function setAside(box) {
  if (hasWorkToKeep(box)) earlierTables.get(box).push(snapshotOf(box));
  forget(box);
  box.querySelector("[data-bring-back]").hidden = !earlierTables.get(box).length;
}

function replaceText(box, text) {
  setAside(box);
  textOf(box).value = text;
  box.isJustReplaced = true;
  edited(textOf(box));
}

// The table that this replaces goes to the far end of the list, so nothing is ever lost.
function bringBack(box) {
  const earlier = earlierTables.get(box);
  const { values, files, changes } = earlier.pop();
  if (hasWorkToKeep(box)) earlier.unshift(snapshotOf(box));
  forget(box);
  for (const [field, value] of values) set(field, value);
  for (const [each, file] of files) putFile(each, file);
  if (changes) treeChanges = changes;
  box.isJustReplaced = false;
  box.querySelector("[data-bring-back]").hidden = !earlier.length;
  textOf(box).focus();
  edited(textOf(box));
}

// The page holds a copy, so that results and downloads agree however the file is edited
// afterwards. The browser then also takes the same file, chosen again, for a new choice.
async function chooseFile(box, file) {
  const earlierName = box.dataset.file;
  const isAnotherTable = textOf(box).value || (earlierName && earlierName !== file.name);
  if (isAnotherTable) setAside(box);
  textOf(box).value = "";
  putFile(box, file);
  box.isJustReplaced = false;
  edited(textOf(box), TYPING); // the old results are out of date at once
  if (file.size > form.dataset.limit) return;
  const copy = new File([await file.arrayBuffer()], file.name);
  if (box.heldFile === file) putFile(box, copy);
  edited(textOf(box));
}

function isAllSelected(text) {
  return Boolean(text.value.trim()) && text.selectionEnd - text.selectionStart >= text.value.trim().length;
}

for (const box of boxes) {
  const text = textOf(box);
  text.onbeforeinput = () => {
    box.isJustReplaced = false;
    if (isAllSelected(text) || box.dataset.file) setAside(box);
  };
  // The browser's own undo does not know about text that a script has put in.
  text.onkeydown = (event) => {
    const isUndo = (event.ctrlKey || event.metaKey) && event.key === "z";
    if (!isUndo || !box.isJustReplaced || !earlierTables.get(box).length) return;
    event.preventDefault();
    bringBack(box);
  };
  pickerOf(box).onchange = ({ target }) => {
    const [file] = target.files;
    if (file) chooseFile(box, file);
    else if (box.heldFile) putFile(box, box.heldFile); // the user cancelled the choice
  };
  for (const button of all("[data-fill]", box)) {
    button.onclick = () => {
      replaceText(box, button.dataset.fill);
      text.focus();
    };
  }
  box.querySelector("[data-bring-back]").onclick = () => bringBack(box);
}
