package compare

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"runparity/adapters/result"
	"runparity/parity/match"
	"runparity/parity/words"
)

// texts knows which test each line of a witness's texts belongs to. Parsers word and place a failure in
// their own ways, so a text is judged by the true lines that it holds, and never by being the witness's very text.
type texts struct {
	index   lineIndex
	message map[*result.Test][]words.ID // of the witness's tests, each line without its location
	owners  map[words.ID][]*result.Test // of the lines of messages
	names   map[string]bool             // of the witness's tests
	placed  lineSet                     // the lines that AFTER gives to a test that owns them
	earlier map[string]bool             // the lines that BEFORE gives to any test, squeezed
}

// cart_test.go:12: total = 7, want 8
var location = regexp.MustCompile(`^\s*\S+?:\d+(?::\d+)?:\s+`)

func (c *comparer) textsOf(a *answers) *texts {
	if a.texts != nil {
		return a.texts
	}
	t := &texts{
		message: map[*result.Test][]words.ID{}, owners: map[words.ID][]*result.Test{},
		names: map[string]bool{}, placed: lineSet{}, earlier: map[string]bool{},
	}
	for _, test := range c.before.Report.Tests {
		maps.Copy(t.earlier, squeezedLines(wholeText(test, c.before.Extras[test])))
	}
	for _, own := range a.tests {
		t.names[own.Name] = true
		for line := range strings.Lines(wholeText(own, nil)) {
			t.index.add(line)
		}
		for line := range strings.Lines(own.Shape().Message) {
			if id := t.index.add(location.ReplaceAllString(line, "")); id != 0 {
				t.message[own], t.owners[id] = append(t.message[own], id), append(t.owners[id], own)
			}
		}
	}
	for _, test := range c.after.Report.Tests {
		if owed := t.message[a.knows[test]]; owed != nil {
			held := t.index.find(wholeText(test, c.after.Extras[test]))
			for _, id := range owed {
				t.placed[id] = t.placed[id] || held[id]
			}
		}
	}
	a.texts = t
	return t
}

// wholeText is a test's shape, and the texts among its other fields.
func wholeText(test *result.Test, extras any) string {
	shape := test.Shape()
	all := []string{shape.Description, shape.Message, shape.Trace, shape.Expected, shape.Actual}
	fields, _ := extras.(map[string]any)
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		text, _ := asText(fields[key])
		all = append(all, text)
	}
	return strings.Join(all, "\n")
}

// asText reads a value of JSON that is a text, a list of lines, or nothing.
func asText(value any) (string, bool) {
	items, isList := value.([]any)
	if !isList {
		items = []any{value}
	}
	lines := make([]string, len(items))
	for i, item := range items {
		line, isText := item.(string)
		if !isText && item != nil {
			return "", false
		}
		lines[i] = line
	}
	return strings.Join(lines, "\n"), true
}

// textChange is one text of a test on both sides, beside what the witness has for that test.
type textChange struct {
	*texts
	own                   *result.Test
	truly, was, is        string
	inTruth, inWas, inNow lineSet
}

// textEvidence is what the strongest witness that knows a test shows of a change to one of its texts.
type textEvidence struct {
	by      Source
	mended  bool // it was another test's, or cut short, and is now this test's
	spoiled bool // it lost some of the truth, or is now another test's
	held    bool // the old text had the whole true message, and nothing of another's
}

// of adds the evidence to what is known of AFTER's text.
func (e textEvidence) of(is Fact) Fact {
	if e.mended || e.spoiled {
		return is.judged(e.by, e.mended)
	}
	return is
}

func (c *comparer) weighText(pair match.Pair, was, is string) textEvidence {
	for _, a := range c.answers {
		own := a.knows[pair.After]
		if own == nil || a.accepted {
			continue
		}
		t := textChange{texts: c.textsOf(a), own: own, truly: wholeText(own, nil), was: was, is: is}
		if len(t.owners) == 0 {
			continue
		}
		t.inTruth, t.inWas, t.inNow = t.index.find(t.truly), t.index.find(was), t.index.find(is)
		owed := t.message[own]
		hasOwn := owed == nil || t.index.find(wholeText(pair.After, c.after.Extras[pair.After])).hasAny(owed)
		wasMixed, isMixed, loses := t.isMixed(was, t.inWas), t.isMixed(is, t.inNow), t.losesTruth()
		right := hasOwn && !isMixed && !loses && t.straysArePlaced() && (owed == nil || t.addsOnlyTruth(t.earlier))
		return textEvidence{
			by:      a.Source,
			mended:  right && (wasMixed || t.isCompleted()),
			spoiled: loses || !hasOwn && len(t.strays(t.inNow)) > 0,
			held:    owed != nil && t.inWas.hasAll(owed) && !wasMixed,
		}
	}
	return textEvidence{}
}

// strays returns the lines that are of other tests' messages.
func (t textChange) strays(found lineSet) (strays []words.ID) {
	for id := range found {
		if t.owners[id] != nil && !t.inTruth[id] {
			strays = append(strays, id)
		}
	}
	return strays
}

// straysArePlaced keeps a failure's message that is simply dropped from passing for one that went to its own test.
func (t textChange) straysArePlaced() bool {
	failed := func(own *result.Test) bool { return own.Status == result.Failed }
	isDropped := func(id words.ID) bool { return !t.placed[id] && slices.ContainsFunc(t.owners[id], failed) }
	return !slices.ContainsFunc(t.strays(t.inWas), isDropped)
}

// isMixed also goes by a line that ends in another test's name, as "=== NAME  TestTax"
// does: a witness keeps no text of a pass, so nothing else shows whose lines follow.
func (t textChange) isMixed(text string, found lineSet) bool {
	for line := range strings.Lines(text) {
		fields := strings.Fields(line)
		if len(fields) < 2 || words.Any(fields[0]) {
			continue // a runner's own line opens with a mark
		}
		if name := fields[len(fields)-1]; t.names[name] && name != t.own.Name && !strings.Contains(t.truly, name) {
			return true
		}
	}
	return len(t.strays(found)) > 0
}

// losesTruth reports whether a true line, or the part of one, was there and is gone.
func (t textChange) losesTruth() bool {
	for id := range t.inWas {
		if t.inTruth[id] && !t.inNow[id] {
			return true
		}
	}
	truly := squeezed(t.truly)
	return slices.ContainsFunc(t.droppedLines(), func(line string) bool { return strings.Contains(truly, line) })
}

// isCompleted reports whether a text that was the beginning or a part of the true message now has all of it.
func (t textChange) isCompleted() bool {
	owed := t.message[t.own]
	grewWhole := t.was != "" && t.inNow.hasAll(owed) && !t.inWas.hasAll(owed)
	return grewWhole && t.droppedLines() == nil && t.addsOnlyTruth(squeezedLines(t.was))
}

// addsOnlyTruth keeps a text that runs on into the rest of the log from passing for a mended one.
func (t textChange) addsOnlyTruth(had map[string]bool) bool {
	for line := range squeezedLines(t.is) {
		isTrue := false
		for id := range t.index.In(line) {
			isTrue = isTrue || t.inTruth[id]
		}
		if !isTrue && !had[line] && words.Any(line) {
			return false
		}
	}
	return true
}

// maxDroppedLines bounds the lines that are each looked for in a whole text.
const maxDroppedLines = 200

func (t textChange) droppedLines() (dropped []string) {
	kept, now, searched := squeezedLines(t.is), squeezed(t.is), 0
	for line := range strings.Lines(t.was) {
		line = squeezed(line)
		if kept[line] || searched == maxDroppedLines {
			continue
		}
		searched++
		if !strings.Contains(now, line) || searched == maxDroppedLines {
			dropped = append(dropped, line)
		}
	}
	return dropped
}

func squeezedLines(text string) map[string]bool {
	lines := map[string]bool{}
	for line := range strings.Lines(text) {
		lines[squeezed(line)] = true
	}
	return lines
}

func squeezed(text string) string { return strings.Join(strings.Fields(text), " ") }
