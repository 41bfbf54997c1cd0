// Brings a view to life: the outline, a node's working, and classifying by hand.
// Every figure and every branch was prepared by the Python package.
"use strict";

const byId = (id) => document.getElementById(id);

function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

function startView() {
  const { classes, columns, nodes: lists } = JSON.parse(byId("nodes").textContent);
  const nodes = lists.map(([parent, condition, codes, label, probability, counts, column, sides], id) => (
    { id, parent, condition, codes, label, probability, counts, test: columns[column], sides, children: [] }
  ));
  for (const node of nodes.slice(1)) nodes[node.parent].children.push(node);
  const answers = new Map(); // the example being classified: the answer chosen for each question

  function pathTo(node) {
    const path = [node];
    while (path[0].id) path.unshift(nodes[path[0].parent]);
    return path;
  }
  const placeOf = (node) => pathTo(node).slice(node.id ? 1 : 0).map((each) => each.condition).join(" › ");
  const nodesOf = (element) => element.dataset.nodes.split(" ").map((id) => nodes[id]).filter(Boolean);

  function verdict(node) {
    const [name, colour] = classes[node.label];
    return make("b", { className: "class", style: `--colour: ${colour}` }, name);
  }

  // The outline. A line is made when its parent first opens, so that a large tree costs nothing.

  function line(node) {
    const name = node.children.length
      ? make("button", { className: "branch", ariaExpanded: "false", onclick: () => open(node, !node.isOpen) }, node.condition)
      : make("span", { className: "leaf" }, node.condition, ...(node.test ? [" …"] : [" → ", verdict(node)]));
    const working = make("button", { className: "link" }, "working");
    working.dataset.nodes = node.id;
    node.line = make("div", { className: "line" }, name, make("small", {}, node.counts), working);
    return make("li", {}, node.line);
  }

  function open(node, isOpen = true) {
    if (!node.children.length) return;
    if (!node.list) {
      node.line.after((node.list = make("ul", {})));
      for (const child of node.children) node.list.append(line(child));
    }
    node.list.hidden = !isOpen;
    node.line.firstChild.ariaExpanded = node.isOpen = isOpen;
  }

  function reveal(hidden) {
    for (const node of pathTo(hidden[0]).slice(0, hidden[1] ? -1 : undefined)) open(node);
    for (const node of nodes) node.line?.classList.toggle("marked", hidden.includes(node));
    const branches = hidden[1] ? `${hidden.length} branches under ` : "";
    byId("place").textContent = `Marked: ${branches}${placeOf(hidden[1] ? nodes[hidden[0].parent] : hidden[0])}`;
    hidden[0].line.querySelector("button").focus({ preventScroll: true });
    byId("outline").scrollIntoView();
    hidden[0].line.scrollIntoView({ block: "nearest" });
  }

  function showWorking(chosen) {
    const parts = chosen.flatMap((node) => {
      const worked = byId(`working-${node.id}`)?.querySelectorAll("h3, .parts");
      return worked ? [...worked].map((part) => part.cloneNode(true)) : [
        make("h3", {}, placeOf(node)),
        make("p", {}, `${node.counts}. `, ...(node.test ? [`It tests ${node.test.name}.`] : ["Leaf: ", verdict(node)])),
        make("p", { className: "quiet" }, "The page is cut above this node, and does not hold its arithmetic."),
      ];
    });
    byId("node").lastElementChild.replaceChildren(...parts);
    byId("node").showModal();
    byId("node").scrollTop = 0;
  }

  // Classifying. A category is asked for once, and a number at each of its thresholds.

  function question(node, key, offered) {
    const select = make("select", {}, new Option("choose…"));
    for (const [, words] of offered) select.add(new Option(words));
    select.selectedIndex = offered.indexOf(answers.get(key)) + 1;
    select.onchange = () => {
      answers.set(key, offered[select.selectedIndex - 1]);
      classify();
    };
    return make("label", {}, node.test.name, select);
  }

  const questions = new Map();
  function classify() {
    const asked = new Set();
    let node = nodes[0];
    let remark = "";
    while (node.children.length) {
      const key = node.sides ?? node.test;
      if (!questions.has(key)) questions.set(key, question(node, key, node.sides ?? node.test.answers));
      asked.add(questions.get(key));
      if (!answers.get(key)) break;
      const child = node.children.find((each) => each.codes.includes(answers.get(key)[0]));
      if (!child) {
        remark = `No training row here had this ${node.test.name}, so the example stops early. `;
        break;
      }
      node = child;
    }
    // Questions that stay are left in place, or the one in use would lose the focus.
    [...asked].forEach((label, i) => byId("questions").children[i] === label || byId("questions").insertBefore(label, byId("questions").children[i] ?? null));
    while (byId("questions").children[asked.size]) byId("questions").lastChild.remove();

    const facts = `${remark}Its probability is ${node.probability}. Training rows here: ${node.counts}.`;
    const waiting = node.children.length ? "Answer each question in turn." : "The page is cut here, so it cannot give the class.";
    byId("answer").replaceChildren(...(remark || !node.test ? [verdict(node), facts] : [waiting]));
    const path = node.id ? pathTo(node) : [];
    for (const box of byId("picture").querySelectorAll("[data-nodes]")) {
      const isLit = nodesOf(box).some((each) => path.includes(each));
      box.classList.toggle("lit", isLit);
      byId("picture").querySelector(`[data-edge="${parseInt(box.dataset.nodes)}"]`)?.classList.toggle("lit", isLit);
    }
  }

  const main = document.querySelector("main");
  main.onclick = ({ target }) => {
    const chosen = target.closest("[data-nodes]");
    if (target === byId("node")) target.close(); // its backdrop
    else if (chosen && nodesOf(chosen).length) ("fold" in chosen.dataset ? reveal : showWorking)(nodesOf(chosen));
  };
  byId("picture").onkeydown = (event) => {
    if (!["Enter", " "].includes(event.key)) return;
    event.preventDefault();
    main.onclick(event);
  };
  byId("picture").addEventListener("focusin", ({ target }) => {
    if (target.matches(":focus-visible")) target.scrollIntoView({ block: "nearest", inline: "nearest" });
  });
  byId("open-all")?.addEventListener("click", () => nodes.forEach((node) => open(node)));

  byId("branches").append(line(nodes[0]));
  for (const node of nodes.length <= 60 ? nodes : [nodes[0]]) open(node);
  classify();
  const root = byId("picture").querySelector("[data-nodes]").getBoundingClientRect();
  byId("picture").scrollLeft = (root.left + root.right - document.documentElement.clientWidth) / 2;
}

// Paper cannot be clicked, so every section opens for it.
addEventListener("beforeprint", () => {
  const closed = [...document.querySelectorAll("main details:not([open])")];
  for (const each of closed) each.open = true;
  addEventListener("afterprint", () => closed.forEach((each) => (each.open = false)), { once: true });
});

if (byId("nodes")) startView();
