// The boxes that hold a table, as text or as a file.
"use strict";

// What was said of one table must not be applied to the next.
function forget(box) {
  for (const field of all(`[data-suits=${box.dataset.table}]`)) field.value = "";
  box.dataset.file = "";
  box.dataset.lost = "";
  if (box.dataset.table === "table") document.dispatchEvent(new Event("tableforgotten"));
}

// Whether the text is a table of its own, and not more rows for the example.
function replacesExample(pasted, example) {
  const cellsOf = (text) => text.trim().split("\n").map((line) => line.trim().split(","));
  const [first, ...others] = cellsOf(pasted);
  const [names, ...rows] = cellsOf(example);
  const fits = first.length === names.length && rows.some((row) => row.some((cell, at) => cell === first[at]));
  return others.length > 0 && !fits;
}

// The page holds a copy, so that results and downloads agree however the file is edited
// afterwards. The browser then also takes the same file, chosen again, for a new choice.
async function holdCopy(picker) {
  const [file] = picker.files;
  if (file.size > form.dataset.limit) return;
  const copy = new DataTransfer();
  copy.items.add(new File([await file.arrayBuffer()], file.name));
  if (picker.files[0] === file) picker.files = copy.files;
}

for (const box of boxes) {
  const text = textOf(box);
  const picker = pickerOf(box);
  text.onpaste = ({ clipboardData }) => {
    const isExample = text.value && text.value === text.defaultValue;
    if (isExample && replacesExample(clipboardData.getData("text"), text.value)) text.select();
  };
  text.onbeforeinput = () => {
    const replacesAll = text.value && text.selectionEnd - text.selectionStart >= text.value.trim().length;
    if (replacesAll || box.dataset.file || box.dataset.lost) forget(box);
    picker.value = "";
  };
  picker.onchange = async () => {
    const [file] = picker.files;
    if (file) {
      const isAnother = text.value || (box.dataset.file && box.dataset.file !== file.name);
      if (isAnother) forget(box);
      text.value = "";
      box.dataset.file = file.name;
      box.dataset.lost = "";
      edited(text, TYPING); // the old results are out of date at once
      await holdCopy(picker);
    }
    edited(text);
  };
  for (const button of all("[data-fill]", box)) {
    button.onclick = () => {
      forget(box);
      text.value = button.dataset.fill;
      picker.value = "";
      text.focus();
      edited(text);
    };
  }
}
