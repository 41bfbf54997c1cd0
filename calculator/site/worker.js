// The worker in which Python runs. Its first message brings Python's files, and every later message
// brings a request. Each message has a port for the reply.
let bridge;

onmessage = async ({ data, ports: [port] }) => {
  try {
    port.postMessage({ result: await (data.files ? loadPython(data.files) : answerRequest(data)) });
  } catch (error) {
    console.error(error);
    port.postMessage({ failure: error.type ?? error.message }); // A Python message is a whole traceback.
  }
};

/** Start Pyodide and Graphviz from Blobs given by file name, and import bridge.py. */
async function loadPython(files) {
  // Pyodide fetches its own files, so it is given the copies that the page has already fetched.
  globalThis.fetch = async (address) => new Response(files[String(address).split("/").pop()]);
  /** Import one of the files as a JavaScript module. */
  const importFile = (name) => import(URL.createObjectURL(files[name]));
  const { loadPyodide } = await importFile("pyodide.js");
  const { default: createPyodideModule } = await importFile("pyodide.asm.js");
  const { Graphviz } = await importFile("graphviz.js");

  const pyodide = await loadPyodide({ indexURL: `${location.origin}/`, createPyodideModule });
  pyodide.registerJsModule("wasm_graphviz", { graphviz: await Graphviz.load() });
  pyodide.unpackArchive(await files["packages.zip"].arrayBuffer(), "zip"); // This folder is on Python's path.
  bridge = pyodide.pyimport("bridge");
}

/** Pass a request to bridge.py, and return the response's status, headers and content. */
function answerRequest({ address, type, body }) {
  const inPython = bridge.answer_request(address, type, body);
  const copy = inPython.toJs();
  inPython.destroy();
  return copy;
}
