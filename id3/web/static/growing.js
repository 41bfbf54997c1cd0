// Changing the tree by hand. Python makes a new outline of each change, and the outline is all
// that is kept: in the form, and the earlier ones for undoing.
"use strict";

const earlierOutlines = [];
let shownOutline = ""; // that of the tree on the page
let lastPlace; // of the node that was changed last

function setOutline(outline, place) {
  earlierOutlines.push(fields.outline.value);
  goTo(outline, place);
}

function goTo(outline, place) {
  fields.outline.value = outline;
  fields.root.value = ""; // the outline has taken it over
  shownOutline = outline;
  lastPlace = place;
  results.onshown = () => {
    byId("last-step")?.focus({ preventScroll: true });
    byId("last-step")?.scrollIntoView({ block: "nearest" });
  };
  changed();
}

async function change(node, what, section) {
  const fieldset = section.querySelector("fieldset");
  const edits = results.edits;
  const growth = section.querySelector("[data-by-hand]").checked ? "by hand" : "";
  fieldset.disabled = true;
  const { outline, error } = await ask("change", results, { node: node.id, growth, ...what });
  fieldset.disabled = false;
  if (edits !== results.edits) return; // the node's number was that of another tree
  if (error) {
    const message = section.querySelector("[role=status]");
    fill(message, error);
    message.focus();
  } else {
    byId("node").close();
    setOutline(outline, placeOf(node));
  }
}

// The choices at a node.

const button = (words, onclick) => make("button", { type: "button", onclick }, words);

// The codes of a column's values that the tests above a node let through.
function codesAt(node, column) {
  const narrowing = pathTo(node).filter((each) => each.parent?.columnIndex === column.index);
  return column.values.map((_, code) => code).filter((code) => narrowing.every((each) => each.codes.includes(code)));
}

function groupsEditor(node, column, choose) {
  const branches = node.columnIndex === column.index ? node.children : [];
  const inputs = codesAt(node, column).map((code, place) => {
    const branch = branches.length ? branches.findIndex((each) => each.codes.includes(code)) : place;
    const input = make("input", { type: "number", min: 1, value: branch < 0 ? "" : branch + 1 });
    return { code, input };
  });
  function regroup() {
    const groups = Map.groupBy(inputs.filter(({ input }) => input.value), ({ input }) => input.valueAsNumber);
    choose({ groups: JSON.stringify([...groups.values()].map((group) => group.map(({ code }) => code))) });
  }
  return make(
    "div",
    { className: "groups" },
    make("p", { className: "quiet" }, "Values with the same number share a branch."),
    ...inputs.map(({ code, input }) => make("label", {}, input, column.values[code])),
    button("Test these groups", regroup),
  );
}

function choiceOf(node, column, gain, threshold, section) {
  const choose = (how) => change(node, { column: column.index, ...how }, section);
  const isTested = node.columnIndex === column.index;
  const row = make("li", { className: isTested ? "tested" : "" }, make("b", {}, column.name), make("span", {}, gain));
  const test = button("Test", () => choose({}));
  test.ariaLabel = `Test ${column.name}`;
  if (column.isNumeric) {
    const input = make("input", { value: threshold, placeholder: "the best", ariaLabel: `Threshold for ${column.name}` });
    test.onclick = () => choose(input.value === threshold && !isTested ? {} : { threshold: input.value });
    input.onkeydown = (event) => {
      if (event.key !== "Enter") return;
      event.preventDefault();
      test.click();
    };
    row.append(make("label", {}, "≤ ", input));
  } else if (codesAt(node, column).length > 2) {
    const regroup = button("Regroup…", () => {
      row.append(groupsEditor(node, column, choose));
      isolateNames(row);
      row.querySelector(".groups input").focus();
      regroup.disabled = true;
    });
    row.append(regroup);
  }
  row.append(test);
  return row;
}

const isLeafByHand = (node) => !node.column && Boolean(node.verdict);
const growsByHand = (node) => (node.children.length ? node.children.every(growsByHand) : isLeafByHand(node));

function addChoices(section, node, { columns, gains }, isAlone) {
  const choices = byId("choices-template").content.firstElementChild.cloneNode(true);
  choices.open = isAlone;
  // Below the working's depth, the page holds no gains.
  const offered = gains[node.id] ?? Object.keys(columns).map((index) => [Number(index), "", ""]);
  const rows = offered.map(([index, gain, threshold]) => choiceOf(node, { index, ...columns[index] }, gain, threshold, section));
  show(choices.querySelector("ul"), ...rows);
  choices.querySelector("[data-by-hand]").checked = growsByHand(node);
  for (const each of all("[data-becomes]", choices)) {
    each.onclick = () => change(node, { becomes: each.dataset.becomes }, section);
  }
  section.lastElementChild.before(choices);
}

document.addEventListener("nodeschosen", ({ detail: chosen }) => {
  if (!isCurrent(results)) return;
  const offered = JSON.parse(byId("choices").textContent);
  all("section", byId("node")).forEach((section, place) => addChoices(section, chosen[place], offered, chosen.length === 1));
});

// The tools above the picture.

document.addEventListener("treeshown", ({ detail: { nodes } }) => {
  if (fields.outline.value !== shownOutline) {
    earlierOutlines.push(shownOutline); // it was typed, pasted or taken off
    shownOutline = fields.outline.value;
    lastPlace = undefined;
  }
  byId("undo").disabled = !earlierOutlines.length;
  byId("undo").onclick = () => goTo(earlierOutlines.pop());
  for (const each of all("[data-outline]")) each.onclick = () => setOutline(each.dataset.outline);
  const last = lastPlace && nodes.find((node) => node.verdict && placeOf(node) === lastPlace);
  if (!last) return;
  byId("last-step").className = markOf(last);
  show(byId("last-step"), make("b", {}, `${lastPlace}: `), last.verdict);
});

// An outline is of one table.
document.addEventListener("tableforgotten", () => {
  earlierOutlines.length = 0;
  shownOutline = "";
  lastPlace = undefined;
});
