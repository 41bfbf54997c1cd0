// Wraps each Arabic, Hebrew or Persian name in one <bdi> element. Without it, the browser would
// swap such a name with the count or the name beside it.
"use strict";

const RIGHT_TO_LEFT_LETTERS = String.raw`\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc`;
const RIGHT_TO_LEFT_LETTER = new RegExp(`[${RIGHT_TO_LEFT_LETTERS}]`);

let rightToLeftNamePattern = patternForNames([]);

/**
 * Return a regular expression that captures one of the given names, or else a phrase of
 * right-to-left words, such as a value that the training table does not have.
 */
function patternForNames(names) {
  const letter = RIGHT_TO_LEFT_LETTER.source;
  const wordCharacter = String.raw`[\w\u200c\u200d${RIGHT_TO_LEFT_LETTERS}]`;
  const word = String.raw`\w*${letter}${wordCharacter}*`;
  const phrase = `${word}(?:[ ./'"-]${word})*`;
  if (!names.length) return new RegExp(`(${phrase})`);

  const longestFirst = [...names].sort((first, second) => second.length - first.length);
  const escaped = longestFirst.map((name) => name.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"));
  // A name must not match only a part of a longer word or phrase.
  const wholeName = `(?<!${wordCharacter})(?:${escaped.join("|")})(?!${wordCharacter}| ${letter})`;
  return new RegExp(`(${wholeName}|${phrase})`);
}

/** Read the table's right-to-left names from the page, for isolateRightToLeftNames to find. */
function loadRightToLeftNames() {
  const list = byId("right-to-left-names");
  if (list) rightToLeftNamePattern = patternForNames(JSON.parse(list.textContent));
}

/** Wrap each right-to-left name in the text of an element and its descendants in a <bdi>. */
function isolateRightToLeftNames(element) {
  if (!RIGHT_TO_LEFT_LETTER.test(element.textContent)) return;
  if (element.matches("bdi, svg, select, textarea, script")) return;
  for (const child of [...element.childNodes]) {
    if (child.nodeType === Node.ELEMENT_NODE) {
      isolateRightToLeftNames(child);
    } else {
      const parts = child.data.split(rightToLeftNamePattern); // Every second part is a name.
      child.replaceWith(...parts.map((part, index) => (index % 2 ? makeElement("bdi", {}, part) : part)));
    }
  }
}
