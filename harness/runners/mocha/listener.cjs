// Listens to Mocha's runner beside whichever reporter the user chose.
'use strict';
const { appendFileSync, existsSync, readFileSync } = require('node:fs');
const { join } = require('node:path');
const { claim, split, values, whenLoaded } = require('./side.cjs');

// A worker tells the main process nothing until its file is over, so it writes its tests itself.
const WORKER_SIDE = 'RUNPARITY_WORKER_SIDE';
const { parse, stringify } = JSON;

whenLoaded(/mocha(\.c?js)?$/, (loaded) => loaded?.prototype?.loadFiles, (Mocha) => {
  // The launcher loads Mocha too, and may then start the real process. Only that one builds an instance.
  const { run, ui } = Mocha.prototype;
  const builtIn = Object.values(Mocha.reporters); // taken now: Mocha adds the user's to them
  let side;
  Mocha.prototype.ui = function (...args) {
    // A test may run a Mocha of its own, so only the first instance is followed, or in a worker that of each file.
    if (this.options.isWorker) {
      side ??= claim(WORKER_SIDE);
      if (side) this.run = followWorker;
    } else if (side === undefined) {
      side = claim();
      if (side) this.run = follow;
    }
    return ui.apply(this, args);
  };

  function followWorker(done) {
    delete this.run;
    const runner = run.call(this, done);
    side.write('enter', { worker: process.pid });
    const tally = listenToTests(runner, side);
    runner.prependOnceListener('end', () => appendFileSync(talliesPath(side), `${stringify(tally())}\n`));
    return runner;
  }

  function follow(done) {
    delete this.run;
    side.write('begin', { version: this.version });
    if (this.options.dryRun) side.write('doubt', { message: 'with --dry-run, mocha reports passes without running any test' });
    if (side.reports) divertReports(this, builtIn, side.reports);
    const parallel = this._runnerClass?.prototype.isParallelMode?.();
    if (parallel) side.share(WORKER_SIDE);
    const runner = run.call(this, (failures) => {
      if (failures && !side.red) side.write('error', { message: 'mocha failed outside any test; its output says why' });
      done?.(failures);
    });
    const tally = parallel ? () => addTallies(side, this.files.length) : listenToTests(runner, side);
    listenToRun(runner, side, tally, parallel && this.options.bail);
    return runner;
  }
});

function divertReports(mocha, builtIn, folder) {
  const options = mocha.options.reporterOption;
  if (!builtIn.includes(mocha._reporter)) mocha.reporter('spec');
  else if (options?.output) mocha.reporter(mocha._reporter, { ...options, output: join(folder, 'report') });
}

// Mocha has titlePath only from version 4.
const titles = (suite) => (suite ? [...titles(suite.parent), suite.title] : []);

function identify(test) {
  return { name: test.title, suite: titles(test.parent), id: test.fullTitle(), file: test.file };
}

function describe(error) {
  const message = String(error?.message ?? '').trim();
  const stack = String(error?.stack ?? '');
  const shape = stack && stack.includes(message.split('\n')[0]) ? split(stack) : { message: split(message).message, trace: stack };
  return { ...shape, ...values(error?.expected, error?.actual) };
}

// Returns a function that tells, once the run is over, whether each test had its turn.
function listenToTests(runner, side) {
  const finished = new Set(); // a test can pass and then fail
  const retried = new Map();
  const original = (test) => test.retriedTest?.() ?? test;
  const finish = (test, status, shape) => {
    finished.add(original(test));
    const attempts = retried.get(original(test));
    side.write('test', { ...identify(test), worker: process.pid, status, ms: test.duration, retries: test.currentRetry?.(), attempts, ...shape });
  };
  // The event "test" also comes for a test that a failing hook then keeps from
  // running. This is read just before one runs, and a getter adds no stack frame.
  const { runTest } = runner;
  Object.defineProperty(runner, 'runTest', {
    configurable: true,
    get() {
      if (runner.test && !runner.test.currentRetry?.()) side.write('start', identify(runner.test));
      return runTest;
    },
  });
  runner.on('retry', (test, error) => retried.set(original(test), [...(retried.get(original(test)) ?? []), describe(error)]));
  runner.on('pass', (test) => finish(test, 'passed'));
  runner.on('pending', (test) => finish(test, 'pending'));
  runner.on('fail', (test, error) => test.type === 'test' && finish(test, 'failed', describe(error)));
  const root = runner.suite;
  return () => {
    // runner.total was counted before .only took tests away, and before hooks added any.
    const collected = runner.grepTotal(root);
    return { collected, stopped: finished.size < collected };
  };
}

// Only a worker knows what its file declares, so it leaves a line for the main process.
const talliesPath = (side) => `${side.path}.tallies`;

function addTallies(side, files) {
  const path = talliesPath(side);
  const tallies = existsSync(path) ? readFileSync(path, 'utf8').split('\n').slice(0, -1).map((line) => parse(line)) : [];
  if (tallies.length < files) return { stopped: true };
  return { collected: tallies.reduce((sum, { collected }) => sum + collected, 0), stopped: tallies.some(({ stopped }) => stopped) };
}

function listenToRun(runner, side, tally, bails) {
  const counts = { passed: 0, failed: 0, pending: 0 };
  runner.on('pass', () => counts.passed++);
  runner.on('pending', () => counts.pending++);
  runner.on('fail', (test, error) => {
    side.red = true;
    if (test.type === 'test') counts.failed++;
    else side.error(test.fullTitle?.().trim() ?? test.title, test.file, describe(error));
  });
  // After a failure with --bail, Mocha does not count what its other workers finish.
  // Before version 6, Mocha's own listener ends the process.
  runner.prependOnceListener('end', () => side.endOnExit('mocha', () => ({ counts: bails && side.red ? undefined : counts, ...tally() })));
}
