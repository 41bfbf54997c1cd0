// Brings a view to life: pan and zoom, a node's working, and classifying by hand.
// Every figure and every piece of text was prepared by the Python package.
"use strict";

function startView() {
  const byId = (id) => document.getElementById(id);
  const nodes = JSON.parse(byId("nodes").textContent);
  const canvas = byId("canvas");
  const copyOf = (id) => byId(id).content.cloneNode(true);
  let top, svg, whole, box; // the picture shown, its full extent, and the part in view
  let chosen = 0;
  let path = [];

  function look(next) {
    box = next;
    svg.setAttribute("viewBox", `${box.x} ${box.y} ${box.width} ${box.height}`);
    canvas.classList.toggle("zoomed", box.width < whole.width);
  }

  function pan(right, down) {
    const scale = svg.getScreenCTM().a;
    look({ ...box, x: box.x - right / scale, y: box.y - down / scale });
  }

  function zoom(factor, about = { x: box.x + box.width / 2, y: box.y + box.height / 2 }) {
    const width = box.width / factor;
    if (width < 100 || width > whole.width * 3) return;
    const x = about.x - (about.x - box.x) / factor;
    const y = about.y - (about.y - box.y) / factor;
    look({ x, y, width, height: box.height / factor });
  }

  function showPicture(node) {
    if (node === top) return;
    top = node;
    canvas.replaceChildren(copyOf(`picture-${node}`));
    svg = canvas.querySelector("svg");
    const { x, y, width, height } = svg.viewBox.baseVal;
    const spare = Math.max(0, 0.8 * canvas.clientWidth - width); // a small tree is not blown up
    look((whole = { x: x - spare / 2, y, width: width + spare, height }));
    byId("up").hidden = node === 0;
    for (const shape of svg.querySelectorAll("[data-node]")) {
      shape.setAttribute("tabindex", "0");
      shape.setAttribute("role", "button");
    }
  }

  function paint() {
    const boxOf = (node) => (nodes[node].picture === top ? nodes[node].box : node);
    const lit = new Set(path.map(boxOf));
    for (const shape of svg.querySelectorAll("[data-node], [data-edge]")) {
      const node = Number(shape.dataset.node ?? shape.dataset.edge);
      shape.classList.toggle("lit", lit.has(node));
      shape.classList.toggle("chosen", node === boxOf(chosen));
    }
  }

  function choose(node) {
    chosen = node;
    showPicture(nodes[node].picture);
    // Sibling leaves of one class share a box, so the box opens the working of them all.
    const { picture, box: shared, parent } = nodes[node];
    const siblings = parent < 0 ? [node] : nodes[parent].branches.map(([child]) => child);
    const together = siblings.filter((n) => nodes[n].picture === picture && nodes[n].box === shared);
    byId("working").replaceChildren(...together.map((each) => copyOf(`working-${each}`)));
    byId("working").scrollTop = 0;
    paint();
  }

  function activate(event) {
    const shape = event.target.closest("[data-node]");
    if (!shape) return;
    choose(Number(shape.dataset.node));
    if (!shape.isConnected) canvas.focus(); // a fold opened into a new picture
    else if (byId("working").getBoundingClientRect().top > innerHeight - 120) {
      scrollBy({ top: byId("working").getBoundingClientRect().top - innerHeight + 260, behavior: "smooth" });
    }
  }

  function answer(node, remark) {
    const verdict = document.createElement("b");
    verdict.textContent = nodes[node].class;
    byId("answer").replaceChildren(verdict, `${remark}Training rows here: ${nodes[node].counts}.`);
  }

  function ask(node, above) {
    const { column, branches } = nodes[node];
    if (!column) return answer(node, "");
    if (!branches.length) return answer(node, "The page stops here; this is the majority so far. ");
    byId("answer").replaceChildren(above.length ? "" : "Choose a value at each test.");
    const label = document.createElement("label");
    const select = document.createElement("select");
    select.append(new Option("choose…", ""));
    for (const [child, text] of branches) select.append(new Option(text, child));
    select.append(new Option("(something else)", "other"));
    select.onchange = () => {
      while (label.nextSibling) label.nextSibling.remove();
      path = [...above, node];
      byId("answer").replaceChildren();
      if (select.value === "other") answer(node, "With no branch to take, it gets the majority. ");
      else if (select.value) {
        const child = Number(select.value);
        ask(child, path);
        path = [...path, child];
      }
      choose(path.at(-1));
    };
    label.append(column, select);
    byId("questions").append(label);
  }

  let dragged = 0;
  canvas.onpointerdown = () => (dragged = 0);
  canvas.onpointermove = (event) => {
    if (event.buttons !== 1) return;
    dragged += Math.abs(event.movementX) + Math.abs(event.movementY);
    if (dragged > 4) pan(event.movementX, event.movementY);
  };
  canvas.onclick = (event) => dragged <= 4 && activate(event);
  canvas.addEventListener("wheel", (event) => {
    if (!event.ctrlKey && !event.metaKey) return; // plain scrolling belongs to the page
    event.preventDefault();
    const pointer = new DOMPoint(event.clientX, event.clientY);
    zoom(event.deltaY < 0 ? 1.15 : 0.87, pointer.matrixTransform(svg.getScreenCTM().inverse()));
  }, { passive: false });
  canvas.onkeydown = (event) => {
    const action = {
      ArrowLeft: () => pan(50, 0), ArrowRight: () => pan(-50, 0),
      ArrowUp: () => pan(0, 50), ArrowDown: () => pan(0, -50),
      "+": () => zoom(1.3), "=": () => zoom(1.3), "-": () => zoom(0.77), 0: () => look(whole),
      Enter: () => activate(event), " ": () => activate(event),
    }[event.key];
    if (!action || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    action();
  };
  for (const button of document.querySelectorAll("[data-zoom]")) {
    button.onclick = () => zoom(Number(button.dataset.zoom));
  }
  byId("fit").onclick = () => look(whole);
  byId("up").onclick = () => {
    choose(nodes[top].parent);
    canvas.focus();
  };
  ask(0, []);
  choose(0);
}

startView();
