package cargo

import (
	"regexp"
	"strconv"
	"strings"

	"runparity/adapters/result"
)

// TargetOf returns the suite of a Rust test: the name of its target, spelled
// as in the test binary's file name, which is all that cargo test shows.
// It takes that name or nextest's binary id: shop, shop::cart, shop::bin/till.
func TargetOf(binary string) string {
	return strings.ReplaceAll(binary[strings.LastIndexAny(binary, ":/")+1:], "-", "_")
}

// Heading is the line with which cargo announces a test binary.
type Heading struct {
	suite  []string
	file   string // the target's root, from its package
	binary string // with its hash, which tells apart targets of one name
}

// DocSuitePrefix starts the suite of a doc test. The library's name follows.
const DocSuitePrefix = "Doc-tests "

// cargo 1.95; before 1.53 the binary's path stood alone.
//
//	Running unittests src/lib.rs (target/debug/deps/pantry-76f923883ac49ac0)
//	Running `/home/dev/project/target/debug/deps/pantry-76f923883ac49ac0 --nocapture`    with -v
//	Doc-tests pantry
var (
	binaryHeading = regexp.MustCompile("(?:^|  )Running (?:(?:unittests )?(.+\\.rs) \\(|unittests \\(|`)?[^`]*?[/\\\\](([\\w-]+)-[0-9a-f]{16})(?:\\.\\w+)?(?:\\)|`| [^`]*`)?$")
	docHeading    = regexp.MustCompile(`(?:^|  )Doc-tests ([\w-]+)$`)
)

// ReadHeading also finds a heading that is glued to the last words of a binary that exited.
func ReadHeading(text string) (Heading, bool) {
	if strings.Contains(text, DocSuitePrefix) {
		if match := docHeading.FindStringSubmatch(text); match != nil {
			name := DocSuitePrefix + TargetOf(match[1])
			return Heading{suite: []string{name}, binary: name}, true
		}
	}
	if strings.Contains(text, "Running ") && !strings.Contains(text, "--crate-name") {
		if match := binaryHeading.FindStringSubmatch(text); match != nil {
			return Heading{suite: []string{TargetOf(match[3])}, file: match[1], binary: match[2]}, true
		}
	}
	return Heading{}, false
}

// src/lib.rs - Jar<T>::fill (line 7)
var docName = regexp.MustCompile(`^(.+?) - ((?:.* )?\(line (\d+)\))$`)

// Test returns the binary's test that libtest knows by id.
func (h Heading) Test(id string) *result.Test {
	id = strings.Clone(id)
	test := &result.Test{Name: id, Suite: h.suite, File: h.file}
	if strings.HasSuffix(id, ")") {
		if match := docName.FindStringSubmatch(id); match != nil {
			line, _ := strconv.ParseInt(match[3], 10, 32) // digits
			test.ID, test.File, test.Name, test.Line = id, match[1], match[2], int32(line)
		}
	}
	return test
}
