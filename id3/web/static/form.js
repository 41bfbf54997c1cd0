// Reacts to edits of the form, keeps its hints up to date, and applies suggested options.
"use strict";

const TYPING_DELAY_MS = 400; // The results are refreshed when the user stops typing for this long.

// A table box holds a text area and a file picker for one of the form's three tables.
const tableBoxes = findAll("[data-table]");

/** Return the box for the table called "table", "validation" or "rows". */
function tableBoxNamed(name) {
  return tableBoxes.find((box) => box.dataset.table === name);
}

/** Return the text area of a table box. */
function textAreaOf(box) {
  return fields[box.dataset.table];
}

/** Return the file input of a table box. */
function filePickerOf(box) {
  return fields[`${box.dataset.table}-file`];
}

/** Return whether a table box still holds the unchanged example table. */
function holdsExample(box) {
  const textArea = textAreaOf(box);
  return Boolean(textArea.value) && textArea.value === textArea.defaultValue;
}

/** Return the lines of a field's value that are not empty. */
function linesOf(field) {
  return field.value.split("\n").filter(Boolean);
}

/** Set the value of a field without a refresh. A menu of columns or classes gains any new value. */
function setFieldValue(field, value) {
  const needsItem = field.dataset.menuSource && ![...field.options].some((each) => each.value === value);
  if (needsItem) field.add(new Option(value, value));
  field.value = value;
  if (field.selectedIndex < 0) field.value = ""; // A menu lists its default under the empty value.
}

/** Set the named option and refresh the results. For a role, the value is the name of a column. */
function applyOption(name, value) {
  if (value && COLUMN_ROLES.includes(name)) {
    assignColumnRole(value, name);
  } else {
    setFieldValue(fields[name], value);
    handleFieldEdit(fields[name]);
  }
}

/** Clear the options that depend on an edited field, and refresh the panels that it affects. */
function handleFieldEdit(field, delay) {
  if (field === fields.accurate && !field.value) fields.max_leaf_nodes.value = "";
  if (field === fields.target) fields.positive.value = "";
  scheduleRefresh(field.closest("#new-rows") ? [predictionsPanel] : allPanels, delay);
}

/** Handle an input or change event. Typing refreshes after a pause, and a menu refreshes at once. */
function handleFormEvent({ type, target }) {
  if (!target.name || target.type === "file") return;
  const isTyped = target.type === "text" || target.type === "textarea";
  if (isTyped && type === "input") handleFieldEdit(target, TYPING_DELAY_MS);
  if (!isTyped && type === "change") handleFieldEdit(target);
}

/**
 * Make the Method menu show the accurate method while Max leaves is set. That item has an empty
 * value, so the user's own choice returns as soon as the limit is deleted.
 */
function updateMethodMenu() {
  if (fields.accurate.value) return;
  if (fields.max_leaf_nodes.value) byId("implied-method").selected = true;
  else fields.accurate.selectedIndex = 0;
}

/** Update the form's placeholders, its warnings about lost files and its list of options in use. */
function updateFormHints() {
  updateMethodMenu();
  byId("example-hint").hidden = !holdsExample(tableBoxNamed("table"));
  for (const box of tableBoxes) {
    const [file] = filePickerOf(box).files;
    textAreaOf(box).placeholder = file ? `Using ${file.name}` : "Paste a table here";
  }
  const lostFiles = tableBoxes.map((box) => box.dataset.lostFile).filter(Boolean);
  const warnings = lostFiles.map((name) => `The browser could not keep ${name} when the page was reloaded. Choose or paste it again. `);
  setContents(byId("lost-files"), ...warnings);
  const optionsInUse = findAll("#options [name], #new-rows details [name]").filter((field) => field.value);
  setContents(byId("in-use"), ...optionsInUse.map(makeRemoveButton));
}

/** Return a button that shows the value of an option, and clears the option when it is pressed. */
function makeRemoveButton(field) {
  const owner = field.closest("[data-owner]")?.dataset.owner;
  const setting = field.dataset.label && `${field.dataset.label}: ${linesOf(field).join(", ")}`;
  const caption = [owner, setting].filter(Boolean).join(" › ");
  const button = makeElement("button", { type: "button", className: "suggestion", title: "Remove" }, `${caption} ✕`);
  button.dataset.control = field.name;
  button.dataset.value = "";
  return button;
}

/** Set the option that a button names or, if the button has no value, go to the option's field. */
function followOptionButton(button) {
  const { control, value } = button.dataset;
  byId("node")?.close();
  if (value === undefined) {
    revealAndFocusField(fields[control]);
  } else {
    // The button is about to disappear, so the focus moves to its container.
    button.closest("[tabindex='-1']").focus({ preventScroll: true });
    applyOption(control, value);
  }
}

form.oninput = handleFormEvent;
form.onchange = handleFormEvent;
document.addEventListener("click", ({ target }) => {
  const button = target.closest("[data-control]");
  if (button) followOptionButton(button);
});
