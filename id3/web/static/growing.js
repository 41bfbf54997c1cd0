// Changing the tree by hand at one node. Python turns each change into a new outline.
"use strict";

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

// Returns a control for the branch that rows with a missing value take at a node's own threshold,
// or nothing if no branch there takes such rows.
function missingRowsControl(node) {
  const { atMost, above, missing } = results.tree.sides;
  const branch = node.children.find((child) => child.codes.includes(missing));
  if (!branch) return undefined;
  const select = make(
    "select",
    {},
    new Option("go with ≤", "lower", false, branch.codes.includes(atMost)),
    new Option("go with >", "upper", false, branch.codes.includes(above)),
    new Option("have their own branch", "apart", false, branch.codes.length === 1),
  );
  return make("label", {}, "Missing values ", select);
}

function choiceOf(node, column, gain, threshold, section) {
  const choose = (how) => change(node, { column: column.index, ...how }, section);
  const isTested = node.columnIndex === column.index;
  const row = make("li", { className: isTested ? "tested" : "" }, make("b", {}, column.name), make("span", {}, gain));
  const test = button("Test", () => choose({}));
  test.ariaLabel = `Test ${column.name}`;
  if (column.isNumeric) {
    const input = make("input", { value: threshold, placeholder: "the best", ariaLabel: `Threshold for ${column.name}` });
    const missingRows = isTested ? missingRowsControl(node) : undefined;
    test.onclick = () => {
      if (input.value === threshold && !isTested) choose({});
      else choose({ threshold: input.value, missing_side: missingRows?.control.value ?? "" });
    };
    input.onkeydown = (event) => {
      if (event.key !== "Enter") return;
      event.preventDefault();
      test.click();
    };
    row.append(make("label", {}, "≤ ", input));
    if (missingRows) row.append(missingRows);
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

// Returns the columns that could split a node for which the page holds no gains.
function choicesWithoutGains(node, columns) {
  const canSplit = (column) => !column.values.length || codesAt(node, column).length > 1;
  const indices = Object.keys(columns).map(Number);
  return indices.filter((index) => canSplit({ index, ...columns[index] })).map((index) => [index, "", ""]);
}

function addChoices(section, node, { columns, gains }, isAlone) {
  const choices = byId("choices-template").content.firstElementChild.cloneNode(true);
  choices.open = isAlone;
  const stop = results.stops[node.id];
  const hasNoGains = stop ? stop.canBeSplit : !gains[node.id];
  const offered = hasNoGains ? choicesWithoutGains(node, columns) : gains[node.id];
  if (stop) show(choices.querySelector(".quiet"), stop.explanation);
  else if (!offered.length) show(choices.querySelector(".quiet"), "No attribute can split these rows, because they all have the same values.");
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
