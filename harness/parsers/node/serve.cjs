// Answers runparity's requests, which worker.go describes.
"use strict";
const fs = require("node:fs");
const { devNull } = require("node:os");
const { sep } = require("node:path");
const { inspect, types } = require("node:util");
const { canImportAnew, hookImports, importAnew, whyNotLoaded } = require("./loading.cjs");
const { Absent, adviceOn, lookUp, matching } = require("./names.cjs");
const { printed } = require("./plain.cjs");
const { ownFiles, watch } = require("./state.cjs");

/** Without the frames of the loader and of Node. The message comes last, as a crash's last words. */
function theirStack(error) {
  const lines = (types.isNativeError(error) ? String(error.stack) : inspect(error)).split("\n");
  const isFrame = (line) => /^\s+at /.test(line);
  const frames = lines.filter((line) => isFrame(line) && !/\bnode:|\[eval\]|<runparity>|<anonymous>\)$/.test(line));
  const text = [...frames.reverse(), ...lines.filter((line) => !isFrame(line))].join("\n");
  const readsInput = error?.code === "EBADF" && error.syscall === "read";
  const hint = readsInput ? "\nthe log is the parser's first argument, and is not on standard input" : "";
  return text.replace(/\?runparity=\d+/g, "") + hint;
}

/** Moves the requests off descriptor 0, and leaves one there that cannot be read. */
function takeInput() {
  if (process.platform === "win32") return 0;
  const requests = fs.openSync("/dev/stdin", "r");
  fs.closeSync(0);
  fs.openSync(devNull, "w");
  return requests;
}

/** Reading blocks, so that no timer of the parser's runs between calls. */
function* requestsFrom(descriptor) {
  const chunk = Buffer.alloc(64 << 10);
  const more = () => Buffer.from(chunk.subarray(0, fs.readSync(descriptor, chunk) || process.reallyExit(0)));
  for (;;) {
    let held = more();
    while (!held.includes("\n")) held = Buffer.concat([held, more()]);
    const end = held.indexOf("\n");
    const request = JSON.parse(held.subarray(0, end));
    const parts = [held.subarray(end + 1)];
    for (let size = parts[0].length; size < request.size; size += parts.at(-1).length) parts.push(more());
    yield { ...request, body: Buffer.concat(parts) };
  }
}

async function serve(mark) {
  const requests = requestsFrom(takeInput());
  for (const stream of [process.stdout, process.stderr]) stream._handle?.setBlocking?.(true);
  const write = process.stdout.write.bind(process.stdout);
  const reply = (head, body = "") => {
    // verify learns from the coverage which modules were loaded, and this process does not end by itself.
    if (process.env.NODE_V8_COVERAGE) require("node:v8").takeCoverage();
    write(`\n${mark}${JSON.stringify({ ...head, size: Buffer.byteLength(body) })}\n`);
    write(body);
  };
  // What a parser logs is neither its result nor its complaint.
  process.stdout.write = (...given) => (given.find((one) => typeof one === "function")?.(), true);
  process.argv[1] = process.execPath; // a module may resolve it, to see whether it is the script
  hookImports();
  const globals = Object.keys(globalThis).length;
  const leftSomething = () =>
    Object.keys(globalThis).length > globals ||
    process.getActiveResourcesInfo().some((kind) => /Timeout|Immediate|Process/.test(kind));
  let interrupt;
  process.on("uncaughtException", (error) => interrupt(error));
  process.on("beforeExit", () => interrupt(new Error("its promise was never settled")));

  let target, parser, hasChanged;
  let isStale = false;
  const load = async () => lookUp(await importAnew(target.file), target.name);
  const steps = {
    list: async ({ file, name }) => [{ names: await matching(fs.realpathSync(file), name) }],
    async load({ file, name, checkout }) {
      target = { file: fs.realpathSync(file), name, checkout };
      parser = await load();
      hasChanged = watch(parser, target.file);
      return [{ takes: "text" }];
    },
    async parse({ env, body }) {
      Object.assign(process.env, env);
      if (isStale) parser = await load();
      const result = await printed(await parser.method.call(parser.owner, body.toString()));
      const stray = target.checkout && ownFiles().find((path) => path.startsWith(target.checkout + sep));
      return stray ? [{ failure: `loads ${stray} from the working tree: import it by a relative path` }] : [{}, result];
    },
  };
  const failed = (request, error) => {
    if (error instanceof Absent) return [{ absent: Boolean(error.names), names: error.names, failure: error.message }];
    const threw = `threw ${types.isNativeError(error) ? error.name : "a value"}`;
    if (request.do !== "parse") return [{ failure: whyNotLoaded(error) }, theirStack(error)];
    return [{ failure: threw }, theirStack(error) + adviceOn(error, parser)];
  };
  reply({});
  for (const request of requests) {
    let spent = false;
    const interrupted = new Promise((_, reject) => (interrupt = (error) => ((spent = true), reject(error))));
    const [head, body] = await Promise.race([steps[request.do](request), interrupted]).catch((e) => failed(request, e));
    if (request.do === "parse") {
      isStale ||= hasChanged();
      spent ||= leftSomething() || (isStale && !canImportAnew(target.file));
    }
    reply({ ...head, spent }, body);
  }
}

Object.assign(exports, { serve });
