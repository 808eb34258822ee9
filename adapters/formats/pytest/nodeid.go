package pytest

import (
	"slices"
	"strings"

	"runparity/adapters/format"
	"runparity/adapters/result"
)

// maxIDEndings bounds the places in a line that are tried as the end of a node id.
const maxIDEndings = 32

// splitID returns the file and classes of a node id, and its name. Parameters may hold "::".
//
//	tests/test_memo.py::TestMemo::test_text[a::b]
func splitID(id string) (path, name string) {
	end := len(id)
	if file := strings.Index(id, "::"); file >= 0 {
		if bracket := strings.IndexByte(id[file:], '['); bracket >= 0 {
			end = file + bracket
		}
	}
	at := strings.LastIndex(id[:end], "::")
	if at < 0 {
		return "", id
	}
	return id[:at], id[at+len("::"):]
}

// withoutGroup removes the "@group" that xdist's --dist loadgroup adds, which is no part of a test's identity.
func withoutGroup(id string) string {
	if at := strings.LastIndexByte(id, '@'); at > strings.LastIndexAny(id, "]:") && strings.Contains(id, "::") {
		return id[:at]
	}
	return id
}

// headline is how pytest titles a test's failure: "TestMemo.test_text[a::b]".
func headline(id string) string {
	path, name := splitID(id)
	if _, classes, found := strings.Cut(path, "::"); found {
		return strings.ReplaceAll(classes, "::", ".") + "." + name
	}
	return name
}

func balanced(id string) bool { return strings.Count(id, "[") == strings.Count(id, "]") }

// namer makes tests from node ids, and shares their suites.
type namer struct {
	suites map[string][]string
	files  map[string]bool
}

func (n *namer) test(id string) *result.Test {
	id = strings.Clone(id)
	path, name := splitID(id)
	if path == "" {
		return &result.Test{Name: name, ID: id}
	}
	suite, known := n.suites[path]
	if !known {
		if n.suites == nil {
			n.suites, n.files = map[string][]string{}, map[string]bool{}
		}
		path = strings.Clone(path)
		suite = slices.Clip(strings.SplitN(path, "::", format.MaxDepth))
		n.suites[path], n.files[suite[0]] = suite, true
	}
	return &result.Test{Name: name, Suite: suite, File: suite[0], ID: id}
}
