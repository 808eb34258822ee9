package node

import (
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"runparity/adapters/result"
)

const (
	namePatternFlag = "--test-name-pattern"
	skipPatternFlag = "--test-skip-pattern"
)

// selection returns the flags that run just these tests.
//
// A subtest exists only if its parent runs, and nothing says whether a parent
// is a test or a suite. So each outermost name is selected, which selects all
// below it, and a skip pattern takes away the rest. Node 20 has no skip
// patterns, and runs all of an outermost suite.
func selection(tests []*result.Test, installed version) []string {
	kept, whole := map[string]bool{}, map[string]bool{}
	hasChildren := map[string]bool{} // by outermost name
	for _, test := range tests {
		// A file that fails outside its tests is reported as a test, but has no name to match.
		if len(test.Suite) == 0 && filepath.ToSlash(test.Name) == filepath.ToSlash(test.File) {
			return nil
		}
		path := append(slices.Clip(test.Suite), test.Name)
		hasChildren[path[0]] = hasChildren[path[0]] || len(path) > 1
		for _, name := range slices.Concat(path, ancestors(path)) {
			kept[name] = true
		}
		kept[test.Joined(" ")], whole[test.Joined(" ")] = true, true
	}
	keptNames := slices.Sorted(maps.Keys(kept))
	var flags []string
	for _, outermost := range slices.Sorted(maps.Keys(hasChildren)) {
		flags = append(flags, namePatternFlag+"=/^"+escape(outermost)+"$/")
		if installed.atLeast(22, 1) {
			flags = append(flags, skipPatternFlag+"="+skipPattern(outermost, hasChildren[outermost], keptNames, whole))
		}
	}
	return flags
}

// ancestors returns each enclosing suite as Node matches it: joined to those around it by spaces.
func ancestors(path []string) []string {
	var joined []string
	for end := 1; end < len(path); end++ {
		joined = append(joined, strings.Join(path[:end], " "))
	}
	return joined
}

// skipPattern matches the tests that the name outermost selects and that are not
// wanted: nested namesakes of it, and its other children. Node tries a pattern
// on a test's own name as well as on the joined one, so kept holds both.
func skipPattern(outermost string, hasChildren bool, kept []string, whole map[string]bool) string {
	unwanted := `.* ` + escape(outermost) + `$`
	if hasChildren {
		unwanted = "(?:" + unwanted + "|" + escape(outermost) + " )"
	}
	var spared []string
	for _, name := range kept {
		affected := strings.HasSuffix(name, " "+outermost) || hasChildren && strings.HasPrefix(name, outermost+" ")
		switch {
		case whole[name] && (affected || hasChildren && name == outermost):
			spared = append(spared, escape(name)+"(?: |$)")
		case affected:
			spared = append(spared, escape(name)+"$")
		}
	}
	if spared != nil {
		unwanted = "(?!" + strings.Join(spared, "|") + ")" + unwanted
	}
	return "/^" + unwanted + "/s"
}

// Node finds the slashes around a pattern only if it is one line.
var escapeBreaks = strings.NewReplacer("\n", `\n`, "\r", `\r`, "\u2028", `\u2028`, "\u2029", `\u2029`, "\x00", `\x00`)

func escape(name string) string { return escapeBreaks.Replace(regexp.QuoteMeta(name)) }
