// Tells whether a call has changed anything that the parser can reach: a variable of a module, a property, an entry.
//
// V8's inspector shows what a function closes over, and an object's private fields. If all that is as it was, the next
// call cannot tell this import from a new one. An object that hides its state, such as a WeakMap, counts as changed.
"use strict";
const { Session } = require("node:inspector");
const Module = require("node:module");
const { isAbsolute } = require("node:path");
const { fileURLToPath } = require("node:url");
const { types } = require("node:util");
const { isOwn } = require("./loading.cjs");

// Beyond these, to import again is quicker than to look.
const maxObjects = 20_000;
const maxInspected = 100;
const plainKinds = /^(Object|Array|RegExp|Map|Set|Module|.*Function)$/;

const session = new Session();
/** The path of each of the project's scripts, by the inspector's id. */
const ownScripts = new Map();
/** The ids of those, and of the scripts of installed packages. The others are Node's. */
const scriptsOnDisk = new Set();
const loadedBuiltIns = [];
/** Values pass to and from the inspector through this. */
const tray = { objectId: "", values: [] };

/** A session in the same thread answers at once. */
function ask(method, parameters) {
  let answer;
  session.post(method, parameters, (_, result) => (answer = result));
  return answer;
}

function connect(file) {
  session.connect();
  session.on("Debugger.scriptParsed", ({ params: { scriptId, url } }) => {
    const path = url.startsWith("file:") ? fileURLToPath(url) : url;
    if (Module.builtinModules.includes(url.replace(/^node:/, ""))) loadedBuiltIns.push(url);
    if (!isAbsolute(path)) return;
    scriptsOnDisk.add(scriptId);
    if (isOwn(path, file)) ownScripts.set(scriptId, path);
  });
  ask("Debugger.enable");
  ask("Debugger.setSkipAllPauses", { skip: true });
  globalThis.runparityTray = tray;
  tray.objectId = ask("Runtime.evaluate", { expression: "runparityTray" }).result.objectId;
  delete globalThis.runparityTray;
}

const onTray = (functionDeclaration, given) =>
  ask("Runtime.callFunctionOn", { objectId: tray.objectId, functionDeclaration, arguments: given }).result;

/** The script of a function, the scopes that it closes over but for the global one, and its or an object's secrets. */
function inspect(objectId) {
  const shown = ask("Runtime.getProperties", { objectId, ownProperties: true });
  const members = [...(shown.internalProperties ?? []), ...(shown.privateProperties ?? [])].filter((one) => one.value);
  const find = (pattern) => members.filter(({ name }) => pattern.test(name)).map(({ value }) => value);
  const [scopeList = {}] = find(/^\[\[Scopes/);
  const wanted = [scopeList, ...find(/^#|^\[\[(TargetFunction|Bound)/)];
  onTray("function (...values) { this.values = values }", wanted);
  const [scopes = [], ...secrets] = tray.values;
  const script = find(/^\[\[FunctionLocation/)[0]?.value.scriptId;
  return { script, scopes: Array.from(scopes).slice(0, -1), secrets };
}

const kindOf = (value) => Object.prototype.toString.call(value).slice("[object ".length, -1);

function membersOf(value) {
  const properties = Reflect.ownKeys(value).flatMap((key) => {
    const { value: held, get, set } = Object.getOwnPropertyDescriptor(value, key);
    return [key, held, get, set];
  });
  return types.isMap(value) || types.isSet(value) ? [...properties, ...[...value.entries()].flat()] : properties;
}

/** What Node and the installed packages export stays, whether or not the parser is imported again. */
function installedExports(file) {
  const installed = Object.values(require.cache).filter(({ filename }) => filename && !isOwn(filename, file));
  const exported = [...installed.map(({ exports }) => exports), ...loadedBuiltIns.map(require)];
  return exported.flatMap((one) => (Object(one) === one ? [one, ...membersOf(one)] : []));
}

/** Returns a way to read what only the inspector shows, if there is any. `watched` has the ES modules that are read. */
function hiddenIn(value, watched) {
  tray.values = [value];
  const { objectId } = onTray("function () { return this.values[0] }");
  const { script, scopes, secrets } = inspect(objectId);
  const inModule = scopes.at(-1)?.description === "Module";
  const skipsModule = !scriptsOnDisk.has(script) || (inModule && (watched.has(script) || !ownScripts.has(script)));
  watched.add(script);
  const depth = Math.max(0, scopes.length - (skipsModule ? 1 : 0));
  if (depth + secrets.length === 0) return undefined;
  return () => {
    const now = inspect(objectId);
    return [...now.scopes.slice(0, depth).flatMap(({ object }) => Object.values(object)), ...now.secrets];
  };
}

/** Returns ways to read all that the parser can reach, or nothing if some of that cannot be read. */
function readersFrom(parser, file) {
  const seen = new Set([globalThis, process, console, require.cache, Object.prototype, Function.prototype]);
  for (const value of installedExports(file)) seen.add(value);
  const [shown, hidden, watched, waiting] = [[], [], new Set(), [parser]];
  for (const value of waiting) {
    if (Object(value) !== value || seen.has(value) || value instanceof Module) continue;
    seen.add(value);
    const showsItsState = !types.isProxy(value) && plainKinds.test(kindOf(value));
    if (!showsItsState || shown.length > maxObjects || hidden.length > maxInspected) return undefined;
    const parent = Object.getPrototypeOf(value);
    const inherits = parent && parent !== Object.prototype && /^(Object|Function)$/.test(kindOf(parent));
    const readHidden = (inherits || typeof value === "function") && hiddenIn(value, watched);
    shown.push(() => membersOf(value));
    if (readHidden) hidden.push(readHidden);
    for (const member of [...membersOf(value), ...(readHidden ? readHidden() : []), inherits && parent]) {
      waiting.push(member);
    }
  }
  return [...shown, ...hidden];
}

/** Returns a function that tells whether the parser may be otherwise than it is now. */
function watch(parser, file) {
  connect(file);
  const readers = readersFrom(parser, file);
  if (!readers) return () => true;
  const look = () => [ownScripts.size, ...readers.flatMap((read) => read())];
  const first = look();
  return () => {
    const now = look();
    return now.length !== first.length || now.some((value, i) => !Object.is(value, first[i]));
  };
}

const ownFiles = () => [...ownScripts.values()];

Object.assign(exports, { ownFiles, watch });
