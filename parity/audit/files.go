package audit

import (
	"cmp"
	"slices"
	"strings"

	"runparity/adapters/result"
	"runparity/parity/cases/truth"
)

// byFile returns the dialect with a truth for a parser that gives one status to each file, class or package.
func (d *dialect) byFile() *dialect {
	coarse := &dialect{Dialect: d.Dialect}
	for _, r := range d.recordings {
		one := *r
		one.dialect, one.expect.Counts, one.expect.Tests = coarse, nil, filesOf(r.expect.Tests)
		coarse.recordings = append(coarse.recordings, &one)
	}
	return coarse
}

func filesOf(tests []truth.Test) []truth.Test {
	files := []truth.Test{}
	for _, test := range tests {
		name := cmp.Or(test.File, strings.Join(test.Suite, "."))
		at := slices.IndexFunc(files, func(file truth.Test) bool { return file.Name == name })
		if at < 0 {
			at, files = len(files), append(files, truth.Test{Name: name, Status: result.Passed, Optional: true})
		}
		if test.Status == result.Failed {
			files[at].Status, files[at].Optional = result.Failed, files[at].Optional && test.Optional
		}
	}
	return files
}
