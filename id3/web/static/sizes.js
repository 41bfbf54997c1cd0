// The size curve, where choosing a point sets the leaves.
"use strict";

// A textbook tree's curve takes a search of its own, so it waits until someone can see it.
const curveWatcher = new IntersectionObserver(async (entries) => {
  const target = entries.find((entry) => entry.isIntersecting)?.target;
  if (!target || !isCurrent(results)) return;
  curveWatcher.disconnect();
  const { html, error } = await ask("sizes", results);
  fill(target, error ?? html.sizes);
});

document.addEventListener("treeshown", () => {
  curveWatcher.disconnect();
  const curve = byId("curve"); // a small table has none
  if (curve && "later" in curve.dataset) curveWatcher.observe(curve);
});

// The curve shows trees from the search, which uses information gain and does its own pruning.
function resetOptionsUnknownToSearch() {
  const conflicting = [fields.criterion, fields.prune, fields.split].filter((field) => field.value);
  const names = conflicting.map((field) => field.dataset.label);
  for (const field of conflicting) field.value = "";
  if (holdsOwnTable(boxNamed("validation"))) {
    names.push("Validation table");
    replaceText(boxNamed("validation"), "");
  }
  if (names.length) notify(`The trees on the curve do not use these options, so they were reset: ${names.join(", ")}.`);
}

function chooseSize(event) {
  const point = event.target.closest("[data-leaves]");
  if (!point || (event.type === "keydown" && !["Enter", " "].includes(event.key))) return;
  event.preventDefault();
  const { leaves } = point.dataset;
  results.onshown = () => document.querySelector(`#curve [data-leaves="${leaves}"][tabindex]`)?.focus();
  resetOptionsUnknownToSearch();
  apply("max_leaf_nodes", leaves);
}

byId("results").addEventListener("click", chooseSize);
byId("results").addEventListener("keydown", chooseSize);
