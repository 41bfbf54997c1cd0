// The drawers below the table. Each is a part of the form that is hidden until its button opens it.
"use strict";

// The columns that have already been shown as needing attention. Each is shown only once, so that
// the user can close the drawer for good.
const columnsAlreadyShown = new Set();

/** Open a drawer fully or close it, and update the button that controls it. */
function setDrawerOpen(drawer, isOpen) {
  drawer.hidden = !isOpen;
  drawer.classList.remove("brief");
  document.querySelector(`[aria-controls=${drawer.id}]`).ariaExpanded = isOpen;
}

/** Open or close the drawer that a button controls. Scroll to it if it is at the window's bottom. */
function toggleDrawer(button) {
  const drawer = byId(button.getAttribute("aria-controls"));
  setDrawerOpen(drawer, button.ariaExpanded !== "true");
  const isOutOfSight = drawer.getBoundingClientRect().top > innerHeight * 0.9;
  if (isOutOfSight) drawer.scrollIntoView({ block: "nearest" });
}

/** Open the drawer and the collapsed sections that hide a field, and move the focus to the field. */
function revealAndFocusField(field) {
  const drawer = field.closest(".drawer");
  if (drawer) setDrawerOpen(drawer, true);
  for (const details of findAll("details", form)) {
    if (details.contains(field)) details.open = true;
  }
  field.focus();
}

/**
 * Show the columns whose role a message questions, if any of them is new. The drawer opens in its
 * brief form, with only those columns on one line, so that the results stay in view.
 */
function showColumnsNeedingAttention() {
  const drawer = byId("column-roles");
  for (const select of findAll(".column.attention select")) {
    const name = select.dataset.column;
    if (drawer.hidden && !columnsAlreadyShown.has(name)) {
      drawer.hidden = false;
      drawer.classList.add("brief");
    }
    columnsAlreadyShown.add(name);
  }
}

for (const button of findAll("#drawer-buttons [aria-controls]")) {
  button.onclick = () => toggleDrawer(button);
}
byId("show-all-columns").onclick = () => revealAndFocusField(byId("column-1"));
document.addEventListener("tablereplaced", () => {
  columnsAlreadyShown.clear();
  setDrawerOpen(byId("column-roles"), false);
});
