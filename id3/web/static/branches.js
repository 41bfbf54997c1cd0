// The list of every branch. A line is created when its parent first opens, so a large tree is fast.
"use strict";

const MAX_NODES_OPEN_AT_START = 60; // A longer list would push the next sections too far down.

/** Return the list item for a node, with its condition, its class counts and a link to its details. */
function makeBranchItem(node) {
  let condition;
  if (node.children.length) {
    condition = makeElement("button", { className: "branch", ariaExpanded: "false" }, node.condition);
    condition.onclick = () => setBranchOpen(node, !node.isOpen);
  } else {
    // A node that has a test but no children lies at the edge of what the page holds.
    const ending = node.column ? [" …"] : [" → ", makeClassLabel(node)];
    condition = makeElement("span", { className: "leaf" }, node.condition, ...ending);
  }
  const link = makeElement("button", { className: "link" }, byId("branches").dataset.linkText);
  link.dataset.nodes = node.id;
  node.line = makeElement("div", { className: "line" });
  setContents(node.line, condition, makeElement("small", {}, node.counts), link);
  if (node.verdict) {
    const caption = node.agrees ? "as the learner would" : "by hand";
    const properties = { className: `mark ${agreementStyle(node)}`, title: node.verdict };
    condition.append(" ", makeElement("span", properties, caption));
  }
  return makeElement("li", {}, node.line);
}

/** Show or hide the children of a node in the list of branches. */
function setBranchOpen(node, isOpen) {
  if (!node.children.length) return;
  if (!node.childList) {
    node.childList = makeElement("ul", {});
    for (const child of node.children) node.childList.append(makeBranchItem(child));
    node.line.after(node.childList);
  }
  node.isOpen = isOpen;
  node.childList.hidden = !isOpen;
  node.line.firstChild.ariaExpanded = isOpen;
}

/**
 * Open the list of branches at the nodes that a dashed box of the picture stands for, and mark
 * them. They are either one node or several children of one parent.
 */
function revealInBranchList(nodes) {
  const [first] = nodes;
  const isSeveral = nodes.length > 1;
  const top = isSeveral ? first.parent : first;
  for (const node of pathTo(top)) setBranchOpen(node, true);
  for (const line of findAll(".line.marked")) line.classList.remove("marked");
  for (const node of nodes) node.line.classList.add("marked");
  const prefix = isSeveral ? `${nodes.length} branches under ` : "";
  setContents(byId("marked-path"), `Marked: ${prefix}${describePath(top)}`);
  first.line.querySelector("button").focus({ preventScroll: true });
  byId("every-branch").scrollIntoView();
  first.line.scrollIntoView({ block: "nearest" });
}

/** Show the list of branches, fully open for a small tree and open at the root for a large one. */
function startBranchList(nodes) {
  const [root] = nodes;
  byId("branches").append(makeBranchItem(root));
  const openAtStart = nodes.length <= MAX_NODES_OPEN_AT_START ? nodes : [root];
  for (const node of openAtStart) setBranchOpen(node, true);
  byId("open-all")?.addEventListener("click", () => nodes.forEach((node) => setBranchOpen(node, true)));
}
