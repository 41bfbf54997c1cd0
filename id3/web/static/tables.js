// The boxes that hold a table as text or as a file, and bringing back a table that was replaced.
"use strict";

// For each box, snapshots of the tables that it held earlier. The most recent is last.
const earlierTables = new Map(tableBoxes.map((box) => [box, []]));

/** Return whether a table box holds text or a file from the user, rather than the example. */
function holdsUserTable(box) {
  return Boolean(textAreaOf(box).value.trim() || box.currentFile) && !holdsExample(box);
}

/** Return whether a table box is the one for the training table. */
function isTrainingBox(box) {
  return box.dataset.table === "table";
}

/** Return the option fields whose values make sense only for the table in this box. */
function optionFieldsOf(box) {
  return findAll(`[data-specific-to=${box.dataset.table}]`);
}

/** Return the boxes that are replaced with this one. The validation table goes with the training table. */
function boxesReplacedTogether(box) {
  return isTrainingBox(box) ? [box, tableBoxNamed("validation")] : [box];
}

/** Put a file into the file picker of a table box, or empty the picker if `file` is undefined. */
function setBoxFile(box, file) {
  const transfer = new DataTransfer();
  if (file) transfer.items.add(file);
  filePickerOf(box).files = transfer.files;
  box.dataset.fileName = file?.name ?? "";
  box.dataset.lostFile = "";
  box.currentFile = file; // The picker forgets this file as soon as another is chosen.
}

/** Return the text, files, options and edit history that are needed to restore a table box later. */
function takeSnapshot(box) {
  const boxes = boxesReplacedTogether(box);
  const textFields = boxes.flatMap((each) => [textAreaOf(each), ...optionFieldsOf(each)]);
  return {
    values: textFields.map((field) => [field, field.value]),
    files: boxes.map((each) => [each, each.currentFile]),
    editHistory: isTrainingBox(box) ? structuredClone(editHistory) : undefined,
  };
}

/** Clear the file, options and validation table that belong to a box's table, but keep its text. */
function clearTableSettings(box) {
  for (const each of boxesReplacedTogether(box)) {
    if (each !== box) textAreaOf(each).value = "";
    for (const field of optionFieldsOf(each)) field.value = "";
    setBoxFile(each, undefined);
  }
  if (isTrainingBox(box)) document.dispatchEvent(new Event("tablereplaced"));
}

/** Return whether a table box has a table or options that the user would not want to lose. */
function hasWorkToKeep(box) {
  const hasOptions = optionFieldsOf(box).some((field) => field.value);
  return hasOptions || boxesReplacedTogether(box).some(holdsUserTable);
}

/** Show the button that brings back a box's previous table, but only if there is such a table. */
function updateBringBackButton(box) {
  box.querySelector("[data-bring-back]").hidden = !earlierTables.get(box).length;
}

/** Save a box's table and options so that they can be brought back, and then clear the options. */
function prepareForNewTable(box) {
  if (hasWorkToKeep(box)) earlierTables.get(box).push(takeSnapshot(box));
  clearTableSettings(box);
  updateBringBackButton(box);
}

/** Replace the table in a box with new text, and refresh the results. The old table is saved. */
function replaceTableText(box, text) {
  prepareForNewTable(box);
  textAreaOf(box).value = text;
  box.wasJustReplaced = true;
  handleFieldEdit(textAreaOf(box));
}

/** Restore a box's previous table. The current one becomes the oldest saved table, so none is lost. */
function bringBackPreviousTable(box) {
  const snapshots = earlierTables.get(box);
  const previous = snapshots.pop();
  if (hasWorkToKeep(box)) snapshots.unshift(takeSnapshot(box));
  clearTableSettings(box);
  for (const [field, value] of previous.values) setFieldValue(field, value);
  for (const [each, file] of previous.files) setBoxFile(each, file);
  if (previous.editHistory) editHistory = previous.editHistory;
  box.wasJustReplaced = false;
  updateBringBackButton(box);
  textAreaOf(box).focus();
  handleFieldEdit(textAreaOf(box));
}

/**
 * Make a chosen file the table of a box, and refresh the results. The page keeps a copy, so that
 * the results and downloads agree even if the file is edited, and it can be chosen again.
 */
async function useChosenFile(box, file) {
  const textArea = textAreaOf(box);
  const previousName = box.dataset.fileName;
  const isAnotherTable = textArea.value || (previousName && previousName !== file.name);
  if (isAnotherTable) prepareForNewTable(box);
  textArea.value = "";
  setBoxFile(box, file);
  box.wasJustReplaced = false;
  handleFieldEdit(textArea, TYPING_DELAY_MS); // This dims the old results while the file is copied.
  if (file.size > form.dataset.maxBytes) return;
  const copy = new File([await file.arrayBuffer()], file.name);
  if (box.currentFile === file) setBoxFile(box, copy);
  handleFieldEdit(textArea);
}

/** Return whether a text area has text and all of it is selected, apart from space at its ends. */
function isAllTextSelected(textArea) {
  const textLength = textArea.value.trim().length;
  return textLength > 0 && textArea.selectionEnd - textArea.selectionStart >= textLength;
}

/** Attach the event handlers for a table box's text area, file picker and buttons. */
function connectTableBox(box) {
  const textArea = textAreaOf(box);
  textArea.onbeforeinput = () => {
    box.wasJustReplaced = false;
    if (isAllTextSelected(textArea) || box.dataset.fileName) prepareForNewTable(box);
  };
  // The browser's own undo does not know about text that a script has put in.
  textArea.onkeydown = (event) => {
    const isUndo = (event.ctrlKey || event.metaKey) && event.key === "z";
    if (!isUndo || !box.wasJustReplaced || !earlierTables.get(box).length) return;
    event.preventDefault();
    bringBackPreviousTable(box);
  };
  filePickerOf(box).onchange = ({ target }) => {
    const [file] = target.files;
    if (file) useChosenFile(box, file);
    else if (box.currentFile) setBoxFile(box, box.currentFile); // The user cancelled the choice.
  };
  for (const button of findAll("[data-replace-with]", box)) {
    button.onclick = () => {
      replaceTableText(box, button.dataset.replaceWith);
      textArea.focus();
    };
  }
  box.querySelector("[data-bring-back]").onclick = () => bringBackPreviousTable(box);
}

tableBoxes.forEach(connectTableBox);
