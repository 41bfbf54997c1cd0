// A service worker that keeps an offline copy of the site. The build defines BUILT, with the version
// and the list of files. Each build therefore changes this script, which renews the copy.
const siteAddress = registration.scope;
const cacheName = `id3 ${siteAddress} ${BUILT.version}`; // Several sites may share a host.
const NETWORK_TIMEOUT_SECONDS = 4; // On a slower connection, the offline copy is used.

addEventListener("install", (event) => event.waitUntil(cacheSiteFiles()));
addEventListener("activate", (event) => event.waitUntil(deleteOlderCaches()));
addEventListener("fetch", (event) => {
  const file = event.request.url.split(/[?#]/)[0].replace(siteAddress, "") || "index.html";
  if (BUILT.files.includes(file)) event.respondWith(respondWithFile(file, event.request));
});

/** Store every file of this version in the cache, and take over from the older service worker. */
async function cacheSiteFiles() {
  const cache = await caches.open(cacheName);
  await cache.addAll(BUILT.files.map((file) => new Request(file, { cache: "no-cache" })));
  await skipWaiting();
}

/** Delete the caches of this site's older versions, and take control of the open pages. */
async function deleteOlderCaches() {
  for (const name of await caches.keys()) {
    if (name.startsWith(`id3 ${siteAddress} `) && name !== cacheName) await caches.delete(name);
  }
  await clients.claim();
}

/**
 * Return the Response for one of the site's files. A versioned file never changes, so it comes from
 * the cache. Any other file is requested from the host first, because there may be a newer version.
 */
async function respondWithFile(file, request) {
  const cached = await caches.match(file, { cacheName });
  if (!cached) return fetch(request);
  if (file.startsWith(BUILT.version)) return cached;
  const fresh = await fetch(file, { cache: "no-cache", signal: AbortSignal.timeout(NETWORK_TIMEOUT_SECONDS * 1000) })
    .then((response) => (response.ok ? response.blob() : null))
    .catch(() => null);
  // The Response is new because some hosts redirect index.html, and browsers refuse a redirected one.
  return new Response(fresh ?? cached.body, { headers: { "Content-Type": cached.headers.get("Content-Type") } });
}
