// Reads the numbers, dates and durations that are typed into the classify form. Each reader
// returns NaN for text that it cannot read. The rules follow id3/data/cells.
"use strict";

// For each decimal mark, how a number is written and which characters separate its thousands.
const NUMBER_NOTATIONS = {
  ".": { pattern: /^[-+]?(\d*|[1-9]\d{0,2}(,\d\d)*([, ']\d{3})+)(\.\d*)?(e[-+]?\d+)?$/i, separators: /[, ']/g },
  ",": { pattern: /^[-+]?(\d*|[1-9]\d{0,2}([. ']\d{3})+)(,\d*)?(e[-+]?\d+)?$/i, separators: /[. ']/g },
};
// The signs that other scripts write in numbers. Marks of writing direction are removed.
const ASCII_SIGNS = {
  "．": ".", "，": ",", "＋": "+", "－": "-", "−": "-", "’": "'", "\u066c": "'",
  "\xa0": " ", "\u202f": " ", "\u200e": "", "\u200f": "", "\u061c": "",
};
const ARABIC_DECIMAL_MARK = "\u066b";
const DIGIT_OF_ANY_SCRIPT = /\p{Nd}/u;

/** Return the value from 0 to 9 of a digit in any script. Unicode lists digits in runs of ten. */
function valueOfDigit(digit) {
  const codePoint = digit.codePointAt(0);
  let runStart = codePoint;
  while (DIGIT_OF_ANY_SCRIPT.test(String.fromCodePoint(runStart - 1))) runStart--;
  return (codePoint - runStart) % 10;
}

/** Return trimmed text in which the digits and number signs of every script are in ASCII. */
function withAsciiDigits(text) {
  const characters = [...text].map((character) =>
    DIGIT_OF_ANY_SCRIPT.test(character) ? valueOfDigit(character) : (ASCII_SIGNS[character] ?? character),
  );
  return characters.join("").trim();
}

/**
 * Return the number in a text field, read with the column's decimal mark, or with the other mark
 * if only that one fits. The browser's own number field would drop a comma, and read 2,5 as 25.
 */
function readNumber(input, column) {
  let text = withAsciiDigits(input.value);
  let marks = column.decimal === "," ? [",", "."] : [".", ","];
  if (text.includes(ARABIC_DECIMAL_MARK)) {
    text = text.replace(ARABIC_DECIMAL_MARK, ".");
    marks = ["."]; // The Arabic mark never separates thousands.
  }
  const mark = marks.find((each) => NUMBER_NOTATIONS[each].pattern.test(text));
  if (!mark || !text) return NaN;
  return Number(text.replace(NUMBER_NOTATIONS[mark].separators, "").replace(",", "."));
}

/** Return the value of a date or time field in seconds, the unit of the tree's thresholds. */
function readTime(input) {
  return input.valueAsNumber / 1000;
}

/** Return the number of seconds in a text field that holds a duration as h:mm:ss. */
function readDuration(input) {
  const match = withAsciiDigits(input.value).match(/^(\d+):(\d\d):(\d\d(?:\.\d+)?)$/);
  if (!match) return NaN;
  const [hours, minutes, seconds] = match.slice(1).map(Number);
  return 3600 * hours + 60 * minutes + seconds;
}

/** Return a hint such as "Read as 2.5", or "" if the typed text is already the number itself. */
function describeHowNumberWasRead(text, number) {
  if (!text || text === String(number)) return "";
  if (Number.isNaN(number)) return "This is not a number. Type only its digits, such as 12.5.";
  return `Read as ${number}`;
}

// For each kind of numeric column, the properties of its field and the function that reads it.
const NUMERIC_FIELDS = {
  "": { properties: { type: "text" }, read: readNumber },
  date: { properties: { type: "date" }, read: readTime },
  datetime: { properties: { type: "datetime-local" }, read: readTime },
  time: { properties: { type: "time" }, read: readTime },
  duration: { properties: { type: "text", placeholder: "h:mm:ss" }, read: readDuration },
};
