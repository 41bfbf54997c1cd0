// What every other script of both pages uses.
"use strict";

const byId = (id) => document.getElementById(id);
const all = (selector, within = document) => [...within.querySelectorAll(selector)];

function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

function save(blob, name) {
  const href = URL.createObjectURL(blob);
  make("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

// A name in Hebrew, Arabic or Persian letters. Its words may hold digits and underscores, and may
// be followed by a number or a part in brackets. A comma ends it, because lists use commas.
const RIGHT_TO_LEFT = (() => {
  const letters = String.raw`\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc`;
  const word = String.raw`\w*[${letters}][\w\u200c\u200d${letters}]*`;
  const nextWord = String.raw`(?: ?['"./&+%#-]+ ?| )?${word}`;
  const number = String.raw`[ ./-]\d+`;
  const bracketed = String.raw` ?(?:\([^(),]*\)|\[[^\[\],]*\])`;
  return new RegExp(`(${word}(?:${nextWord}|${number}|${bracketed})*)`);
})();

// Without isolation, a right-to-left name would pull the next count to its own side.
function isolateNames(element) {
  if (!RIGHT_TO_LEFT.test(element.textContent)) return;
  if (element.matches("bdi, svg, select, textarea, script")) return;
  for (const child of [...element.childNodes]) {
    if (child.nodeType === Node.ELEMENT_NODE) {
      isolateNames(child);
    } else {
      const parts = child.data.split(RIGHT_TO_LEFT); // every second part is such a name
      child.replaceWith(...parts.map((part, place) => (place % 2 ? make("bdi", {}, part) : part)));
    }
  }
}

function show(element, ...children) {
  element.replaceChildren(...children);
  isolateNames(element);
}

// Paper cannot be clicked, so every section that is printed opens first.
addEventListener("beforeprint", () => {
  const closed = all("main details:not([open])").filter((each) => !each.closest(".on-screen"));
  for (const each of closed) each.open = true;
  addEventListener("afterprint", () => closed.forEach((each) => (each.open = false)), { once: true });
});
