// Classifying an example by hand. Each column is asked for once, when the path first tests it.
"use strict";

// Dates, times and durations are held as seconds.
const secondsOfTime = (input) => input.valueAsNumber / 1000;

function secondsOfDuration(input) {
  const [, hours, minutes, seconds] = input.value.trim().match(/^(\d+):(\d\d):(\d\d(?:\.\d+)?)$/) ?? [];
  return 3600 * hours + 60 * minutes + Number(seconds);
}

const NUMBER_INPUTS = {
  "": { type: "number", read: (input) => input.valueAsNumber },
  date: { type: "date", read: secondsOfTime },
  datetime: { type: "datetime-local", read: secondsOfTime },
  time: { type: "time", read: secondsOfTime },
  duration: { type: "text", placeholder: "h:mm:ss", read: secondsOfDuration },
};

function startClassifying({ nodes, sides }) {
  const questions = new Map(); // by column

  function askForCategory(column) {
    const select = make("select", {}, new Option("choose…", ""));
    for (const [code, words] of column.answers) select.add(new Option(words, code));
    return {
      element: make("div", { className: "question" }, make("label", {}, column.name, select)),
      codeAt: () => (select.value ? Number(select.value) : undefined),
    };
  }

  function askForNumber(column) {
    const { read, ...look } = NUMBER_INPUTS[column.time];
    const input = make("input", { ...look, step: "any" });
    const blank = make("input", { type: "checkbox", oninput: () => (input.disabled = blank.checked) });
    const name = column.unit ? `${column.name} (${column.unit})` : column.name;
    function codeAt(node) {
      if (blank.checked) return sides.missing;
      const number = read(input);
      if (Number.isNaN(number)) return undefined;
      return number > (node.threshold ?? Infinity) ? sides.above : sides.atMost;
    }
    const labels = [make("label", {}, name, input), make("label", { className: "tick" }, blank, " missing")];
    return { element: make("div", { className: "question" }, ...labels), codeAt };
  }

  function questionAbout(column) {
    if (!questions.has(column)) {
      questions.set(column, column.answers ? askForCategory(column) : askForNumber(column));
    }
    return questions.get(column);
  }

  // Where the answers lead: a leaf, a test that has no branch for one, or a test still to answer.
  function descend() {
    const asked = new Set();
    let node = nodes[0];
    while (node.children.length) {
      const question = questionAbout(node.column);
      asked.add(question.element);
      const code = question.codeAt(node);
      if (code === undefined) return { node, asked };
      const child = node.children.find((each) => each.codes.includes(code));
      if (!child) return { node, asked, stopsEarly: true };
      node = child;
    }
    return { node, asked };
  }

  // A question that is moved would lose the focus, so those in their place are left alone.
  function arrange(asked) {
    const list = byId("questions");
    for (const element of [...list.children]) if (!asked.has(element)) element.remove();
    [...asked].forEach((element, place) => {
      if (list.children[place] !== element) list.insertBefore(element, list.children[place] ?? null);
    });
  }

  function answer({ node, stopsEarly }) {
    const facts = `Its probability is ${node.probability}. Training rows here: ${node.counts}.`;
    if (stopsEarly) {
      return [classOf(node), `No training row here had this ${node.column.name}, so the example stops early. ${facts}`];
    }
    if (node.children.length) return ["Answer each question in turn."];
    if (node.column) return ["The page is cut here, so it cannot give the class."];
    return [classOf(node), facts];
  }

  function light(path) {
    for (const box of all("#picture [data-nodes]")) {
      const isLit = idsOf(box).some((id) => path.includes(nodes[id]));
      box.classList.toggle("lit", isLit);
      document.querySelector(`#picture [data-edge="${idsOf(box)[0]}"]`)?.classList.toggle("lit", isLit);
    }
  }

  function classify() {
    const end = descend();
    arrange(end.asked);
    show(byId("answer"), ...answer(end));
    light(end.node.parent ? pathTo(end.node) : []);
  }

  byId("questions").oninput = byId("questions").onchange = classify;
  classify();
}
