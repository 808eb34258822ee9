// Turns what a parser returns into what it would have printed.
"use strict";
const { types } = require("node:util");

async function plain(value) {
  value = await value;
  if (typeof value === "symbol") return value.description;
  if (typeof value === "bigint") return Number(value);
  if (typeof value === "function") return undefined;
  if (value === null || typeof value !== "object") return value;
  if (types.isNativeError(value)) return value.message;
  if (types.isMap(value)) {
    const entries = await all(value);
    const map = Object.fromEntries(entries.map(([key, item]) => [keyText(key), item]));
    if (Object.keys(map).length === value.size) return map;
    throw new TypeError("two keys of the result have the same text, so one would hide the other: return a list");
  }
  if (typeof value.toJSON === "function") return value.toJSON();
  if (value[Symbol.iterator] || value[Symbol.asyncIterator]) return all(value);
  return Object.fromEntries(await all(Object.entries(value)));
}

async function all(items) {
  const list = [];
  for await (const item of items) list.push(await plain(item));
  return list;
}

const keyText = (key) => (Object(key) === key ? Object.values(key).map(keyText).join("::") : String(key));

/** A text stays as it is, since it may be JSON, TAP or XML. */
async function printed(result) {
  return typeof result === "string" || Buffer.isBuffer(result) ? result : JSON.stringify((await plain(result)) ?? null);
}

Object.assign(exports, { printed });
