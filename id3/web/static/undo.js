// The history of the changes made to the tree by hand, and the Undo button. One version of the tree
// is described by two fields of the form: its outline, and the column that it must test first.
"use strict";

let editHistory = emptyEditHistory();
let lastEditedPath; // The conditions that lead to the node that was changed last.

/** Return the outline and the root column that the form holds now. */
function currentTreeVersion() {
  return { outline: fields.outline.value, root: fields.root.value };
}

/** Return a history of changes that has nothing to undo. */
function emptyEditHistory() {
  return {
    earlier: [], // The versions that Undo goes back to, with the most recent last.
    shown: currentTreeVersion(),
    columns: null, // The column names, as JSON, of the table that these versions belong to.
  };
}

/** Show the tree that an outline describes, and remember the current tree for Undo. */
function applyOutline(outline, editedPath) {
  editHistory.earlier.push(currentTreeVersion());
  showTreeVersion({ outline, root: "" }, editedPath); // The outline includes the first test.
}

/** Put an outline and a root column into the form, and refresh the results. */
function showTreeVersion({ outline, root }, editedPath) {
  fields.outline.value = outline;
  setFieldValue(fields.root, root);
  editHistory.shown = currentTreeVersion();
  lastEditedPath = editedPath;
  resultsPanel.afterNextResponse = () => {
    byId("last-step")?.focus({ preventScroll: true });
    byId("last-step")?.scrollIntoView({ block: "nearest" });
  };
  scheduleRefresh();
}

/** Add a typed, pasted or removed outline to the history, and start again if the table is new. */
function recordShownTree() {
  const columns = JSON.stringify(resultsPanel.columnNames);
  const isAnotherTable = editHistory.columns !== null && editHistory.columns !== columns;
  if (isAnotherTable) editHistory = emptyEditHistory();
  if (fields.outline.value !== editHistory.shown.outline) {
    editHistory.earlier.push(editHistory.shown);
    lastEditedPath = undefined;
  }
  editHistory.shown = currentTreeVersion();
  editHistory.columns = columns;
}

/** Make the Undo button and the buttons that replace the whole outline work. */
function connectEditingButtons() {
  byId("undo").disabled = !editHistory.earlier.length;
  byId("undo").onclick = () => {
    if (isUpToDate(resultsPanel)) showTreeVersion(editHistory.earlier.pop());
  };
  for (const button of findAll("[data-outline]")) {
    button.onclick = () => applyOutline(button.dataset.outline);
  }
}

/** Say above the picture whether the learner agrees with the user's latest change. */
function showVerdictOnLastEdit(nodes) {
  const node = lastEditedPath && nodes.find((each) => each.verdict && describePath(each) === lastEditedPath);
  if (!node) return;
  byId("last-step").className = agreementStyle(node);
  setContents(byId("last-step"), makeElement("b", {}, `${lastEditedPath}: `), node.verdict);
}

document.addEventListener("treeshown", ({ detail: tree }) => {
  recordShownTree();
  connectEditingButtons();
  showVerdictOnLastEdit(tree.nodes);
});

document.addEventListener("tablereplaced", () => {
  editHistory = emptyEditHistory();
  lastEditedPath = undefined;
});
