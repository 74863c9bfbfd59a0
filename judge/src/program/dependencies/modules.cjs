// An `import` ignores NODE_PATH. This has Node try again from the folder that this file lies in, beside node_modules.

const here = JSON.stringify(require("node:url").pathToFileURL(__filename).href);
const hook = `export const resolve = (name, context, next) =>
    next(name, context).catch((error) =>
        /^[./]/.test(name) ? Promise.reject(error) : next(name, { ...context, parentURL: ${here} }));`;

// Node runs the hook on a thread of its own, where it loads this file too.
if (require("node:worker_threads").isMainThread) {
    require("node:module").register?.(`data:text/javascript,${encodeURIComponent(hook)}`);
}
