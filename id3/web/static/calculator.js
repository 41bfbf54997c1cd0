// Sends the form and swaps in the results. The page is never reloaded, so nothing typed is lost.
"use strict";

const form = document.getElementById("form");
const view = document.getElementById("view");
const { table, file, target, calculate } = form.elements;
let shown = new FormData(form); // what the results on the page came from
let latest = 0;

function complain(message) {
  document.getElementById("message").textContent = message;
  table.setAttribute("aria-invalid", Boolean(message));
  if (message.includes(" --")) document.getElementById("more").open = true;
}

async function post(address, body) {
  if (body.get("file").size + new Blob([body.get("table")]).size > Number(form.dataset.limit)) {
    throw new Error(`The calculator takes up to ${form.dataset.limit / 2 ** 20} MB. For more, use id3 report.`);
  }
  return fetch(address, { method: "POST", body }).catch(() => {
    throw new Error("The table could not be sent. Is id3 serve still running? If the file has changed, choose it again.");
  });
}

form.onsubmit = async (event) => {
  event.preventDefault();
  const body = new FormData(form);
  const request = ++latest;
  view.setAttribute("aria-busy", "true");
  calculate.textContent = "Calculating…";
  const result = await post("/", body).then((response) => response.json(), (error) => ({ error: error.message }));
  if (request !== latest) return;
  view.setAttribute("aria-busy", "false");
  calculate.textContent = "Calculate";
  if (result.names) {
    const kept = result.names.includes(target.value) ? target.value : "";
    target.replaceChildren(target.options[0], ...result.names.map((name) => new Option(name, name)));
    target.value = kept;
  }
  complain(result.error ?? "");
  document.getElementById("notes").textContent = (result.notes ?? []).join(" ");
  view.classList.toggle("stale", Boolean(result.error));
  if (result.error) return;
  shown = body;
  view.innerHTML = result.html;
  startView();
};

table.oninput = () => (file.value = ""); // whichever was touched last is the table
table.onkeydown = (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) form.requestSubmit();
};
table.onpaste = () => setTimeout(() => form.requestSubmit());
form.onchange = (event) => {
  table.style.opacity = file.value ? 0.45 : 1;
  if (event.target !== table) form.requestSubmit();
};

for (const button of document.querySelectorAll("[data-download]")) {
  button.onclick = async () => {
    try {
      const response = await post(`/download/${button.dataset.download}`, shown);
      if (!response.ok) throw new Error((await response.json()).error);
      const link = document.createElement("a");
      link.href = URL.createObjectURL(await response.blob());
      link.download = `tree.${button.dataset.download}`;
      link.click();
      setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
    } catch (error) {
      complain(error.message);
    }
  };
}
