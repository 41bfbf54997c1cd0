// Brings a view to life: the picture, the list of every branch, and a chosen node.
// Every figure and every branch was prepared by the Python package.
"use strict";

const OPEN_AT_FIRST = 60; // nodes

function readTree() {
  const { classes, columns, sides, byHand, risk, nodes: lists } = JSON.parse(byId("nodes").textContent);
  const nodes = [];
  for (const [parent, condition, codes, label, probability, counts, column, threshold] of lists) {
    const node = { id: nodes.length, condition, codes, probability, counts, threshold, children: [] };
    Object.assign(node, { parent: nodes[parent], label: classes[label], column: columns[column], columnIndex: column });
    [node.agrees, node.verdict] = byHand[node.id] ?? [];
    node.parent?.children.push(node);
    nodes.push(node);
  }
  return { nodes, sides, risk };
}

function pathTo(node) {
  const path = [node];
  while (path[0].parent) path.unshift(path[0].parent);
  return path;
}

function placeOf(node) {
  const steps = node.parent ? pathTo(node).slice(1) : [node];
  return steps.map((each) => each.condition).join(" › ");
}

const idsOf = (element) => element.dataset.nodes.split(" ").map(Number);

const markOf = (node) => (node.agrees ? "agrees" : "differs");

function classOf(node) {
  const [name, colour] = node.label;
  return make("b", { className: "class", style: `--colour: ${colour}` }, name);
}

// Every branch. A line is made when its parent first opens, so that a large tree costs nothing.

function lineFor(node) {
  let name;
  if (node.children.length) {
    const onclick = () => openBranch(node, !node.isOpen);
    name = make("button", { className: "branch", ariaExpanded: "false", onclick }, node.condition);
  } else {
    const end = node.column ? [" …"] : [" → ", classOf(node)];
    name = make("span", { className: "leaf" }, node.condition, ...end);
  }
  const more = make("button", { className: "link" }, byId("branches").dataset.link);
  more.dataset.nodes = node.id;
  node.line = make("div", { className: "line" });
  show(node.line, name, make("small", {}, node.counts), more);
  if (node.verdict) {
    const words = node.agrees ? "as the learner would" : "by hand";
    name.append(" ", make("span", { className: `mark ${markOf(node)}`, title: node.verdict }, words));
  }
  return make("li", {}, node.line);
}

function openBranch(node, isOpen = true) {
  if (!node.children.length) return;
  if (!node.list) {
    node.list = make("ul", {});
    for (const child of node.children) node.list.append(lineFor(child));
    node.line.after(node.list);
  }
  node.isOpen = isOpen;
  node.list.hidden = !isOpen;
  node.line.firstChild.ariaExpanded = isOpen;
}

// What a dashed box hides: one node's subtree, or several branches of one node.
function reveal(hidden) {
  const [first] = hidden;
  const top = hidden.length > 1 ? first.parent : first;
  for (const node of pathTo(top)) openBranch(node);
  for (const line of all(".line.marked")) line.classList.remove("marked");
  for (const node of hidden) node.line.classList.add("marked");
  const branches = hidden.length > 1 ? `${hidden.length} branches under ` : "";
  show(byId("place"), `Marked: ${branches}${placeOf(top)}`);
  first.line.querySelector("button").focus({ preventScroll: true });
  byId("every-branch").scrollIntoView();
  first.line.scrollIntoView({ block: "nearest" });
}

// A chosen node: what it holds in plain words, and then its arithmetic.

function describe(node) {
  const outcome = node.column ? [`It tests ${node.column.name}.`] : ["It is a leaf: ", classOf(node)];
  const facts = make("p", {}, `Training rows here: ${node.counts}. `, ...outcome);
  const section = make("section", {});
  const verdict = node.verdict ? [make("p", { className: markOf(node) }, node.verdict)] : [];
  show(section, make("h3", {}, placeOf(node)), facts, ...verdict);

  const worked = byId(`working-${node.id}`)?.querySelector(".parts");
  if (worked) {
    const summary = make("summary", {}, "The arithmetic");
    const open = "exercise" in byId("node").dataset;
    section.append(make("details", { className: "working", open }, summary, worked.cloneNode(true)));
  } else {
    section.append(make("p", { className: "quiet" }, "The page is cut above this node, and does not hold its arithmetic."));
  }
  return section;
}

function openNodes(chosen) {
  const dialog = byId("node");
  dialog.lastElementChild.replaceChildren(...chosen.map(describe));
  dialog.dispatchEvent(new CustomEvent("nodeschosen", { bubbles: true, detail: chosen }));
  dialog.showModal();
  dialog.scrollTop = 0;
}

function centre(box) {
  const { left, right } = box.getBoundingClientRect();
  byId("picture").scrollLeft += (left + right - document.documentElement.clientWidth) / 2;
}

function startView() {
  const tree = readTree();
  const { nodes } = tree;

  function choose({ target }) {
    if (target === byId("node")) target.close(); // its backdrop
    const element = target.closest("[data-nodes]");
    const chosen = element ? idsOf(element).map((id) => nodes[id]).filter(Boolean) : [];
    if (!chosen.length) return;
    if ("fold" in element.dataset) reveal(chosen);
    else openNodes(chosen);
  }

  document.querySelector("main").onclick = choose;
  byId("picture").onkeydown = (event) => {
    if (!["Enter", " "].includes(event.key)) return;
    event.preventDefault();
    choose(event);
  };
  byId("picture").addEventListener("focusin", ({ target }) => {
    if (target.matches(":focus-visible")) centre(target);
  });
  byId("open-all")?.addEventListener("click", () => nodes.forEach((node) => openBranch(node)));

  byId("branches").append(lineFor(nodes[0]));
  for (const node of nodes.length <= OPEN_AT_FIRST ? nodes : [nodes[0]]) openBranch(node);
  startClassifying(tree);
  centre(byId("picture").querySelector("[data-nodes]"));
  return tree;
}

if (byId("nodes")) {
  isolateNames(document.body);
  startView();
}
