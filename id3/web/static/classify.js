// The form for classifying one example. It asks for each column once, when the path first tests it.
// A question has an `element` to show, and `branchCode(node)`, which is undefined until answered.
"use strict";

/** Return a question that asks for the value of a categorical column with a menu. */
function makeCategoryQuestion(column) {
  const select = makeElement("select", {}, new Option("choose…", ""));
  for (const [code, caption] of column.answers) select.add(new Option(caption, code));
  return {
    element: makeElement("div", { className: "question" }, makeElement("label", {}, column.name, select)),
    /** Return the code of the chosen value, or undefined if none is chosen. */
    branchCode: () => (select.value ? Number(select.value) : undefined),
  };
}

/** Return a question that asks for a number, date or duration, with a box to tick if it is missing. */
function makeNumericQuestion(column, numericCodes) {
  const { properties, read } = NUMERIC_FIELDS[column.time];
  const input = makeElement("input", { ...properties, step: "any" });
  const missingBox = makeElement("input", { type: "checkbox" });
  missingBox.oninput = () => (input.disabled = missingBox.checked);
  const hint = makeElement("output", {});
  if (!column.time) {
    input.oninput = () => (hint.value = describeHowNumberWasRead(input.value.trim(), read(input, column)));
  }

  /** Return the code for the answer's side of a node's threshold, or undefined without an answer. */
  function branchCode(node) {
    if (missingBox.checked) return numericCodes.missing;
    const number = read(input, column);
    if (Number.isNaN(number)) return undefined;
    return number > (node.threshold ?? Infinity) ? numericCodes.above : numericCodes.atMost;
  }

  const caption = column.unit ? `${column.name} (${column.unit})` : column.name;
  const element = makeElement(
    "div",
    { className: "question" },
    makeElement("label", {}, caption, input),
    hint,
    makeElement("label", { className: "tick" }, missingBox, " missing"),
  );
  return { element, branchCode };
}

/**
 * Follow the user's answers down from the root, and return the node reached and the questions asked.
 * The path ends at a leaf, at an unanswered question, or at a test with no branch for the answer.
 */
function followAnswers(root, questionFor) {
  const questionElements = new Set();
  let node = root;
  while (node.children.length) {
    const question = questionFor(node.column);
    questionElements.add(question.element);
    const code = question.branchCode(node);
    if (code === undefined) break;
    const child = node.children.find((each) => each.codes.includes(code));
    if (!child) return { node, questionElements, hasUnseenValue: true };
    node = child;
  }
  return { node, questionElements, hasUnseenValue: false };
}

/** Show exactly these questions in order. Those already in place stay, so they keep the focus. */
function showQuestions(questionElements) {
  const list = byId("questions");
  for (const element of [...list.children]) {
    if (!questionElements.has(element)) element.remove();
  }
  for (const [index, element] of [...questionElements].entries()) {
    const current = list.children[index] ?? null;
    if (current !== element) list.insertBefore(element, current);
  }
}

/** Return the text and elements that give the predicted class, or say why there is none yet. */
function describePrediction({ node, hasUnseenValue }) {
  const facts = `Its probability is ${node.probability}. Training rows here: ${node.counts}.`;
  if (hasUnseenValue) {
    const reason = `No training row here had this value of ${node.column.name}, so the example gets the most common class at this node.`;
    return [makeClassLabel(node), `${reason} ${facts}`];
  }
  if (node.children.length) return ["Answer each question in turn."];
  if (node.column) return ["The page does not hold the tree below this node. To get the class, use id3 predict."];
  return [makeClassLabel(node), facts];
}

/** Return the text and elements that give the example's chance of a rare class, if it has one. */
function describeRisk({ node, hasUnseenValue }, risk) {
  const isClassified = !node.column || hasUnseenValue;
  if (!risk || !isClassified) return [];
  const rate = makeElement("b", {}, `${risk.nodeRates[node.id]} chance of “${risk.className}”`);
  return [rate, `This is an estimate. Over all rows, the rate is ${risk.overallRate}. The predicted class is:`];
}

/** Highlight the boxes and edges of the picture that show the given nodes, and no others. */
function highlightPath(path) {
  const idsOnPath = new Set(path.map((node) => node.id));
  for (const box of findAll("#picture [data-nodes]")) {
    const ids = nodeIdsOf(box);
    const isOnPath = ids.some((id) => idsOnPath.has(id));
    const edge = document.querySelector(`#picture [data-edge="${ids[0]}"]`);
    box.classList.toggle("on-path", isOnPath);
    edge?.classList.toggle("on-path", isOnPath);
  }
}

/** Show the first question of the classify form, and update the form after every answer. */
function startClassifyForm({ nodes, numericCodes, risk }) {
  const questionsByColumn = new Map();

  /** Return the question about a column, creating it the first time that it is needed. */
  function questionFor(column) {
    if (!questionsByColumn.has(column)) {
      const question = column.answers ? makeCategoryQuestion(column) : makeNumericQuestion(column, numericCodes);
      questionsByColumn.set(column, question);
    }
    return questionsByColumn.get(column);
  }

  /** Show the questions, the prediction and the path that follow from the current answers. */
  function updateForm() {
    const outcome = followAnswers(nodes[0], questionFor);
    showQuestions(outcome.questionElements);
    setContents(byId("risk"), ...describeRisk(outcome, risk));
    setContents(byId("answer"), ...describePrediction(outcome));
    highlightPath(outcome.node.parent ? pathTo(outcome.node) : []);
  }

  byId("questions").oninput = updateForm;
  byId("questions").onchange = updateForm;
  updateForm();
}
