// Runs a Python module in Pyodide under Node: node run.mjs WORK PROJECT MODULE [ARGUMENT...]
import { pathToFileURL } from "node:url";

const [work, project, ...argv] = process.argv.slice(2);
const { loadPyodide } = await import(pathToFileURL(`${work}/node_modules/pyodide/pyodide.mjs`));
const { Graphviz } = await import(pathToFileURL(`${work}/node_modules/@hpcc-js/wasm-graphviz/dist/index.js`));

const pyodide = await loadPyodide();
pyodide.mountNodeFS("/work", work);
pyodide.mountNodeFS("/project", project);
pyodide.registerJsModule("wasm_graphviz", { graphviz: await Graphviz.load() });
try {
  pyodide.runPython(
    `import runpy, sys
sys.path += ["/work/packages", "/project"]
sys.argv = argv
runpy.run_module(argv[0], run_name="__main__")`,
    { globals: pyodide.toPy({ argv }) },
  );
} catch (error) {
  console.error(error.message);
  process.exitCode = 1;
}
