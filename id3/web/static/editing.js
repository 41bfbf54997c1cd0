// The controls for changing one node by hand, which the calculator adds to the node's dialog.
// Python turns each change into a new outline.
"use strict";

/** Send a change of one node to Python, and show the new tree, or the error in the node's section. */
async function submitNodeChange(node, changeFields, section) {
  const fieldset = section.querySelector("fieldset");
  const formVersion = resultsPanel.formVersion;
  const growth = section.querySelector("[data-by-hand]").checked ? "by hand" : "";
  fieldset.disabled = true;
  const { outline, error } = await submitForm("change", resultsPanel, { node: node.id, growth, ...changeFields });
  fieldset.disabled = false;
  if (formVersion !== resultsPanel.formVersion) return; // The node belonged to an older tree.
  if (error) {
    const message = section.querySelector("[role=status]");
    setHtml(message, error);
    message.focus();
  } else {
    byId("node").close();
    applyOutline(outline, describePath(node));
  }
}

/** Return a button with a caption and a click handler. */
function makeButton(caption, onclick) {
  return makeElement("button", { type: "button", onclick }, caption);
}

/** Return the codes of a column's values that can still reach a node, given the tests above it. */
function codesReachingNode(node, column) {
  const branchesOnColumn = pathTo(node).filter((each) => each.parent?.columnIndex === column.index);
  const allCodes = [...column.values.keys()];
  return allCodes.filter((code) => branchesOnColumn.every((branch) => branch.codes.includes(code)));
}

/** Return a form that gives each value of a column a branch number, and submits those groups. */
function makeGroupsEditor(node, column, submitSplit) {
  const currentBranches = node.columnIndex === column.index ? node.children : [];
  const entries = codesReachingNode(node, column).map((code, position) => {
    const branch = currentBranches.length ? currentBranches.findIndex((each) => each.codes.includes(code)) : position;
    const input = makeElement("input", { type: "number", min: 1, value: branch < 0 ? "" : branch + 1 });
    return { code, input };
  });

  /** Submit a split in which the values that have the same branch number share a branch. */
  function submitGroups() {
    const numbered = entries.filter(({ input }) => input.value);
    const groups = Map.groupBy(numbered, ({ input }) => input.valueAsNumber);
    const codeGroups = [...groups.values()].map((group) => group.map(({ code }) => code));
    submitSplit({ groups: JSON.stringify(codeGroups) });
  }

  return makeElement(
    "div",
    { className: "groups" },
    makeElement("p", { className: "quiet" }, "Values with the same number share a branch."),
    ...entries.map(({ code, input }) => makeElement("label", {}, input, column.values[code])),
    makeButton("Test these groups", submitGroups),
  );
}

/** Return a menu for where missing values go at a node's threshold, or undefined if there are none. */
function makeMissingValuesMenu(node) {
  const { atMost, above, missing } = resultsPanel.tree.numericCodes;
  const branch = node.children.find((child) => child.codes.includes(missing));
  if (!branch) return undefined;
  return makeElement(
    "select",
    {},
    new Option("go with ≤", "lower", false, branch.codes.includes(atMost)),
    new Option("go with >", "upper", false, branch.codes.includes(above)),
    new Option("have their own branch", "apart", false, branch.codes.length === 1),
  );
}

/** Return the fields for splitting a node on a numeric column, and make the Test button submit them. */
function makeThresholdFields(node, column, threshold, testButton, submitSplit) {
  const isCurrentTest = node.columnIndex === column.index;
  const input = makeElement("input", { value: threshold, placeholder: "the best", ariaLabel: `Threshold for ${column.name}` });
  const missingMenu = isCurrentTest ? makeMissingValuesMenu(node) : undefined;
  testButton.onclick = () => {
    const keepsBestThreshold = input.value === threshold && !isCurrentTest;
    if (keepsBestThreshold) submitSplit({});
    else submitSplit({ threshold: input.value, missing_side: missingMenu?.value ?? "" });
  };
  input.onkeydown = (event) => {
    if (event.key !== "Enter") return;
    event.preventDefault();
    testButton.click();
  };
  const labels = [makeElement("label", {}, "≤ ", input)];
  if (missingMenu) labels.push(makeElement("label", {}, "Missing values ", missingMenu));
  return labels;
}

/** Return the list item that shows a column's gain at a node, with controls to split on it there. */
function makeSplitChoice(node, column, gain, threshold, section) {
  /** Submit a split of the node on the column, with any further fields that describe the split. */
  function submitSplit(splitFields) {
    submitNodeChange(node, { column: column.index, ...splitFields }, section);
  }

  const className = node.columnIndex === column.index ? "tested" : "";
  const item = makeElement("li", { className }, makeElement("b", {}, column.name), makeElement("span", {}, gain));
  const testButton = makeButton("Test", () => submitSplit({}));
  testButton.ariaLabel = `Test ${column.name}`;
  if (column.isNumeric) {
    item.append(...makeThresholdFields(node, column, threshold, testButton, submitSplit));
  } else if (codesReachingNode(node, column).length > 2) {
    const regroupButton = makeButton("Regroup…", () => {
      item.append(makeGroupsEditor(node, column, submitSplit));
      isolateRightToLeftNames(item);
      item.querySelector(".groups input").focus();
      regroupButton.disabled = true;
    });
    item.append(regroupButton);
  }
  item.append(testButton);
  return item;
}

/** Return whether every leaf at or below a node was made a leaf by the user. */
function isGrownByHand(node) {
  if (node.children.length) return node.children.every(isGrownByHand);
  return !node.column && Boolean(node.verdict);
}

/** Return [column index, gain, threshold] for each possible split of a node, without the figures. */
function choicesWithoutGains(node, columns) {
  const choices = [];
  for (const index of Object.keys(columns).map(Number)) {
    const column = { index, ...columns[index] };
    const canSplit = !column.values.length || codesReachingNode(node, column).length > 1;
    if (canSplit) choices.push([index, "", ""]);
  }
  return choices;
}

/** Add the controls for changing a node to its section of the dialog, open or collapsed. */
function addEditingControls(section, node, { columns, choicesByNode }, isOpen) {
  const controls = byId("choices-template").content.firstElementChild.cloneNode(true);
  controls.open = isOpen;
  const unsplitLeaf = resultsPanel.unsplitLeaves[node.id];
  const lacksGains = unsplitLeaf ? unsplitLeaf.canBeSplit : !choicesByNode[node.id];
  const choices = lacksGains ? choicesWithoutGains(node, columns) : choicesByNode[node.id];

  const explanation = controls.querySelector(".quiet");
  if (unsplitLeaf) setContents(explanation, unsplitLeaf.explanation);
  else if (!choices.length) setContents(explanation, "No attribute can split these rows, because they all have the same values.");

  const items = choices.map(([index, gain, threshold]) =>
    makeSplitChoice(node, { index, ...columns[index] }, gain, threshold, section),
  );
  setContents(controls.querySelector("ul"), ...items);
  controls.querySelector("[data-by-hand]").checked = isGrownByHand(node);
  for (const button of findAll("[data-becomes]", controls)) {
    button.onclick = () => submitNodeChange(node, { becomes: button.dataset.becomes }, section);
  }
  section.lastElementChild.before(controls);
}

document.addEventListener("nodeschosen", ({ detail: nodes }) => {
  if (!isUpToDate(resultsPanel)) return;
  const splitChoices = JSON.parse(byId("split-choices").textContent);
  for (const [index, section] of findAll("section", byId("node")).entries()) {
    addEditingControls(section, nodes[index], splitChoices, nodes.length === 1);
  }
});
