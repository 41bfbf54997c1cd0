// Reads the tree from the page, makes its picture clickable, and shows the details of a node.
// Every figure and every condition was prepared in Python, by id3/web/tree_data.py.
"use strict";

/** Return the tree in the page's JSON data, with each node linked to its parent and children. */
function readTree() {
  const data = JSON.parse(byId("tree-data").textContent);
  const nodes = [];
  for (const [parentId, condition, codes, classIndex, probability, counts, columnIndex, threshold] of data.nodes) {
    const id = nodes.length;
    const node = {
      id,
      parent: nodes[parentId],
      children: [],
      condition, // The text of the branch that leads to the node.
      codes, // The codes of the values that take that branch.
      predictedClass: data.classes[classIndex],
      probability,
      counts,
      columnIndex, // The column that the node tests. A leaf has none.
      column: data.columns[columnIndex],
      threshold,
      ...data.manualDecisions[id], // A node that was set by hand has `agrees` and `verdict`.
    };
    node.parent?.children.push(node);
    nodes.push(node);
  }
  return { nodes, numericCodes: data.numericCodes, risk: data.risk };
}

/** Return the nodes from the root down to this node, including both. */
function pathTo(node) {
  const path = [node];
  while (path[0].parent) path.unshift(path[0].parent);
  return path;
}

/** Return the conditions that lead to a node, such as "Outlook = Rain › Wind = Weak". */
function describePath(node) {
  const steps = node.parent ? pathTo(node).slice(1) : [node];
  return steps.map((each) => each.condition).join(" › ");
}

/** Return the ids of the tree nodes that a box of the picture or a link stands for. */
function nodeIdsOf(element) {
  return element.dataset.nodes.split(" ").map(Number);
}

/** Return the CSS class that shows whether the learner agrees with a node that was set by hand. */
function agreementStyle(node) {
  return node.agrees ? "agrees" : "differs";
}

/** Return an element that shows the class that a node predicts, with a dot in the class's colour. */
function makeClassLabel(node) {
  const { name, colour } = node.predictedClass;
  return makeElement("b", { className: "class", style: `--colour: ${colour}` }, name);
}

/** Return a section that describes a node in plain words, followed by its arithmetic. */
function makeNodeDetails(node) {
  const outcome = node.column ? [`It tests ${node.column.name}.`] : ["It is a leaf: ", makeClassLabel(node)];
  const facts = makeElement("p", {}, `Training rows here: ${node.counts}. `, ...outcome);
  const verdict = node.verdict ? [makeElement("p", { className: agreementStyle(node) }, node.verdict)] : [];
  const section = makeElement("section", {});
  setContents(section, makeElement("h3", {}, describePath(node)), facts, ...verdict);

  const arithmetic = byId(`calculation-${node.id}`)?.querySelector(".parts");
  if (arithmetic) {
    const summary = makeElement("summary", {}, "The arithmetic");
    const open = "exercise" in byId("node").dataset;
    section.append(makeElement("details", { className: "calculation", open }, summary, arithmetic.cloneNode(true)));
  } else {
    const reason = "The tree is too large for the page to hold the arithmetic of this node.";
    section.append(makeElement("p", { className: "quiet" }, reason));
  }
  return section;
}

/** Open a dialog with the details of some nodes. The event lets the calculator add its controls. */
function openNodeDialog(nodes) {
  const dialog = byId("node");
  dialog.lastElementChild.replaceChildren(...nodes.map(makeNodeDetails));
  dialog.dispatchEvent(new CustomEvent("nodeschosen", { bubbles: true, detail: nodes }));
  dialog.showModal();
  dialog.scrollTop = 0;
}

/** Scroll the picture sideways until one of its boxes is in the middle of the window. */
function scrollBoxToCentre(box) {
  const { left, right } = box.getBoundingClientRect();
  byId("picture").scrollLeft += (left + right - document.documentElement.clientWidth) / 2;
}

/** Make the picture, the list of branches and the classify form interactive, and return the tree. */
function startView() {
  const tree = readTree();

  /** Show the nodes behind the box or link that was clicked, or close the dialog on its backdrop. */
  function showClickedNodes({ target }) {
    if (target === byId("node")) target.close();
    const element = target.closest("[data-nodes]");
    if (!element) return;
    const nodes = nodeIdsOf(element).map((id) => tree.nodes[id]).filter(Boolean);
    if (!nodes.length) return;
    if ("collapsed" in element.dataset) revealInBranchList(nodes);
    else openNodeDialog(nodes);
  }

  document.querySelector("main").onclick = showClickedNodes;
  const picture = byId("picture");
  picture.onkeydown = (event) => {
    if (!isActivationKey(event)) return;
    event.preventDefault();
    showClickedNodes(event);
  };
  picture.addEventListener("focusin", ({ target }) => {
    if (target.matches(":focus-visible")) scrollBoxToCentre(target);
  });

  startBranchList(tree.nodes);
  startClassifyForm(tree);
  scrollBoxToCentre(picture.querySelector("[data-nodes]"));
  return tree;
}

// A report holds its tree from the start. The calculator calls startView when its results arrive.
if (byId("tree-data")) {
  loadRightToLeftNames();
  isolateRightToLeftNames(document.body);
  startView();
}
