// The one way from the calculator to Python. The static site is built without this file.
"use strict";

// Takes a relative address and a FormData, and gives a promise of a Response.
function send(address, body) {
  return fetch(address, { method: "POST", body });
}
