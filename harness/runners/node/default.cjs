// The reporter that this Node would have chosen: naming any other removes it.
'use strict';
const reporters = require('node:test/reporters');

module.exports = parseInt(process.versions.node, 10) >= 23 || process.stdout.isTTY ? reporters.spec : reporters.tap;
