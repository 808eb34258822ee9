// Imports a parser's file, and does so anew after a call that has left some state. Installed packages stay.
// `importing` is import(), which code that has no file cannot call itself.
"use strict";
const modules = require("node:module");
const { dirname } = require("node:path");
const { pathToFileURL } = require("node:url");
const { types } = require("node:util");

// Node never frees an ES module.
const maxImports = 2000;

/** Gives an ES module of the project a new URL for each import. It also runs in the hooks' thread, from its text. */
function freshly() {
  let query = "";
  let own = "";
  return (specifier, resolved) => {
    const asked = /^(file:.*\/)[^/]*(\?runparity=\d+)$/.exec(specifier);
    if (asked) [, own, query] = asked;
    const isOwn = !resolved.url.replace(own, "/").includes("/node_modules/");
    return isOwn && /^file:[^?]*$/.test(resolved.url) ? { ...resolved, url: resolved.url + query } : resolved;
  };
}

function hookImports() {
  if (modules.registerHooks) {
    const fresh = freshly();
    const resolve = (specifier, context, next) => {
      const resolved = next(specifier, context);
      return [...context.conditions].includes("import") ? fresh(specifier, resolved) : resolved;
    };
    modules.registerHooks({ resolve });
  } else if (modules.register) {
    const hooks = `const fresh = (${freshly})();
      export const resolve = async (specifier, context, next) => fresh(specifier, await next(specifier, context));`;
    modules.register(`data:text/javascript,${encodeURIComponent(hooks)}`);
  }
}

let imports = 0;

/** A parser that is itself installed counts its own folder as the project. */
const isOwn = (path, file) => !/[\\/]node_modules[\\/]/.test(path.replace(dirname(file), ""));

/** The project's CommonJS modules. */
const ownModules = (file) => Object.keys(require.cache).filter((path) => isOwn(path, file));

async function importAnew(file) {
  for (const path of ownModules(file)) delete require.cache[path];
  const namespace = await importing(`${pathToFileURL(file)}?runparity=${++imports}`);
  // Node finds only some names of a CommonJS module.
  const common = require.cache[file]?.exports;
  if (common === undefined || types.isModuleNamespaceObject(common)) return { ...namespace };
  const inherited = (typeof common === "object" ? methodsOf(common) : []).map((name) => [name, common[name]]);
  return { default: common, ...Object.fromEntries(inherited), ...common };
}

/** Nothing unloads an ES module that was required, nor one under a Node that has no hooks. */
function canImportAnew(file) {
  const required = ownModules(file).some((path) => types.isModuleNamespaceObject(require.cache[path].exports));
  return Boolean(modules.register) && !required && imports < maxImports;
}

function methodsOf(object) {
  const names = [];
  for (let at = object; at && at !== Object.prototype && at !== Function.prototype; at = Object.getPrototypeOf(at)) {
    const members = Object.entries(Object.getOwnPropertyDescriptors(at));
    names.push(...members.filter(([, { value }]) => typeof value === "function").map(([name]) => name));
  }
  return [...new Set(names)].filter((name) => name !== "constructor");
}

function whyNotLoaded(error) {
  const missing = /^Cannot find (?:package|module) '([^']+)'/.exec(error?.message)?.[1];
  if (missing && /^[\w@]/.test(missing) && !/^\w:/.test(missing)) {
    return `it needs the package ${missing}, which is not installed: run \`npm install\``;
  }
  if (missing) return "it imports a file that is not there: correct the path, with its extension, or build that file";
  if (/^ERR_UNKNOWN_FILE_EXTENSION|^ERR_UNSUPPORTED_.*TYPE/.test(error?.code)) {
    return `Node ${process.versions.node} cannot run it as it is: compile it, and name the JavaScript file`;
  }
  if (error instanceof SyntaxError) return `Node ${process.versions.node} finds a syntax error: fix it`;
  return "importing it threw: fix that, or move what only a script should do out of the module";
}

Object.assign(exports, { hookImports, importAnew, canImportAnew, isOwn, methodsOf, whyNotLoaded });
