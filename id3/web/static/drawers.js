// The drawers below the table. Each is a part of the form that is hidden until its button opens it.
"use strict";

function openDrawer(drawer, isOpen = true) {
  drawer.hidden = !isOpen;
  document.querySelector(`[aria-controls=${drawer.id}]`).ariaExpanded = isOpen;
}

for (const opener of all("#drawer-buttons [aria-controls]")) {
  const drawer = byId(opener.getAttribute("aria-controls"));
  opener.onclick = () => {
    openDrawer(drawer, drawer.hidden);
    const isOutOfSight = drawer.getBoundingClientRect().top > innerHeight * 0.9;
    if (isOutOfSight) drawer.scrollIntoView({ block: "nearest" });
  };
}

// Opens whatever hides a field, and moves the focus to the field.
function goToField(field) {
  const drawer = field.closest(".drawer");
  if (drawer) openDrawer(drawer);
  for (const details of all("details", form)) details.open ||= details.contains(field);
  field.focus();
}

// The columns open once for each column that needs attention, so the user can close them again.
const columnsPointedOut = new Set();

function pointOutColumns() {
  for (const { dataset } of all(".column.attention select")) {
    if (!columnsPointedOut.has(dataset.column)) openDrawer(byId("column-cards"));
    columnsPointedOut.add(dataset.column);
  }
}

document.addEventListener("tableforgotten", () => {
  columnsPointedOut.clear();
  openDrawer(byId("column-cards"), false);
});
