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
  if ("later" in byId("curve").dataset) curveWatcher.observe(byId("curve"));
});

function chooseSize(event) {
  const point = event.target.closest("[data-leaves]");
  if (!point || (event.type === "keydown" && !["Enter", " "].includes(event.key))) return;
  event.preventDefault();
  const { leaves } = point.dataset;
  results.onshown = () => document.querySelector(`#curve [data-leaves="${leaves}"][tabindex]`)?.focus();
  apply("max_leaf_nodes", leaves);
}

byId("results").addEventListener("click", chooseSize);
byId("results").addEventListener("keydown", chooseSize);
