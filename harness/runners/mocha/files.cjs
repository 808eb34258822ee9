// Writes the files that Mocha would load, its configuration applied, and ends before it loads any.
'use strict';
const { writeFileSync } = require('node:fs');
const { whenLoaded } = require('./side.cjs');

whenLoaded(/mocha(\.c?js)?$/, (loaded) => loaded?.prototype?.loadFiles, (Mocha) => {
  Mocha.prototype.loadFilesAsync = Mocha.prototype.run = function () {
    writeFileSync(process.env.RUNPARITY_LIST, JSON.stringify({ files: this.files }));
    process.exit(0);
  };
});
