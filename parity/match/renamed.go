package match

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"unicode"

	"runparity/adapters/result"
	"runparity/parity/words"
)

// Rule turns one id into another, by putting To in the place of From.
type Rule struct {
	At       Place
	From, To string
}

// Place is where in an id a rule applies.
type Place uint8

// Anywhere is every occurrence.
const (
	Anywhere Place = iota
	AtStart
	AtEnd
)

// Apply returns the id as it is, where the rule does not apply.
func (r Rule) Apply(id string) string {
	switch {
	case r.At == AtStart && strings.HasPrefix(id, r.From):
		return r.To + id[len(r.From):]
	case r.At == AtEnd && strings.HasSuffix(id, r.From):
		return id[:len(id)-len(r.From)] + r.To
	case r.At == Anywhere && r.From != "":
		return strings.ReplaceAll(id, r.From, r.To)
	default:
		return id
	}
}

// RuleOf returns the rule that makes one id of another. There is none for ids that share no word at either end.
func RuleOf(old, fresh string) (rule Rule, found bool) {
	a, b := pieces(old), pieces(fresh)
	head, tail, shorter := 0, 0, min(len(a), len(b))
	for head < shorter && a[head] == b[head] {
		head++
	}
	if head < shorter && !words.Any(a[head]+b[head]) {
		if separator := (Rule{Anywhere, a[head], b[head]}); separator.Apply(old) == fresh {
			return separator, true
		}
	}
	for head+tail < shorter && a[len(a)-1-tail] == b[len(b)-1-tail] {
		tail++
	}
	rule = Rule{Anywhere, strings.Join(a[head:len(a)-tail], ""), strings.Join(b[head:len(b)-tail], "")}
	if head == 0 {
		rule.At = AtStart
	} else if tail == 0 {
		rule.At = AtEnd
	}
	keepsAWord := slices.ContainsFunc(a[:head], words.Any) || slices.ContainsFunc(a[len(a)-tail:], words.Any)
	return rule, keepsAWord && rule.Apply(old) == fresh
}

// pieces cuts an id into its words and what stands between them.
func pieces(id string) (all []string) {
	start, inSigns := 0, false
	for at, r := range id {
		if at > 0 && words.IsSign(r) != inSigns {
			all, start = append(all, id[start:at]), at
		}
		inSigns = words.IsSign(r)
	}
	return append(all, id[start:])
}

// maxRules caps the rules that are tried on every id.
const maxRules = 100

// Renamed pairs tests that are gone with new ones of the same status, where one rule explains
// several pairs, and would alter no id that was kept. It returns only pairs, and never guesses.
func Renamed(gone, fresh, kept []*result.Test) (pairs []Pair) {
	if len(gone) < 2 || len(fresh) < 2 {
		return nil
	}
	old, freshIDs, keptIDs := idsOf(gone), idsOf(fresh), idsOf(kept)
	successors := map[id][]*result.Test{}
	for i, one := range freshIDs {
		successors[one] = append(successors[one], fresh[i])
	}
	paired := make([]bool, len(gone))
	for _, rule := range likelyRules(old, freshIDs) {
		if slices.ContainsFunc(keptIDs, func(one id) bool { return rule.Apply(one.text) != one.text }) {
			continue
		}
		for i, one := range old {
			image := id{rule.Apply(one.text), one.status}
			if left := successors[image]; !paired[i] && len(left) > 0 {
				pairs = append(pairs, Pair{gone[i], left[0]})
				paired[i], successors[image] = true, left[1:]
			}
		}
	}
	return pairs
}

type id struct {
	text   string
	status result.Status
}

func idsOf(tests []*result.Test) []id {
	ids := make([]id, len(tests))
	for i, test := range tests {
		ids[i] = id{NameOf(test), test.Status}
	}
	return ids
}

// likelyRules sorts old and new ids together, by their start, their end and their words. That makes neighbours
// of ids that differ in one place. It returns the rules that several neighbours show, the commonest first.
func likelyRules(old, fresh []id) []Rule {
	type entry struct {
		id
		order string
		isOld bool
	}
	shownBy := map[Rule]map[string]bool{}
	for _, order := range []func(string) string{strings.Clone, backwards, lettersOnly} {
		var all []entry
		for i, one := range slices.Concat(old, fresh) {
			all = append(all, entry{one, order(one.text), i < len(old)})
		}
		slices.SortStableFunc(all, func(a, b entry) int { return strings.Compare(a.order, b.order) })
		for i := 1; i < len(all); i++ {
			was, is := all[i-1], all[i]
			if was.isOld == is.isOld || was.status != is.status {
				continue
			} else if is.isOld {
				was, is = is, was
			}
			if rule, found := RuleOf(was.text, is.text); found && !rule.renumbers() {
				if shownBy[rule] == nil {
					shownBy[rule] = map[string]bool{}
				}
				shownBy[rule][was.text] = true
			}
		}
	}
	maps.DeleteFunc(shownBy, func(_ Rule, ids map[string]bool) bool { return len(ids) < 2 })
	rules := slices.SortedFunc(maps.Keys(shownBy), func(a, b Rule) int {
		byText := cmp.Or(strings.Compare(a.From, b.From), strings.Compare(a.To, b.To))
		return cmp.Or(len(shownBy[b])-len(shownBy[a]), byText, cmp.Compare(a.At, b.At))
	})
	return rules[:min(len(rules), maxRules)]
}

// renumbers is true of price-1.2 and price-1.3, which are two tests and not two spellings of one.
func (r Rule) renumbers() bool {
	return words.Any(r.From) && words.Any(r.To) && !strings.ContainsFunc(r.From+r.To, unicode.IsLetter)
}

func backwards(text string) string {
	bytes := []byte(text)
	slices.Reverse(bytes)
	return string(bytes)
}

func lettersOnly(text string) string {
	return strings.Join(strings.FieldsFunc(text, words.IsSign), " ")
}
