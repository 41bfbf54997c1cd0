// The changes made to the tree by hand, and undoing them. A tree is described by two fields of
// the form: its outline, and the column that it must test first.
"use strict";

const describedTree = () => ({ outline: fields.outline.value, root: fields.root.value });

// `columns` names the columns of the table that these trees belong to.
const noChanges = () => ({ earlier: [], shown: describedTree(), columns: null });

let treeChanges = noChanges();
let lastPlace; // of the node that was changed last

function setOutline(outline, place) {
  treeChanges.earlier.push(describedTree());
  showTree({ outline, root: "" }, place); // the outline includes the first test
}

function showTree({ outline, root }, place) {
  fields.outline.value = outline;
  set(fields.root, root);
  treeChanges.shown = describedTree();
  lastPlace = place;
  results.onshown = () => {
    byId("last-step")?.focus({ preventScroll: true });
    byId("last-step")?.scrollIntoView({ block: "nearest" });
  };
  changed();
}

// Records an outline that was typed, pasted or removed, rather than made by a change at a node.
function recordShownTree() {
  const columns = JSON.stringify(results.columns);
  const isAnotherTable = treeChanges.columns !== null && treeChanges.columns !== columns;
  if (isAnotherTable) treeChanges = noChanges();
  if (fields.outline.value !== treeChanges.shown.outline) {
    treeChanges.earlier.push(treeChanges.shown);
    lastPlace = undefined;
  }
  treeChanges.shown = describedTree();
  treeChanges.columns = columns;
}

document.addEventListener("treeshown", ({ detail: { nodes } }) => {
  recordShownTree();
  byId("undo").disabled = !treeChanges.earlier.length;
  byId("undo").onclick = () => {
    if (isCurrent(results)) showTree(treeChanges.earlier.pop());
  };
  for (const each of all("[data-outline]")) each.onclick = () => setOutline(each.dataset.outline);
  const last = lastPlace && nodes.find((node) => node.verdict && placeOf(node) === lastPlace);
  if (!last) return;
  byId("last-step").className = markOf(last);
  show(byId("last-step"), make("b", {}, `${lastPlace}: `), last.verdict);
});

document.addEventListener("tableforgotten", () => {
  treeChanges = noChanges();
  lastPlace = undefined;
});
