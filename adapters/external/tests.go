package external

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"runparity/adapters/jsonvalue"
	"runparity/adapters/result"
)

// The usual keys of a test, as plainKey leaves them, likeliest first.
const (
	nameKeys   = "name testname fullname fulltitle title test nodeid testid id case"
	statusKeys = "status outcome state result verdict ok passed pass success"
	placeKeys  = "path module package class group"
	// None of these is part of a test's status or shape.
	incidentalKeys = "duration durationms time timems elapsed elapsedms line lineno"
)

// testList gathers the tests of a JSON output.
type testList struct {
	Reading
	tests  []*result.Test
	extras map[*result.Test]any
	words  map[*result.Test]any
	isMap  bool
}

// addAll reads a list of tests or a map of id to status, whole or not at all.
// implied is the status of an item that states none; Other means that each must.
func (l *testList) addAll(value any, implied result.Status) bool {
	had := len(l.tests)
	ok := false
	switch value := value.(type) {
	case []any:
		ok = !slices.ContainsFunc(value, func(item any) bool { return !l.add("", item, implied) })
	case map[string]any:
		ok = !slices.ContainsFunc(slices.Sorted(maps.Keys(value)), func(id string) bool { return !l.addEntry(id, value[id]) })
	}
	ok = ok && (l.Words != nil || plausible(l.tests[had:]))
	if !ok {
		l.tests = l.tests[:had]
	} else if _, isMap := value.(map[string]any); isMap {
		l.isMap = true
	}
	return ok
}

var shouted = regexp.MustCompile(`^[A-Z_]+$`)

// plausible tells statuses, of which some may be unknown, from other text.
func plausible(tests []*result.Test) bool {
	return slices.ContainsFunc(tests, func(test *result.Test) bool { return test.Status != result.Other }) ||
		!slices.ContainsFunc(tests, func(test *result.Test) bool { return !shouted.MatchString(test.RawStatus()) })
}

func (l *testList) addEntry(id string, value any) bool {
	if !isScalar(value) {
		return l.add(id, value, result.Other)
	}
	test := &result.Test{Name: id}
	l.tests = append(l.tests, test)
	if value == nil {
		value = "null"
	}
	_, isNumber := value.(jsonvalue.Number)
	isTotal := isNumber && countedStatus(plainKey(id)) != result.Other
	return !isTotal && l.readStatus(test, value)
}

func (l *testList) readStatus(test *result.Test, value any) bool {
	if !l.setStatus(test, value) {
		return false
	}
	l.noteWord(test, value)
	return true
}

// noteWord keeps the first spelling: a test's own stands above the key of its list.
func (l *testList) noteWord(test *result.Test, word any) {
	if l.words == nil {
		l.words = map[*result.Test]any{}
	}
	if l.words[test] == nil {
		l.words[test] = word
	}
}

func (l *testList) add(id string, item any, implied result.Status) bool {
	test := &result.Test{Name: id, Status: implied}
	if pair, _ := item.([]any); len(pair) == 2 && id == "" {
		return into(&id)(pair[0]) && l.addEntry(id, pair[1])
	}
	if implied != result.Other && into(&test.Name)(item) {
		l.tests = append(l.tests, test)
		return true
	}
	fields, ok := objectOf(item)
	name := textInto(&test.Name)
	named := ok && (id != "" || fields.take(plainKey(l.Key), name) || fields.take(nameKeys, name))
	status := func(value any) bool { return l.readStatus(test, value) }
	if !named || !fields.take(statusKeys, status) && implied == result.Other {
		return false
	}
	if l.Key == "" && id == "" {
		fields.take("nodeid testid id fullname fulltitle", into(&test.ID))
		fields.take("suite suites classname", func(value any) bool { return readSuite(test, value) })
	}
	if !fields.take("file filepath filename", into(&test.File)) {
		// Such a field tells namesakes apart as a file does, and is still compared.
		fields.peek(placeKeys, into(&test.File))
	}
	fields.drop(incidentalKeys)
	readShape(test, fields)
	if l.extras == nil {
		l.extras = map[*result.Test]any{}
	}
	// An id that is also the name's longer form is still compared: it is what the parser's users see.
	if test.ID != "" {
		fields.left["id"] = test.ID
	}
	if len(fields.left) > 0 {
		l.extras[test] = fields.left
	}
	l.tests = append(l.tests, test)
	return true
}

func textInto(target *string) func(any) bool {
	return func(value any) bool {
		if isScalar(value) {
			*target = jsonvalue.Text(value)
		}
		return isScalar(value)
	}
}

func readSuite(test *result.Test, value any) bool {
	suites, isList := value.([]any)
	if !isList {
		suites = []any{value}
	}
	for _, suite := range suites {
		if name := jsonvalue.Text(suite); name != "" {
			test.Suite = append(test.Suite, name)
		}
	}
	return true
}

func readShape(test *result.Test, fields object) {
	var shape result.Shape
	anyInto := func(target *string) func(any) bool {
		return func(value any) bool {
			*target = jsonvalue.Text(value)
			return true
		}
	}
	fields.take("description desc", into(&shape.Description))
	fields.take("message msg errormessage failuremessage error failure reason", into(&shape.Message))
	fields.take("trace stack stacktrace traceback backtrace longrepr details detail", into(&shape.Trace))
	fields.take("expected want", anyInto(&shape.Expected))
	fields.take("actual got received", anyInto(&shape.Actual))
	if shape != (result.Shape{}) {
		test.Edit().Shape = shape
	}
}

// countKey matches passed, passed_count, numPassedTests and the like, as plainKey leaves them.
var countKey = regexp.MustCompile(`^(?:num|tests?|total)?(.+?)(?:tests?|count|cases)?$`)

func countedStatus(key string) result.Status {
	parts := countKey.FindStringSubmatch(key)
	// A flaky test is also among the passes, and a timeout is more often a setting.
	if parts == nil || strings.HasPrefix(parts[1], "flaky") || parts[1] == "timeout" {
		return result.Other
	}
	return statusByWord[parts[1]]
}
