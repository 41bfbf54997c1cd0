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

// Hebrew or Arabic words, with the spaces and marks inside a name.
const RIGHT_TO_LEFT = /([\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]+(?:[ '"./\u200c-]+[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]+)*)/;

// A name that is written from the right would draw the next count to its own side.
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

// Paper cannot be clicked, so every section opens for it.
addEventListener("beforeprint", () => {
  const closed = all("main details:not([open])");
  for (const each of closed) each.open = true;
  addEventListener("afterprint", () => closed.forEach((each) => (each.open = false)), { once: true });
});
