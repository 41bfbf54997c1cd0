// Copies the step-by-step calculation as plain text. The browser's own copy would put each number
// of a formula on a separate line. Each block has a data-text attribute, as `id3 steps` prints it.
"use strict";

/** Return blocks of the calculation as plain text, with at most one empty line between them. */
function blocksAsText(blocks) {
  const text = blocks.map((block) => block.dataset.text).join("\n");
  const tidied = text.replace(/\n{3,}/g, "\n\n").replace(/^\n+|\n+$/g, "");
  return `${tidied}\n`;
}

/** Return whether a selected range includes any of the text of an element. */
function rangeIncludesTextOf(range, element) {
  if (!range.intersectsNode(element)) return false;
  const overlap = range.cloneRange();
  if (!element.contains(range.startContainer)) overlap.setStart(element, 0);
  if (!element.contains(range.endContainer)) overlap.setEnd(element, element.childNodes.length);
  return overlap.toString() !== "";
}

/** Select from one [node, offset] point to another, and return the text that the browser would copy. */
function selectTextBetween(start, end) {
  getSelection().setBaseAndExtent(...start, ...end);
  return getSelection().toString();
}

/** Return the blocks to copy for a selected block. The title of a collapsed node brings all its blocks. */
function withCollapsedBlocks(block) {
  const collapsed = block.closest("details:not([open])");
  return collapsed ? findAll("[data-text]", collapsed) : [block];
}

/** Return one range that spans a selection. Firefox splits a selection that passes over a button. */
function rangeOfSelection(selection) {
  const range = selection.getRangeAt(0).cloneRange();
  const last = selection.getRangeAt(selection.rangeCount - 1);
  range.setEnd(last.endContainer, last.endOffset);
  return range;
}

/** Handle a copy event by copying plain text, if the selection has a formula or several blocks. */
function copySelectedCalculation(event) {
  const selection = getSelection();
  const calculation = document.querySelector("dialog[open]") ?? byId("calculation");
  if (!calculation || selection.isCollapsed || event.target.matches?.("input, textarea")) return;
  const range = rangeOfSelection(selection);
  const blocks = findAll("[data-text]", calculation)
    .filter((block) => rangeIncludesTextOf(range, block) && block.checkVisibility());
  const formulas = blocks.flatMap((block) => findAll("math", block));
  if (blocks.length < 2 && !formulas.some((formula) => rangeIncludesTextOf(range, formula))) return;

  // The selection may also cover other sections, whose text is copied in the ordinary way.
  const start = [range.startContainer, range.startOffset];
  const end = [range.endContainer, range.endOffset];
  const calculationEnd = [calculation, calculation.childNodes.length];
  const before = calculation.contains(range.startContainer) ? "" : selectTextBetween(start, [calculation, 0]);
  const after = calculation.contains(range.endContainer) ? "" : selectTextBetween(calculationEnd, end);
  selection.setBaseAndExtent(...start, ...end);
  const text = blocksAsText(blocks.flatMap(withCollapsedBlocks));
  event.clipboardData.setData("text/plain", [before.trim(), text, after.trim()].filter(Boolean).join("\n"));
  event.preventDefault();
}

/** Copy the whole calculation to the clipboard, and tell the user whether that worked. */
async function copyWholeCalculation() {
  const status = byId("copied");
  try {
    await navigator.clipboard.writeText(blocksAsText(findAll("#calculation [data-text]")));
    status.textContent = "Copied.";
  } catch {
    status.textContent = "The browser did not allow copying. Select the text and copy it by hand.";
  }
}

/** Download a file that is embedded in the report, which has no server to create it. */
function saveEmbeddedFile(name) {
  const files = JSON.parse(byId("embedded").textContent);
  saveFile(new Blob([files[name]]), name);
}

document.addEventListener("copy", copySelectedCalculation);
document.addEventListener("click", ({ target }) => {
  if (target.id === "copy-calculation") copyWholeCalculation();
  if (target.dataset.embedded) saveEmbeddedFile(target.dataset.embedded);
});
