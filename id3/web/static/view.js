// Brings a view to life: the outline, a node's working, and classifying by hand.
// Every figure and every branch was prepared by the Python package.
"use strict";

const byId = (id) => document.getElementById(id);

function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

function centre(box) {
  const { left, right } = box.getBoundingClientRect();
  byId("picture").scrollLeft += (left + right - document.documentElement.clientWidth) / 2;
}

function startView() {
  const { classes, columns, nodes: lists } = JSON.parse(byId("nodes").textContent);
  const nodes = lists.map(([parent, condition, codes, label, probability, counts, column, sides], id) => (
    { id, parent, condition, codes, label, probability, counts, test: columns[column], sides, children: [] }
  ));
  for (const node of nodes.slice(1)) nodes[node.parent].children.push(node);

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

  const questions = new Map();

  // The code of the reader's answer at a test, if they have given one.
  function ask({ test, sides }) {
    const offered = sides ?? test.answers;
    if (!questions.has(offered)) {
      const select = make("select", {}, new Option("choose…", ""));
      for (const [code, words] of offered) select.add(new Option(words, code));
      questions.set(offered, make("label", {}, test.name, select));
    }
    const label = questions.get(offered);
    if (!label.isConnected) byId("questions").append(label);
    return label.lastChild.value;
  }

  function classify() {
    let node = nodes[0];
    let remark = "";
    for (let code; !remark && node.children.length && (code = ask(node)); ) {
      const child = node.children.find((each) => each.codes.includes(Number(code)));
      if (child) node = child;
      else remark = `No training row here had this ${node.test.name}, so the example stops early. `;
    }
    const facts = `${remark}Its probability is ${node.probability}. Training rows here: ${node.counts}.`;
    const waiting = node.children.length ? "Answer each question in turn." : "The page is cut here, so it cannot give the class.";
    byId("answer").replaceChildren(...(remark || !node.test ? [verdict(node), facts] : [waiting]));
    light(node.id ? pathTo(node) : []);
  }

  function light(path) {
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
    if (target.matches(":focus-visible")) centre(target);
  });
  byId("questions").onchange = ({ target }) => {
    while (target.parentNode.nextSibling) target.parentNode.nextSibling.remove();
    classify();
  };
  byId("open-all")?.addEventListener("click", () => nodes.forEach((node) => open(node)));

  byId("branches").append(line(nodes[0]));
  for (const node of nodes.length <= 60 ? nodes : [nodes[0]]) open(node);
  classify();
  centre(byId("picture").querySelector("[data-nodes]"));
}

// Paper cannot be clicked, so every section opens for it.
addEventListener("beforeprint", () => {
  const closed = [...document.querySelectorAll("main details:not([open])")];
  for (const each of closed) each.open = true;
  addEventListener("afterprint", () => closed.forEach((each) => (each.open = false)), { once: true });
});

if (byId("nodes")) startView();
