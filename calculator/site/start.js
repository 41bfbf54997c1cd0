// Starts Python in a worker, and defines answerInBrowser, which passes the page's requests to it.
// The build defines BUILT, with the example's answer and the size of each file to fetch.
{
  // A host may not know these types, and the browser refuses code that has the wrong type.
  const MEDIA_TYPES = { js: "text/javascript", wasm: "application/wasm" };
  const PNG_SCALE = 1.5; // This gives 144 pixels to the inch, as the command does.
  const MAX_CANVAS_SIDE = 16_384; // Browsers may refuse a canvas with a longer side.
  const MAX_CANVAS_PIXELS = 60e6; // A larger canvas could exhaust the memory of a tab.

  const folder = new URL(".", document.currentScript.src);
  const loading = document.getElementById("loading");

  let hasUserRequest = false;
  let python = startPython(); // A promise of the worker.
  python.then(warmUpPython, () => (python = null)); // After a failure, the first request tries again.

  /** Return the Response to a form, as `id3 serve` would give it for the same address. */
  globalThis.answerInBrowser = async (address, form) => {
    if (address === "results" && isExample(form)) return new Response(BUILT.example.answer);
    if (location.protocol === "file:") throw errorForUser("This page needs a web server. In its folder, run: python -m http.server");
    hasUserRequest = true;
    const response = await askPython(address, form);
    const isPng = address.endsWith(".png") && response.headers.has("Content-Disposition");
    return isPng ? new Response(await svgToPng(await response.text()), response) : response;
  };

  /** Return whether a FormData holds the example table and no options. */
  function isExample(form) {
    const given = [...form].filter(([name, value]) => name !== "dialect" && (value.name ?? value));
    return given.length === 1 && form.get("table") === BUILT.example.table;
  }

  /** Send a form to Python, starting the worker if necessary, and return the Response. */
  async function askPython(address, form) {
    const request = new Response(form);
    const message = { address, type: request.headers.get("Content-Type"), body: await request.arrayBuffer() };
    python ??= startPython();
    const workerPromise = python;
    try {
      const [status, headers, content] = await callWorker(await workerPromise, message);
      return new Response(content, { status, headers });
    } catch (error) {
      if (python === workerPromise) python = null; // The next request starts another worker.
      throw errorForUser(`Python stopped: ${error.message}. Reload the page to try again, or install id3 and use id3 serve.`);
    }
  }

  /** Post a message to a worker, and return a promise of its reply. A worker that fails is ended. */
  function callWorker(worker, message) {
    return new Promise((resolve, reject) => {
      const { port1, port2 } = new MessageChannel();
      /** End the worker, and reject the promise with the message of an error event. */
      const fail = (event) => {
        worker.terminate();
        reject(new Error(event.message ?? "the browser could not start it"));
      };
      worker.addEventListener("error", fail);
      port1.onmessage = ({ data: { result, failure } }) => {
        if (failure) worker.dispatchEvent(new ErrorEvent("error", { message: failure }));
        else resolve(result);
        worker.removeEventListener("error", fail);
        port1.close();
      };
      worker.postMessage(message, [port2]);
    });
  }

  /**
   * Fetch Python's files, load them into a new worker, and return the worker.
   *
   * The worker starts from a blob, so the page's content security policy applies to it. The page
   * does the fetching, because not every browser gives such a worker the offline copy.
   */
  async function startPython() {
    loading.hidden = false;
    try {
      const files = await fetchFiles(loading.querySelector("progress"));
      const worker = new Worker(URL.createObjectURL(files["worker.js"]), { type: "module" });
      await callWorker(worker, { files });
      // The service worker starts only now, so that it takes its copy from the browser's cache.
      navigator.serviceWorker?.register("offline.js").catch(console.warn);
      return worker;
    } finally {
      loading.hidden = true;
    }
  }

  /** Fetch every file that Python needs, update a progress bar, and return the Blobs by name. */
  async function fetchFiles(bar) {
    Object.assign(bar, { max: Object.values(BUILT.sizes).reduce((sum, size) => sum + size), value: 0 });

    /** Fetch one file while adding its bytes to the progress bar, and return [name, Blob]. */
    async function fetchFile(name) {
      const response = await fetch(new URL(name, folder)).catch(() => null);
      if (!response?.ok) throw new Error(`${name} could not be fetched`);
      const counter = new TransformStream({
        /** Add the size of a chunk to the progress bar, and pass the chunk on. */
        transform(chunk, controller) {
          bar.value += chunk.length;
          controller.enqueue(chunk);
        },
      });
      const content = await new Response(response.body.pipeThrough(counter)).arrayBuffer();
      return [name, new Blob([content], { type: MEDIA_TYPES[name.split(".").pop()] })];
    }

    const files = await Promise.all(Object.keys(BUILT.sizes).map(fetchFile));
    bar.removeAttribute("value"); // From now on the bar shows only that work continues.
    return Object.fromEntries(files);
  }

  /** Calculate the example while the user reads the page, because Python's first run is the slowest. */
  function warmUpPython() {
    if (hasUserRequest) return;
    const form = new FormData();
    form.set("table", BUILT.example.table);
    askPython("results", form).catch(console.warn);
  }

  /** Return a PNG Blob of an SVG picture, scaled down if it is too large for a canvas. */
  async function svgToPng(svg) {
    const image = new Image();
    image.src = `data:image/svg+xml,${encodeURIComponent(svg)}`;
    await image.decode();
    const { width, height } = image;
    const scale = Math.min(PNG_SCALE, MAX_CANVAS_SIDE / Math.max(width, height), Math.sqrt(MAX_CANVAS_PIXELS / width / height));
    if (scale < PNG_SCALE / 2) throw errorForUser("The picture is too large for a PNG. Download it as SVG.");
    const canvas = new OffscreenCanvas(width * scale, height * scale);
    canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
    return canvas.convertToBlob();
  }
}
