// What the side reporters of Mocha, Jest, Vitest and Playwright share.
'use strict';
// Tests in this process may replace any of these later.
const { openSync, writeSync } = require('node:fs');
const { ChildProcess } = require('node:child_process');
const { relative } = require('node:path');
const { stripVTControlCharacters } = require('node:util');
const { MessagePort, Worker } = require('node:worker_threads');
const Module = require('node:module');
const { stringify } = JSON;
const { Buffer } = globalThis;
const root = process.cwd();

const MAX_TEXT = 256 * 1024;
const FRAME = /\n(?:[ \t]+at \S.*[)\d>]$|>? +\d+ ?\|(?: |$))/m;

// Calls found with the exports of the first module that is wanted, and then
// steps aside, so that it shows in no stack trace.
exports.whenLoaded = (name, isWanted, found) => {
  const load = Module._load;
  let waiting = true;
  Module._load = function hook(request, ...rest) {
    const loaded = load.call(this, request, ...rest);
    if (waiting && name.test(request) && isWanted(loaded)) {
      waiting = false;
      if (Module._load === hook) Module._load = load;
      found(loaded);
    }
    return loaded;
  };
};

// Takes the side file for this process. Workers, tests and the runs that they
// start then see the environment as it would have been.
exports.claim = (variable = 'RUNPARITY_SIDE') => {
  const { [variable]: path, RUNPARITY_PRELOAD: preload, RUNPARITY_REPORTS: reports, NODE_OPTIONS: options = '' } = process.env;
  delete process.env[variable];
  delete process.env.RUNPARITY_PRELOAD;
  delete process.env.RUNPARITY_REPORTS;
  const others = options.replace(` ${preload}`, '').replace(preload, '');
  if (others) process.env.NODE_OPTIONS = others;
  else delete process.env.NODE_OPTIONS;
  return path ? new Side(path, preload, reports) : null;
};

// Calls seen with each message that this process sends to a child, and the child's id.
exports.watchProcesses = (seen) => {
  const { spawn } = ChildProcess.prototype;
  ChildProcess.prototype.spawn = function (...args) {
    const status = spawn.apply(this, args);
    if (this.send) watchSending(this, 'send', (message) => seen(message, this.pid));
    return status;
  };
};

// The same for threads. A pool talks to each through its Worker, or through a port of its own.
exports.watchThreads = (seen) => {
  const ids = new WeakMap();
  let count = 0;
  for (const { prototype } of [Worker, MessagePort]) {
    watchSending(prototype, 'postMessage', (message, channel) => {
      if (!ids.has(channel)) ids.set(channel, `thread ${++count}`);
      seen(message, ids.get(channel));
    });
  }
};

function watchSending(owner, method, seen) {
  const send = owner[method];
  owner[method] = function (...args) {
    seen(args[0], this);
    return send.apply(this, args);
  };
}

const clean = (text) => stripVTControlCharacters(String(text ?? '').slice(0, MAX_TEXT));

// Divides an error at its first frame, as runparity's readers do.
exports.split = (error) => {
  const text = clean(error);
  const at = text.search(FRAME);
  return at < 0 ? { message: text.trim() } : { message: text.slice(0, at).trim(), trace: text.slice(at + 1).trimEnd() };
};

// The first error is the failure's shape, and further ones extend its trace.
exports.merge = ([first = {}, ...further]) => {
  const parts = [first.trace, ...further.flatMap(({ message, trace }) => [`\n${message}`, trace])];
  return { ...first, trace: parts.filter(Boolean).join('\n').slice(0, MAX_TEXT) };
};

// Shows the values of a comparison: a string as it is, and anything else as JSON.
exports.values = (expected, actual) => {
  try {
    const [want, got] = [expected, actual].map((value) => (typeof value === 'string' ? value : stringify(value)));
    return want === undefined || got === undefined ? {} : { expected: clean(want), actual: clean(got) };
  } catch {
    return {}; // a cycle or a BigInt
  }
};

class Side {
  constructor(path, preload, reports) {
    // In a retry, the folder that takes the runner's report files, so that those of the first attempt stay.
    // Reporters that are not the runner's own are then left out: nothing says where they write.
    this.reports = reports;
    this.path = path;
    this.preload = preload;
    this.descriptor = openSync(path, 'a');
    this.red = false;
  }

  // Lets the processes that this one starts claim the file too, by that variable.
  share(variable) {
    const options = [process.env.NODE_OPTIONS, this.preload].filter(Boolean).join(' ');
    Object.assign(process.env, { [variable]: this.path, RUNPARITY_PRELOAD: this.preload, NODE_OPTIONS: options });
  }

  write(event, fields) {
    const record = { runparity: 1, event, ...fields };
    if (record.file) record.file = relative(root, record.file);
    if (record.suite) record.suite = record.suite.filter(Boolean).map(String);
    if (event === 'error' || (event === 'test' && record.status === 'failed')) this.red = true;
    try {
      const bytes = Buffer.from(`${stringify(record)}\n`);
      for (let at = 0; at < bytes.length; ) at += writeSync(this.descriptor, bytes, at);
    } catch {
      // The run must go on as it would have. The missing record makes it untrusted.
    }
  }

  error(what, file, { message = '', trace }) {
    const [first, ...rest] = message.split('\n');
    this.write('error', {
      message: [what, first].filter(Boolean).join(': '),
      file,
      trace: [rest.join('\n'), trace].filter(Boolean).join('\n'),
    });
  }

  // The run ends with its process: a teardown or a coverage check can still fail it.
  // summarise gives the fields of the last record.
  endOnExit(runner, summarise) {
    let ended = false;
    const end = (code) => {
      if (ended) return;
      ended = true;
      if (code && !this.red) this.write('error', { message: `${runner} exited with code ${code} after its tests; its output says why` });
      this.write('end', summarise());
    };
    process.once('exit', end);
    // Mocha throws a late error again from its handler, and then no exit event comes.
    process.once('uncaughtExceptionMonitor', (thrown) => {
      if (!ended) this.error('after the tests', '', exports.split(thrown?.stack ?? thrown));
      end();
    });
  }
}
