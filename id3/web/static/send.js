// The one way from the calculator to Python. A site with no server replaces this function.
"use strict";

// Takes a relative address and a FormData, and gives a promise of a Response.
function send(address, body) {
  return fetch(address, { method: "POST", body });
}
