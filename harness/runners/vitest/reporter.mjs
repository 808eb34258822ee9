// Hears what Vitest tells its reporters, whichever the flags and the configuration name.
import { readdirSync, realpathSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import shared from './side.cjs';

const { claim, merge, split, values } = shared;

const identify = (test) => {
  const suite = [];
  for (let parent = test.parent; parent.type === 'suite'; parent = parent.parent) suite.unshift(parent.name);
  return { name: test.name, suite, file: test.module.moduleId, line: test.location?.line };
};

function describe(error) {
  if (typeof error !== 'object' || error === null) return split(error);
  // The stack of a timeout is borrowed from another error, so the heading is made anew, as the console does.
  const { message } = split([error.name || error.nameStr, error.message].filter(Boolean).join(': '));
  const compared = error.diff ? values(error.expected, error.actual) : {};
  return { message, trace: split(error.stack).trace, ...compared };
}

class Reporter {
  constructor(side, version) {
    this.side = side;
    this.version = version;
    this.started = new Set();
    this.written = new Set();
  }

  onTestRunStart() {
    this.side.write('begin', { version: this.version });
  }

  onTestCaseReady(test) {
    if (test.result().state !== 'pending' || this.started.has(test.id)) return;
    this.started.add(test.id);
    this.side.write('start', identify(test));
  }

  onTestCaseResult(test) {
    const { state, errors = [], note } = test.result();
    if (state === 'pending' || this.written.has(test.id)) return;
    this.written.add(test.id);
    this.side.write('test', {
      ...identify(test),
      status: statusOf(test),
      ms: test.diagnostic()?.duration,
      retries: test.diagnostic()?.retryCount,
      ...(state === 'failed' ? merge(errors.map(describe)) : { message: note }),
    });
  }

  onTestRunEnd(modules, unhandled, reason) {
    const counts = { passed: 0, failed: 0, skipped: 0, pending: 0 };
    const bailed = reason === 'interrupted' && this.side.red;
    let unfinished = 0;
    for (const module of modules) {
      for (const test of module.children.allTests()) {
        this.onTestCaseResult(test);
        if (test.result().state !== 'pending') counts[statusOf(test)]++;
        else if (!bailed) unfinished++;
        // Vitest announces tests that it then leaves out.
        else if (this.started.has(test.id)) {
          counts.skipped++;
          this.side.write('test', { ...identify(test), status: 'skipped', message: 'not run after --bail' });
        }
      }
      for (const suite of [module, ...module.children.allSuites()]) {
        for (const error of suite.errors()) this.side.error(suite.fullName, module.moduleId, describe(error));
      }
    }
    for (const error of unhandled) this.side.error(error?.type ?? 'Unhandled Error', error?.VITEST_TEST_PATH, describe(error));
    if (modules.length === 0 && reason === 'failed' && !this.side.red) this.side.write('error', { message: 'no test files found' });
    if (unfinished > 0) this.side.write('doubt', { message: `${unfinished} of the tests have no outcome` });
    else if (reason === 'interrupted' && !bailed) this.side.write('doubt', { message: 'vitest was interrupted' });
    this.side.endOnExit('vitest', counts);
  }
}

function statusOf(test) {
  const { state } = test.result();
  const { mode, fails } = test.options;
  return (state === 'skipped' && mode === 'todo') || (state === 'passed' && fails) ? 'pending' : state;
}

// The class is no public export, but the command is about to load the same file.
async function findVitest(root) {
  const chunks = join(root, 'dist', 'chunks');
  for (const name of readdirSync(chunks).filter((name) => /^cli-api\.[\w-]+\.js$/.test(name))) {
    const exported = Object.values(await import(pathToFileURL(join(chunks, name))));
    const Vitest = exported.find((value) => value?.name === 'Vitest' && value.prototype?.report);
    if (Vitest) return Vitest;
  }
}

function follow(Vitest, side) {
  const { report } = Vitest.prototype;
  let followed, reporter;
  Vitest.prototype.report = function (event, ...args) {
    followed ??= this;
    reporter ??= new Reporter(side, this.version);
    try {
      if (this === followed) reporter[event]?.(...args);
    } catch (error) {
      side.write('doubt', { message: `runparity's reporter failed: ${error}` });
    }
    return report.call(this, event, ...args);
  };
}

try {
  // Launchers such as npm load this file too.
  const main = realpathSync(process.argv[1]);
  const side = basename(main) === 'vitest.mjs' && claim();
  if (side) follow(await findVitest(dirname(main)), side);
} catch {
  // Nothing is written, so runparity reads the console.
}
