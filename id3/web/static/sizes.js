// The chart of accuracy against the number of leaves. Choosing a point sets Max leaves.
"use strict";

// The curve of a textbook tree needs a search of its own, so it waits until someone can see it.
const curveObserver = new IntersectionObserver(loadCurveIfVisible);

/** Request the size curve and show it, if the observer's entries say that it has come into view. */
async function loadCurveIfVisible(entries) {
  const container = entries.find((entry) => entry.isIntersecting)?.target;
  if (!container || !isUpToDate(resultsPanel)) return;
  curveObserver.disconnect();
  const { html, error } = await submitForm("sizes", resultsPanel);
  setHtml(container, error ?? html.sizes);
}

/** Clear the options that the search for a small tree cannot use, and tell the user which they were. */
function resetOptionsUnknownToSearch() {
  const conflicting = [fields.criterion, fields.prune, fields.split].filter((field) => field.value);
  const labels = conflicting.map((field) => field.dataset.label);
  for (const field of conflicting) field.value = "";
  const validationBox = tableBoxNamed("validation");
  if (holdsUserTable(validationBox)) {
    labels.push("Validation table");
    replaceTableText(validationBox, "");
  }
  if (labels.length) {
    showBriefNotice(`The trees on the curve do not use these options, so they were reset: ${labels.join(", ")}.`);
  }
}

/** Handle a click or a key press on a point of the curve by setting Max leaves to that size. */
function chooseTreeSize(event) {
  const point = event.target.closest("[data-leaves]");
  if (!point || (event.type === "keydown" && !isActivationKey(event))) return;
  event.preventDefault();
  const { leaves } = point.dataset;
  resultsPanel.afterNextResponse = () => document.querySelector(`#curve [data-leaves="${leaves}"][tabindex]`)?.focus();
  resetOptionsUnknownToSearch();
  applyOption("max_leaf_nodes", leaves);
}

document.addEventListener("treeshown", () => {
  curveObserver.disconnect();
  const pendingCurve = document.querySelector("#curve[data-pending]");
  if (pendingCurve) curveObserver.observe(pendingCurve);
});
byId("results").addEventListener("click", chooseTreeSize);
byId("results").addEventListener("keydown", chooseTreeSize);
