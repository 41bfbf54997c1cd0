// A service worker that keeps a copy of the site. Each build changes it, and so renews the copy.
const home = registration.scope;
const cacheName = `id3 ${home} ${BUILT.version}`; // several sites may share a host
const SECONDS_OF_PATIENCE = 4;

addEventListener("install", (event) => event.waitUntil(keepCopy()));
addEventListener("activate", (event) => event.waitUntil(dropOlderCopies()));
addEventListener("fetch", (event) => {
  const file = event.request.url.split(/[?#]/)[0].replace(home, "") || "index.html";
  if (BUILT.files.includes(file)) event.respondWith(answer(file, event.request));
});

async function keepCopy() {
  const cache = await caches.open(cacheName);
  await cache.addAll(BUILT.files.map((file) => new Request(file, { cache: "no-cache" })));
  await skipWaiting();
}

async function dropOlderCopies() {
  for (const name of await caches.keys()) {
    if (name.startsWith(`id3 ${home} `) && name !== cacheName) await caches.delete(name);
  }
  await clients.claim();
}

// A version's files never change. The page is asked for first, as it may name a newer version.
async function answer(file, request) {
  const kept = await caches.match(file, { cacheName });
  if (!kept) return fetch(request);
  if (file.startsWith(BUILT.version)) return kept;
  const fresh = await fetch(file, { cache: "no-cache", signal: AbortSignal.timeout(SECONDS_OF_PATIENCE * 1000) })
    .then((response) => (response.ok ? response.blob() : null))
    .catch(() => null);
  // Made afresh, as some hosts redirect index.html, and a browser refuses a page that came so.
  return new Response(fresh ?? kept.body, { headers: { "Content-Type": kept.headers.get("Content-Type") } });
}
