// Pasting several lines into a box that already holds a table. Two tables are never joined unless
// the user says so, because the result would be plausible but wrong.
"use strict";

/** Return a table's text as rows of cells, split roughly at commas, semicolons and tabs. */
function splitIntoCells(text) {
  const lines = text.trim().split("\n");
  return lines.map((line) => line.split(/[,;\t]/).map((cell) => cell.trim()));
}

/** Return whether the first pasted line has a value that the example has in the same column. */
function resemblesExampleRows(pasted, example) {
  const [firstPastedRow] = splitIntoCells(pasted);
  const exampleRows = splitIntoCells(example).slice(1);
  return exampleRows.some((row) => row.some((cell, column) => cell === firstPastedRow[column]));
}

/** Return the first line of a table in lower case, with commas between its cells. */
function normalisedHeader(text) {
  return splitIntoCells(text)[0].join().toLowerCase();
}

/** Add pasted lines to the end of a box's table, without their header if it repeats the table's. */
function appendPastedRows(box, pasted) {
  const textArea = textAreaOf(box);
  const repeatsHeader = normalisedHeader(pasted) === normalisedHeader(textArea.value);
  const newRows = repeatsHeader ? pasted.trimStart().replace(/.*\n/, "") : pasted;
  textArea.value = textArea.value.replace(/\n*$/, "\n") + newRows;
  box.wasJustReplaced = false;
  handleFieldEdit(textArea);
}

/** Open a dialog that asks whether pasted lines should replace a box's table or be added to it. */
function askHowToPaste(box, pasted) {
  const dialog = byId("paste-question");
  for (const button of findAll("button", dialog)) {
    button.onclick = () => {
      dialog.close();
      if (button.value === "replace") replaceTableText(box, pasted);
      if (button.value === "add") appendPastedRows(box, pasted);
    };
  }
  dialog.showModal();
}

/** Handle a paste of several lines over a table: replace the table if that is clear, or else ask. */
function handlePaste(box, event) {
  const textArea = textAreaOf(box);
  const pasted = event.clipboardData.getData("text").replace(/\r\n?/g, "\n");
  const isSeveralLines = pasted.trim().includes("\n");
  if (!isSeveralLines || !textArea.value.trim()) return;
  event.preventDefault();
  const replacesExample = holdsExample(box) && !resemblesExampleRows(pasted, textArea.value);
  if (isAllTextSelected(textArea) || replacesExample) replaceTableText(box, pasted);
  else askHowToPaste(box, pasted);
}

for (const box of tableBoxes) {
  textAreaOf(box).onpaste = (event) => handlePaste(box, event);
}
