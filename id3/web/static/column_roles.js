// The menus that give each column a role, such as "the class" or "leave out". Each role is an
// option of the form, whose field holds the names of the columns that have the role.
"use strict";

const COLUMN_ROLES = form.dataset.roles.split(" ");

/** Return whether several columns can have this role at once. */
function roleAllowsSeveralColumns(role) {
  return fields[role].type === "textarea";
}

/** Give a column one role, remove it from every other role, and refresh the results. */
function assignColumnRole(columnName, newRole) {
  const previousTarget = fields.target.value;
  for (const role of COLUMN_ROLES) {
    const names = linesOf(fields[role]).filter((name) => name !== columnName);
    if (role === newRole) names.push(columnName);
    const value = roleAllowsSeveralColumns(role) ? names.join("\n") : names.at(-1);
    setFieldValue(fields[role], value ?? "");
  }
  if (fields.target.value === previousTarget) scheduleRefresh();
  else handleFieldEdit(fields.target);
}

/** Apply the role that is selected in a column's menu, if it has not been applied yet. */
function confirmColumnRole(select) {
  if (!("unconfirmed" in select.dataset)) return;
  delete select.dataset.unconfirmed;
  assignColumnRole(select.dataset.column, select.value);
}

// Arrow keys select each item that they pass. A role that only one column can have would be taken
// from another column on the way, so it waits for Enter, or for the focus to leave the menu.
let isMovingByKeyboard = false;
const roleMenus = byId("columns");
roleMenus.onpointerdown = () => (isMovingByKeyboard = false);
roleMenus.onkeydown = (event) => (isMovingByKeyboard = !event.altKey && !isActivationKey(event));
roleMenus.onkeyup = ({ key, target }) => {
  isMovingByKeyboard = false;
  if (key === "Enter") confirmColumnRole(target);
};
roleMenus.onchange = ({ target }) => {
  target.dataset.unconfirmed = "";
  const isExclusiveRole = target.value && !roleAllowsSeveralColumns(target.value);
  if (!(isMovingByKeyboard && isExclusiveRole)) confirmColumnRole(target);
};
roleMenus.addEventListener("focusout", ({ target }) => confirmColumnRole(target));
