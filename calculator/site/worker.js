// Python's own thread. It is sent its files, and then requests, each with a port for the answer.
let bridge;

onmessage = async ({ data, ports: [port] }) => {
  try {
    port.postMessage({ result: await (data.files ? load(data.files) : answer(data)) });
  } catch (error) {
    console.error(error);
    port.postMessage({ failure: error.type ?? error.message }); // Python's message is a traceback
  }
};

async function load(files) {
  globalThis.fetch = async (address) => new Response(files[String(address).split("/").pop()]);
  const imported = (name) => import(URL.createObjectURL(files[name]));
  const { loadPyodide } = await imported("pyodide.js");
  const { default: createPyodideModule } = await imported("pyodide.asm.js");
  const { Graphviz } = await imported("graphviz.js");

  const pyodide = await loadPyodide({ indexURL: `${location.origin}/`, createPyodideModule });
  pyodide.registerJsModule("wasm_graphviz", { graphviz: await Graphviz.load() });
  pyodide.unpackArchive(await files["packages.zip"].arrayBuffer(), "zip"); // onto Python's path
  bridge = pyodide.pyimport("bridge");
}

function answer({ address, type, body }) {
  const inPython = bridge.answer(address, type, body);
  const copy = inPython.toJs();
  inPython.destroy();
  return copy;
}
