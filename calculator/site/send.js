// Takes the place of the send.js of `id3 serve`. This version has no code that contacts a server
// with the table, so the table stays in the browser even if start.js cannot be loaded.
"use strict";

// Some hosts serve a folder's page without the final slash, which relative addresses need.
if (!/(\/|\/index|\.html)$/.test(location.pathname)) {
  history.replaceState(null, "", `${location.pathname}/${location.search}${location.hash}`);
}

/** Return an Error whose message the page will show to the user. */
function errorForUser(userMessage) {
  return Object.assign(new Error(userMessage), { userMessage });
}

// A promise of whether start.js could be loaded.
const isStartScriptLoaded = new Promise((resolve) => {
  const src = `${document.currentScript.dataset.folder}/start.js`;
  document.head.append(makeElement("script", { src, onload: () => resolve(true), onerror: () => resolve(false) }));
});

/** Pass a FormData to the Python that runs in this browser, and return a promise of the Response. */
async function send(address, form) {
  if (!(await isStartScriptLoaded) || !globalThis.answerInBrowser) {
    throw errorForUser("A part of the calculator (start.js) could not be loaded. Check your connection, and reload the page.");
  }
  return answerInBrowser(address, form);
}
