// Classifying an example by hand. Each column is asked for once, when the path first tests it.
"use strict";

// Dates, times and durations are held as seconds.
const secondsOfTime = (input) => input.valueAsNumber / 1000;

function secondsOfDuration(input) {
  const [, hours, minutes, seconds] = input.value.trim().match(/^(\d+):(\d\d):(\d\d(?:\.\d+)?)$/) ?? [];
  return 3600 * hours + 60 * minutes + Number(seconds);
}

// For each decimal mark, how a number is written and which characters separate its thousands.
const NOTATIONS = {
  ".": { pattern: /^[-+]?(\d*|[1-9]\d{0,2}(,\d\d)*([, ']\d{3})+)(\.\d*)?(e[-+]?\d+)?$/i, separators: /[, ']/g },
  ",": { pattern: /^[-+]?(\d*|[1-9]\d{0,2}([. ']\d{3})+)(,\d*)?(e[-+]?\d+)?$/i, separators: /[. ']/g },
};

// Reads a number with the table's decimal mark, or with the other mark if only that one fits.
// The browser's own number field would drop a comma, and so read 2,5 as 25.
function readNumber(input, column) {
  const text = input.value.trim();
  const marks = column.decimal === "," ? [",", "."] : [".", ","];
  const mark = marks.find((each) => NOTATIONS[each].pattern.test(text));
  if (!mark || !text) return NaN;
  return Number(text.replace(NOTATIONS[mark].separators, "").replace(",", "."));
}

// Says how typed text was read, unless it is the number exactly as the page would write it.
function describeReading(text, number) {
  if (!text || text === String(number)) return "";
  return Number.isNaN(number) ? "This is not a number. Type only its digits, such as 12.5." : `Read as ${number}`;
}

const NUMBER_INPUTS = {
  "": { type: "text", read: readNumber },
  date: { type: "date", read: secondsOfTime },
  datetime: { type: "datetime-local", read: secondsOfTime },
  time: { type: "time", read: secondsOfTime },
  duration: { type: "text", placeholder: "h:mm:ss", read: secondsOfDuration },
};

function startClassifying({ nodes, sides, risk }) {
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
    const reading = make("output", {});
    if (!column.time) input.oninput = () => (reading.value = describeReading(input.value.trim(), read(input, column)));
    function codeAt(node) {
      if (blank.checked) return sides.missing;
      const number = read(input, column);
      if (Number.isNaN(number)) return undefined;
      return number > (node.threshold ?? Infinity) ? sides.above : sides.atMost;
    }
    const parts = [make("label", {}, name, input), reading, make("label", { className: "tick" }, blank, " missing")];
    return { element: make("div", { className: "question" }, ...parts), codeAt };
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

  // For a rare class, the estimated rate says more than the predicted class.
  function riskOf({ node, stopsEarly }) {
    if (!risk || (node.column && !stopsEarly)) return [];
    const rate = make("b", {}, `${risk.rates[node.id]} chance of “${risk.name}”`);
    return [rate, `This is an estimate. Over all rows, the rate is ${risk.overall}. The predicted class is:`];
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
    show(byId("risk"), ...riskOf(end));
    show(byId("answer"), ...answer(end));
    light(end.node.parent ? pathTo(end.node) : []);
  }

  byId("questions").oninput = byId("questions").onchange = classify;
  classify();
}
