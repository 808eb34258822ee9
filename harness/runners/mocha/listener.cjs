// Listens to Mocha's runner beside whichever reporter the user chose.
'use strict';
const { claim, split, values, whenLoaded } = require('./side.cjs');

whenLoaded(/mocha(\.c?js)?$/, (loaded) => loaded?.prototype?.loadFiles, (Mocha) => {
  // The launcher loads Mocha too, and may then start the real process. Only that one builds an instance.
  const { run, ui } = Mocha.prototype;
  let side;
  Mocha.prototype.ui = function (...args) {
    Mocha.prototype.ui = ui;
    side = claim();
    // A test may run a Mocha of its own, so only this instance is followed.
    if (side) this.run = follow;
    return ui.apply(this, args);
  };

  function follow(done) {
    delete this.run;
    side.write('begin', { version: this.version });
    if (this.options.dryRun) side.write('doubt', { message: 'with --dry-run, mocha reports passes without running any test' });
    const runner = run.call(this, (failures) => {
      if (failures && !side.red) side.write('error', { message: 'mocha failed outside any test; its output says why' });
      done?.(failures);
    });
    listen(runner, side);
    return runner;
  }
});

function identify(test) {
  return { name: test.title, suite: test.titlePath().slice(0, -1), id: test.fullTitle(), file: test.file };
}

function describe(error) {
  const message = String(error?.message ?? '').trim();
  const stack = String(error?.stack ?? '');
  const shape = stack && stack.includes(message.split('\n')[0]) ? split(stack) : { message: split(message).message, trace: stack };
  return { ...shape, ...values(error?.expected, error?.actual) };
}

function listen(runner, side) {
  const counts = { passed: 0, failed: 0, pending: 0 };
  const finish = (test, status, shape) => {
    counts[status]++;
    side.write('test', { ...identify(test), status, ms: test.duration, retries: test.currentRetry?.(), ...shape });
  };
  // The event "test" also comes for a test that a failing hook then keeps from
  // running. This is read just before one runs, and a getter adds no stack frame.
  const { runTest } = runner;
  Object.defineProperty(runner, 'runTest', {
    configurable: true,
    get() {
      if (runner.test?.currentRetry() === 0) side.write('start', identify(runner.test));
      return runTest;
    },
  });
  runner.on('pass', (test) => finish(test, 'passed'));
  runner.on('pending', (test) => finish(test, 'pending'));
  runner.on('fail', (test, error) => {
    if (test.type === 'test') finish(test, 'failed', describe(error));
    else side.error(test.fullTitle?.().trim() ?? test.title, test.file, describe(error));
  });
  runner.once('end', () => side.endOnExit('mocha', counts));
}
