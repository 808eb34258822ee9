// Adds a reporter to those that Jest's flags and configuration name.
'use strict';
const { claim, merge, split, values, whenLoaded } = require('./side.cjs');

const STATUSES = { passed: 'passed', failed: 'failed', todo: 'pending', pending: 'skipped', skipped: 'skipped', disabled: 'skipped' };

whenLoaded(/^@jest\/core$/, (core) => core?.createTestScheduler, (core) => {
  const side = claim();
  if (!side) return;
  // The scheduler's class is not exported, but an instance shows it. Without it, runparity reads the console.
  Promise.resolve()
    .then(() => core.createTestScheduler({ reporters: [] }, {}))
    .then((sample) => follow(Object.getPrototypeOf(sample), new Reporter(side, core.getVersion())))
    .catch(() => {});
});

function follow(scheduler, reporter) {
  const { scheduleTests } = scheduler;
  scheduler.scheduleTests = function (...args) {
    scheduler.scheduleTests = scheduleTests;
    this.addReporter(reporter);
    const running = scheduleTests.apply(this, args);
    running.then((results) => reporter.explain(results, this._dispatcher?.getErrors?.() ?? []), () => {});
    return running;
  };
}

const identify = (test, { title, ancestorTitles, fullName }) => ({ name: title, suite: ancestorTitles, id: fullName, file: test.path });

const keyOf = ({ title, ancestorTitles }) => JSON.stringify([ancestorTitles, title]);

// The console drops the class of a plain Error.
const describe = (text) => split(String(text ?? '').replace(/^Error: /, ''));

function outcome(test, result) {
  const record = {
    ...identify(test, result),
    status: STATUSES[result.status] ?? 'other',
    ms: result.duration ?? undefined,
    line: result.location?.line,
    retries: Math.max(0, (result.invocations ?? 1) - 1),
  };
  if (result.status !== 'failed') return record;
  const compared = result.failureDetails?.[0]?.matcherResult;
  return { ...record, ...merge(result.failureMessages.map(describe)), ...values(compared?.expected, compared?.actual) };
}

class Reporter {
  constructor(side, version) {
    this.side = side;
    this.version = version;
    // What is already written of each file under way. A worker's news of single
    // tests can come after the file's result, and does not say which project runs it.
    this.files = new Map();
  }

  onRunStart() {
    this.side.write('begin', { version: this.version });
  }

  onTestFileStart({ path }) {
    if (!this.files.has(path)) this.files.set(path, { projects: 0, passes: new Map(), attempted: new Set() });
    this.files.get(path).projects++;
  }

  onTestCaseStart(test, info) {
    const { attempted } = this.files.get(test.path) ?? {};
    if (attempted && !attempted.has(keyOf(info))) this.side.write('start', identify(test, info));
  }

  // A pass is final. Whether a failure is retried shows only when its file ends.
  onTestCaseResult(test, result) {
    const { passes, attempted } = this.files.get(test.path) ?? {};
    const key = keyOf(result);
    if (!attempted || attempted.has(key)) return;
    if (result.status === 'passed') {
      passes.set(key, (passes.get(key) ?? 0) + 1);
      this.side.write('test', outcome(test, result));
    } else if (result.status === 'failed') {
      attempted.add(key);
      this.side.write('attempt', outcome(test, result));
    }
  }

  onTestFileResult(test, { testResults, testExecError }) {
    const progress = this.files.get(test.path);
    const passes = progress?.passes ?? new Map();
    if (progress && --progress.projects === 0) this.files.delete(test.path);
    for (const result of testResults) {
      const key = keyOf(result);
      if (result.status === 'passed' && passes.get(key) > 0) passes.set(key, passes.get(key) - 1);
      else this.side.write('test', outcome(test, result));
    }
    if (testExecError) {
      const { message, stack } = testExecError;
      const shape = describe(stack);
      this.side.error('', test.path, { ...shape, message: describe(message).message || shape.message });
    }
  }

  onRunComplete(_contexts, results) {
    if (results.wasInterrupted) this.side.write('doubt', { message: 'jest was interrupted' });
    if (results.runExecError) this.side.error('', '', describe(results.runExecError.stack ?? results.runExecError.message));
    this.side.endOnExit('jest', {
      passed: results.numPassedTests,
      failed: results.numFailedTests,
      skipped: results.numPendingTests,
      pending: results.numTodoTests,
    });
  }

  // A missed coverage threshold is the error of another reporter.
  explain(results, reporterErrors) {
    for (const error of reporterErrors) this.side.error('', '', describe(error?.message ?? error));
    if (results.snapshot.failure && !this.side.red) this.side.write('error', { message: 'snapshots are obsolete' });
  }

  getLastError() {}
}
