// Starts Python in a worker, and defines answerInBrowser, which passes the page's requests to it.
{
  const TYPES = { js: "text/javascript", wasm: "application/wasm" }; // which a host may not know
  const PIXELS_PER_PIXEL = 1.5; // 144 to the inch, as the command draws
  const LONGEST_SIDE = 16_384; // of a canvas
  const MOST_PIXELS = 60e6;

  const folder = new URL(".", document.currentScript.src);
  const loading = document.getElementById("loading");

  let isAsked = false;
  let python = startPython(); // a promise of the worker
  python.then(useIdleTime, () => (python = null)); // the first request will try again

  globalThis.answerInBrowser = async (address, form) => {
    if (address === "results" && isExample(form)) return new Response(BUILT.example.answer);
    if (location.protocol === "file:") throw advise("This page needs a web server. In its folder, run: python -m http.server");
    isAsked = true;
    const response = await askPython(address, form);
    const isPng = address.endsWith(".png") && response.headers.has("Content-Disposition");
    return isPng ? new Response(await painted(await response.text()), response) : response;
  };

  function isExample(form) {
    const given = [...form].filter(([name, value]) => name !== "dialect" && (value.name ?? value));
    return given.length === 1 && form.get("table") === BUILT.example.table;
  }

  async function askPython(address, form) {
    const request = new Response(form);
    const message = { address, type: request.headers.get("Content-Type"), body: await request.arrayBuffer() };
    python ??= startPython();
    const asked = python;
    try {
      const [status, headers, content] = await call(await asked, message);
      return new Response(content, { status, headers });
    } catch (error) {
      if (python === asked) python = null; // the next request starts another
      throw advise(`Python stopped: ${error.message}. Reload the page to try again, or install id3 and use id3 serve.`);
    }
  }

  // A worker that has failed once is ended, with whatever else it was asked.
  function call(worker, message) {
    return new Promise((resolve, reject) => {
      const { port1, port2 } = new MessageChannel();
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

  // The worker starts from a blob, which holds it to the page's content security policy. The page
  // does the fetching, as not every browser gives such a worker the offline copy.
  async function startPython() {
    loading.hidden = false;
    try {
      const files = await fetchFiles(loading.querySelector("progress"));
      const worker = new Worker(URL.createObjectURL(files["worker.js"]), { type: "module" });
      await call(worker, { files });
      // Only now, so that it takes its copy from the browser's cache.
      navigator.serviceWorker?.register("offline.js").catch(console.warn);
      return worker;
    } finally {
      loading.hidden = true;
    }
  }

  async function fetchFiles(bar) {
    Object.assign(bar, { max: Object.values(BUILT.sizes).reduce((sum, size) => sum + size), value: 0 });

    async function fetchFile(name) {
      const response = await fetch(new URL(name, folder)).catch(() => null);
      if (!response?.ok) throw new Error(`${name} could not be fetched`);
      const counter = new TransformStream({
        transform(chunk, onward) {
          bar.value += chunk.length;
          onward.enqueue(chunk);
        },
      });
      const content = await new Response(response.body.pipeThrough(counter)).arrayBuffer();
      return [name, new Blob([content], { type: TYPES[name.split(".").pop()] })];
    }

    const files = await Promise.all(Object.keys(BUILT.sizes).map(fetchFile));
    bar.removeAttribute("value"); // from here it shows only that work goes on
    return Object.fromEntries(files);
  }

  // A first answer is the slowest, so get one over while the user reads the page.
  function useIdleTime() {
    if (isAsked) return;
    const form = new FormData();
    form.set("table", BUILT.example.table);
    askPython("results", form).catch(console.warn);
  }

  async function painted(svg) {
    const image = new Image();
    image.src = `data:image/svg+xml,${encodeURIComponent(svg)}`;
    await image.decode();
    const { width, height } = image;
    const scale = Math.min(PIXELS_PER_PIXEL, LONGEST_SIDE / Math.max(width, height), Math.sqrt(MOST_PIXELS / width / height));
    if (scale < PIXELS_PER_PIXEL / 2) throw advise("The picture is too large for a PNG. Download it as SVG.");
    const canvas = new OffscreenCanvas(width * scale, height * scale);
    canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
    return canvas.convertToBlob();
  }
}
