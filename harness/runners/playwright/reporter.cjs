// Playwright's side reporter. PW_TEST_REPORTER adds it to those of the configuration.
'use strict';
const { writeFileSync } = require('node:fs');
const { relative } = require('node:path');
const { stripVTControlCharacters } = require('node:util');
const { claim, merge, split } = require('./side.cjs');

// Workers, and any run that a test starts, must not find these.
const { RUNPARITY_LIST: listPath } = process.env;
delete process.env.RUNPARITY_LIST;
delete process.env.PW_TEST_REPORTER;
const side = claim();

function enclosing(test) {
  const suites = [];
  for (let suite = test.parent; suite; suite = suite.parent) suites.unshift(suite);
  return suites; // the root, the project, the file, and each describe
}

// A test may be written in a helper. It is selected by the file that loads it.
const specOf = (test) => enclosing(test)[2].location.file;

const root = process.cwd();
let runTags = [];

// Names a test as the console does: [wide] › specs/cart.spec.js:7:3 › totals › adds @fast
function identity(test) {
  const [, project, , ...titles] = test.titlePath();
  const label = project && `[${project}]`;
  const { file, line, column } = test.location;
  const title = [label, `${relative(root, file)}:${line}:${column}`, ...titles].filter(Boolean).join(' › ');
  const tags = (test.tags ?? []).filter((tag) => !title.includes(tag) && !runTags.includes(tag));
  return {
    name: [test.title, ...tags].join(' '),
    suite: [label, ...titles.slice(0, -1)],
    file: specOf(test),
    line: file === specOf(test) ? line : undefined,
    id: [title, ...tags].join(' '),
  };
}

// A reporter is given the values of a comparison only as text.
function shapeOf(error) {
  const { message, trace } = split(error.stack ?? error.message ?? error.value);
  const [, expected, actual] = /\nExpected: (.*)\nReceived: (.*)/.exec(message) ?? [];
  const snippet = stripVTControlCharacters(error.snippet ?? '');
  return { message, trace: [snippet, trace].filter(Boolean).join('\n'), expected, actual };
}

const hasFailed = (test, result) => result.status !== 'skipped' && result.status !== test.expectedStatus;
const didNotRun = (test) => test.outcome() === 'skipped' && (!test.results.length || test.expectedStatus !== 'skipped');

function failureOf(result) {
  if (result.status === 'passed') return { message: 'Expected to fail, but passed.' };
  return result.errors.length ? merge(result.errors.map(shapeOf)) : { message: `Test was ${result.status}.` };
}

function outcomeOf(test) {
  const failures = test.results.filter((result) => hasFailed(test, result));
  const retried = (attempts) => attempts.length && { retries: attempts.length, attempts: attempts.map(failureOf) };
  const interrupted = test.results.at(-1)?.status === 'interrupted';
  if (test.outcome() === 'unexpected' || interrupted) {
    const last = failures.pop();
    const rawStatus = { timedOut: 'timed out', interrupted: 'interrupted', passed: 'unexpected pass' }[last.status];
    return { status: 'failed', rawStatus, ...failureOf(last), ...retried(failures) };
  }
  if (didNotRun(test)) return { status: 'skipped', rawStatus: 'did not run' };
  const message = test.annotations.find(({ type }) => ['skip', 'fixme', 'fail'].includes(type))?.description;
  if (test.outcome() === 'skipped') return { status: 'skipped', message };
  if (test.expectedStatus === 'failed') return { status: 'pending', message, ...retried(failures) };
  return { status: 'passed', ...retried(failures) };
}

// A serial group is retried whole, with the tests that passed.
function mayRunAgain(test, result) {
  const isSerial = enclosing(test).some((suite) => suite._parallelMode === 'serial');
  return result.retry < test.retries && (isSerial || result.status !== test.expectedStatus);
}

class Reporter {
  tests = [];
  started = new Set();
  finished = new Set();

  printsToStdio() {
    return false;
  }

  onBegin(config, suite) {
    this.tests = suite.allTests();
    runTags = config.tags ?? [];
    // Playwright replaces a worker after a failure, and for each project. One at a time is as single as it gets.
    this.isSingle = config.workers === 1;
    side.write('begin', { version: config.version });
    side.endOnExit('playwright', () => ({ collected: this.tests.length, stopped: this.stopped ?? true }));
  }

  // Playwright holds back earlier errors until the run has begun.
  onError(error) {
    this.erred = true;
    side.error('', error.location?.file, shapeOf(error));
  }

  onTestBegin(test) {
    if (!this.started.has(test)) side.write('start', identity(test));
    this.started.add(test);
  }

  onTestEnd(test, result) {
    if (!mayRunAgain(test, result)) this.finish(test);
    else if (hasFailed(test, result)) side.write('attempt', { ...identity(test), ...outcomeOf(test) });
  }

  finish(test) {
    const last = test.results.findLast((result) => result.workerIndex >= 0);
    const worker = last && (this.isSingle ? last.parallelIndex : last.workerIndex);
    side.write('test', { ...identity(test), worker, ms: last?.duration, ...outcomeOf(test) });
    this.finished.add(test);
  }

  onEnd({ status }) {
    for (const test of this.tests) if (!this.finished.has(test)) this.finish(test);
    this.stopped = this.erred || !['passed', 'failed'].includes(status) || this.tests.some(didNotRun);
  }
}

// Lists the files of the projects that no other depends on. Those that set up and tear down come along by themselves.
class Lister {
  onError(error) {
    console.error(shapeOf(error).message);
  }

  onBegin(config, suite) {
    const projects = suite.suites.map((each) => each.project());
    const helping = new Set(projects.flatMap(({ dependencies = [], teardown }) => [...dependencies, teardown]));
    const tests = suite.suites.filter(({ title }) => !helping.has(title)).flatMap((each) => each.allTests());
    writeFileSync(listPath, JSON.stringify({ files: [...new Set(tests.map(specOf))] }));
  }
}

module.exports = listPath ? Lister : Reporter;
