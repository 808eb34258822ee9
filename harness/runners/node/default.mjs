// The reporter that this Node would have chosen: naming any other removes it.
import { createRequire } from 'node:module';

// An import would load every built-in reporter.
const reporters = createRequire(import.meta.url)('node:test/reporters');

export default parseInt(process.versions.node, 10) >= 23 || process.stdout.isTTY ? reporters.spec : reporters.tap;
