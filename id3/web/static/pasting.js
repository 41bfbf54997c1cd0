// Pasting several lines into a box that already holds a table. Two tables are never joined
// unless the user says so, because the result would be plausible but wrong.
"use strict";

const cellsOf = (line) => line.split(/[,;\t]/).map((cell) => cell.trim());
const rowsOf = (text) => text.trim().split("\n");

// Whether the first pasted line has a value that the example has in the same column.
function resemblesExample(pasted, example) {
  const first = cellsOf(rowsOf(pasted)[0]);
  const rows = rowsOf(example).slice(1).map(cellsOf);
  return rows.some((row) => row.some((cell, column) => cell === first[column]));
}

// Adds the pasted lines at the end, without their header if it repeats the table's.
function addRows(box, pasted) {
  const text = textOf(box);
  const headerOf = (table) => cellsOf(rowsOf(table)[0]).join().toLowerCase();
  const rows = headerOf(pasted) === headerOf(text.value) ? pasted.trimStart().replace(/.*\n/, "") : pasted;
  text.value = text.value.replace(/\n*$/, "\n") + rows;
  box.isJustReplaced = false;
  edited(text);
}

function askHowToPaste(box, pasted) {
  const dialog = byId("paste-question");
  const actions = { replace: replaceText, add: addRows };
  for (const button of all("button", dialog)) {
    button.onclick = () => {
      dialog.close();
      actions[button.value]?.(box, pasted);
    };
  }
  dialog.showModal();
}

for (const box of boxes) {
  const text = textOf(box);
  text.onpaste = (event) => {
    const pasted = event.clipboardData.getData("text").replace(/\r\n?/g, "\n");
    if (rowsOf(pasted).length < 2 || !text.value.trim()) return;
    event.preventDefault();
    const replacesExample = holdsExample(box) && !resemblesExample(pasted, text.value);
    if (isAllSelected(text) || replacesExample) replaceText(box, pasted);
    else askHowToPaste(box, pasted);
  };
}
