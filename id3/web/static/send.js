// The only code that sends the form to the server. The static site is built without this file.
"use strict";

/** Post a FormData to a relative address of `id3 serve`, and return a promise of the Response. */
function send(address, body) {
  return fetch(address, { method: "POST", body });
}
