// Finds a parser among the exports of a module, by its name or by a glob.
"use strict";
const fs = require("node:fs");
const { importAnew, methodsOf } = require("./loading.cjs");

/** The parser is not there, or is no function. */
class Absent extends Error {}

const isClass = (value) => typeof value === "function" && /^class\b/.test(Function.prototype.toString.call(value));

/** Maps each export, and each method as Class.method, to its function. */
function functionsOf(exported) {
  const found = new Map();
  for (const [name, value] of Object.entries(exported)) {
    if (typeof value === "function" && !isClass(value)) found.set(name, value);
    for (const holder of [value, value?.prototype].filter((one) => Object(one) === one && !isBuiltIn(one))) {
      for (const method of methodsOf(holder)) found.set(`${name}.${method}`, holder[method]);
    }
  }
  return found;
}

const isBuiltIn = (value) => typeof value === "object" && Object.prototype.toString.call(value) !== "[object Object]";

function construct(Class) {
  try {
    return new Class();
  } catch (error) {
    // A constructor may insist on its arguments. If the method needs what that would have set, it fails there.
    const get = (members, name, instance) => {
      if (name in members || typeof name === "symbol") return Reflect.get(members, name, instance);
      throw new TypeError(`this.${name} is not set, as new ${Class.name}() threw "${error?.message}": ${passReal}`);
    };
    return Object.create(new Proxy(Class.prototype, { get }));
  }
}

const passReal = "add a default, or export a function of your own that passes a real value";

/** What to do about an error that may come of an argument that we left out. Empty for any other. */
function adviceOn(error, { owner, method }) {
  const leftOut = method.length > 1 || (isClass(owner?.constructor) && owner.constructor.length > 0);
  const mayBeOurs = leftOut && error instanceof TypeError && error.message.includes("undefined");
  return mayBeOurs ? `\nrunparity gives only the log: ${passReal}` : "";
}

function lookUp(exported, name) {
  const known = [...functionsOf(exported).keys()];
  if (!name.includes(".") && !(name in exported)) {
    const methods = known.filter((one) => one.endsWith(`.${name}`));
    const named = methods.length > 1 ? methods.filter((one) => !one.startsWith("default.")) : methods;
    if (named.length > 1) throw new Absent(`several exports have ${name}: name one of ${named.join(", ")}`);
    // As in `module.exports = function parse`, or `export default class Parser`.
    name = named[0] ?? (exported.default?.name === name ? "default" : name);
  }
  const [first, ...rest] = name.split(".");
  let owner = exported.default?.[first] === exported[first] ? exported.default : undefined;
  let found = exported[first] ?? (exported.default?.name === first ? exported.default : undefined);
  for (const part of rest) {
    owner = typeof found === "function" && !(part in found) && found.prototype ? construct(found) : found;
    found = owner?.[part];
  }
  if (isClass(found)) throw new Absent(`${name} is a class: name its method, as in ${name}.parse`);
  if (typeof found !== "function") throw Object.assign(new Absent(), { names: known });
  return { owner, method: found };
}

const globMarks = { "*": "[^.]*", "?": "[^.]", "[!": "[^" };

/** One name for each function of the file itself that matches. Methods count as in runparity_names.py. */
async function matching(file, pattern) {
  const source = fs.readFileSync(file, "utf8");
  // Node blanks the types of TypeScript, and moves nothing.
  const isOwn = (text) => source.includes(text) || (/\.[cm]?ts$/.test(file) && appearsBlanked(text, source));
  const functions = [...functionsOf(await importAnew(file))].filter(([, one]) => isOwn(one.toString()));
  const find = (glob) => {
    const wanted = glob.replace(/[.$*?]|\[!/g, (mark) => globMarks[mark] ?? `\\${mark}`);
    const chosen = new Map();
    for (const [name, one] of functions.filter(([name]) => new RegExp(`^${wanted}$`).test(name))) {
      if (!chosen.has(one) || name === one.name) chosen.set(one, name);
    }
    return [...chosen.values()];
  };
  const [exports, methods] = [find(pattern), find(`*.${pattern}`)];
  if (exports.length > 0) return exports;
  return methods.length === 1 && methods[0].endsWith(`.${pattern}`) ? [pattern] : methods;
}

function appearsBlanked(text, source) {
  for (let at = source.indexOf(text[0]); at >= 0; at = source.indexOf(text[0], at + 1)) {
    let same = 0;
    while (same < text.length && (text[same] === " " || text[same] === source[at + same])) same++;
    if (same === text.length) return true;
  }
  return false;
}

Object.assign(exports, { Absent, adviceOn, lookUp, matching });
