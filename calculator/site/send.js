// Takes the place of the send.js of `id3 serve`. This version has no code that contacts a server
// with the table, so the table stays in the browser even if start.js cannot be loaded.
"use strict";

// Some hosts serve a folder's page without the final slash, which relative addresses need.
if (!/(\/|\/index|\.html)$/.test(location.pathname)) {
  history.replaceState(null, "", `${location.pathname}/${location.search}${location.hash}`);
}

// An error whose message the page shows to the user.
const advise = (advice) => Object.assign(new Error(advice), { advice });

const isStarted = new Promise((resolve) => {
  const src = `${document.currentScript.dataset.folder}/start.js`;
  document.head.append(make("script", { src, onload: () => resolve(true), onerror: () => resolve(false) }));
});

// Takes a relative address and a FormData, and returns a promise of a Response.
async function send(address, form) {
  if (!(await isStarted) || !globalThis.answerInBrowser) {
    throw advise("A part of the calculator (start.js) could not be loaded. Check your connection, and reload the page.");
  }
  return answerInBrowser(address, form);
}
