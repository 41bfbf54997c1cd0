// Copies the step-by-step calculation as plain text. The browser's own copy would put each number
// of a formula on a separate line.
"use strict";

// Each block of the calculation carries its lines as `id3 steps` prints them.
function asText(blocks) {
  const lines = blocks.map((block) => block.dataset.text);
  return `${lines.join("\n").replace(/\n{3,}/g, "\n\n").replace(/^\n+|\n+$/g, "")}\n`;
}

function holdsTextOf(range, block) {
  if (!range.intersectsNode(block)) return false;
  const part = range.cloneRange();
  if (!block.contains(range.startContainer)) part.setStart(block, 0);
  if (!block.contains(range.endContainer)) part.setEnd(block, block.childNodes.length);
  return part.toString() !== "";
}

// What the browser itself would copy between two points.
function textBetween(...ends) {
  getSelection().setBaseAndExtent(...ends);
  return getSelection().toString();
}

// A collapsed node is copied whole when its title is selected.
function withCollapsedParts(block) {
  const collapsed = block.closest("details:not([open])");
  return collapsed ? all("[data-text]", collapsed) : [block];
}

document.addEventListener("copy", (event) => {
  const selection = getSelection();
  const working = document.querySelector("dialog[open]") ?? byId("working");
  if (!working || selection.isCollapsed || event.target.matches?.("input, textarea")) return;
  // Firefox makes several ranges of a selection that passes over a button.
  const range = selection.getRangeAt(0).cloneRange();
  const last = selection.getRangeAt(selection.rangeCount - 1);
  range.setEnd(last.endContainer, last.endOffset);

  const blocks = all("[data-text]", working)
    .filter((block) => holdsTextOf(range, block) && block.checkVisibility());
  const holdsFormula = (block) => all("math", block).some((formula) => holdsTextOf(range, formula));
  if (blocks.length < 2 && !blocks.some(holdsFormula)) return;

  const start = [range.startContainer, range.startOffset];
  const end = [range.endContainer, range.endOffset];
  const before = working.contains(range.startContainer) ? "" : textBetween(...start, working, 0);
  const after = working.contains(range.endContainer) ? "" : textBetween(working, working.childNodes.length, ...end);
  selection.setBaseAndExtent(...start, ...end);
  const text = asText(blocks.flatMap(withCollapsedParts));
  event.clipboardData.setData("text/plain", [before.trim(), text, after.trim()].filter(Boolean).join("\n"));
  event.preventDefault();
});

document.addEventListener("click", async ({ target }) => {
  if (target.id !== "copy-working") return;
  const status = byId("copied");
  try {
    await navigator.clipboard.writeText(asText(all("#working [data-text]")));
    status.textContent = "Copied.";
  } catch {
    status.textContent = "The browser did not allow copying. Select the text and copy it by hand.";
  }
});

// A report has no server, so it holds the files that it offers.
document.addEventListener("click", ({ target }) => {
  const name = target.dataset.held;
  if (name) save(new Blob([JSON.parse(byId("held").textContent)[name]]), name);
});
