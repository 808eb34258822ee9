// Writes the files that Mocha would load, its configuration applied, and ends before it loads any.
'use strict';
const { writeFileSync } = require('node:fs');
const { whenLoaded } = require('./side.cjs');

whenLoaded(/mocha(\.c?js)?$/, (loaded) => loaded?.prototype?.loadFiles, (Mocha) => {
  Mocha.prototype.loadFilesAsync = Mocha.prototype.run = function () {
    writeFileSync(process.env.RUNPARITY_SIDE, this.files.join('\0'));
    process.exit(0);
  };
});
