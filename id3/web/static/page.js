// Small helpers that every other script of the report and the calculator uses.
"use strict";

// The browser needs the address of a saved file only until its download has started.
const DOWNLOAD_ADDRESS_LIFETIME_MS = 60_000;

/** Return the element that has this id, or null if there is none. */
function byId(id) {
  return document.getElementById(id);
}

/** Return an array of the elements inside `container` that match a CSS selector. */
function findAll(selector, container = document) {
  return [...container.querySelectorAll(selector)];
}

/** Return a new element with the given properties. Children that are strings stay plain text. */
function makeElement(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

/** Replace the contents of an element, and keep any right-to-left names in them in order. */
function setContents(element, ...children) {
  element.replaceChildren(...children);
  isolateRightToLeftNames(element);
}

/** Make the browser download a Blob as a file with this name. */
function saveFile(blob, name) {
  const href = URL.createObjectURL(blob);
  makeElement("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), DOWNLOAD_ADDRESS_LIFETIME_MS);
}

/** Return whether a keyboard event is for Enter or Space, the keys that press a button. */
function isActivationKey(event) {
  return event.key === "Enter" || event.key === " ";
}

/** Open the collapsed sections that belong on paper, and collapse them again after printing. */
function openSectionsForPrinting() {
  const sections = findAll("main details:not([open])").filter((each) => !each.closest(".on-screen"));
  for (const section of sections) section.open = true;
  addEventListener("afterprint", () => sections.forEach((each) => (each.open = false)), { once: true });
}

addEventListener("beforeprint", openSectionsForPrinting);
