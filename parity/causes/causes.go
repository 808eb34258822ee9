// Package causes tells which failures are one.
//
// OfTests is for the failures of different tests. Each is read once: what it says without its noise and without
// the test's own name and place, the words of that without its values, and the lines that it came through. The
// clues of clues.go then say what failures can share, and how many must share it before that is no chance. Bare
// comparisons of different values, such as "assert 3 == 4" and "assert 7 == 9", take much more than an error's words.
//
// Group is for the messages of one test, where the test is the common ground: two are one when they are equal
// once their noise is masked, and so are several that differ only in their numbers.
package causes

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"runparity/adapters/result"
	"runparity/parity/match"
	"runparity/parity/words"
)

// Cause is a message, with what failed with it.
type Cause[T any] struct {
	// Text is masked, with <n> or <value> where the members differ. If they differ in more than values, it is
	// that of the first. It is empty for a failure with no message.
	Text    string
	Members []T
}

// OfTests puts each item with the cause of its test's failure, in the order in which the causes first come.
// An item whose test is nil, or has no message, is a cause of its own.
func OfTests[T any](items []T, test func(T) *result.Test) []Cause[T] {
	failures := make([]*failure, len(items))
	for i, item := range items {
		failures[i] = read(test(item))
	}
	return collect(items, link(failures), func(members []int) string {
		plain, impersonal := make([]string, len(members)), make([]string, len(members))
		for i, member := range members {
			plain[i], impersonal[i] = failures[member].plain.text, failures[member].impersonal.text
		}
		if len(distinct(impersonal)) < len(distinct(plain)) {
			return common(impersonal)
		}
		return common(plain)
	})
}

// Group puts each of one test's messages with its cause, in the order in which the causes first come.
// Failures with no message have nothing in common, so each is a cause of its own.
func Group[T any](items []T, message func(T) string) []Cause[T] {
	texts, forms := make([]string, len(items)), make([]string, len(items))
	for i, item := range items {
		texts[i] = match.Mask(message(item))
		forms[i] = Form(texts[i])
	}
	linked := newSets(len(items))
	for _, alike := range indexBy(len(items), func(i int) []string { return []string{forms[i]} }) {
		if len(distinct(pick(texts, alike))) >= manyVariants {
			linked.join(alike)
		}
	}
	for _, equal := range indexBy(len(items), func(i int) []string { return []string{texts[i]} }) {
		linked.join(equal)
	}
	return collect(items, linked, func(members []int) string { return common(pick(texts, members)) })
}

// Form is what the masked messages of one failure share, also where its line has moved or it shows a random number.
func Form(masked string) string { return number.ReplaceAllString(masked, "0") }

// Message is a test's failure in words.
func Message(test *result.Test) string {
	shape := test.Failure()
	text := cmp.Or(shape.Message, shape.Trace, shape.Description)
	// A runner shows values of several lines itself, as a diff.
	short := !strings.Contains(shape.Expected+shape.Actual, "\n") || !strings.Contains(text, "\n")
	unsaid := !strings.Contains(text, shape.Expected) || !strings.Contains(text, shape.Actual)
	// Equal values are those of an assertion that wanted them to differ.
	if short && unsaid && shape.Expected != shape.Actual {
		text += "\nexpected " + shape.Expected + ", got " + shape.Actual
	}
	if text == "" && test.Flaky {
		return "passed on a retry"
	}
	return strings.TrimSpace(text)
}

func collect[T any](items []T, linked sets, text func(members []int) string) (causes []Cause[T]) {
	for _, members := range indexBy(len(items), func(i int) []string { return []string{strconv.Itoa(linked.root(i))} }) {
		causes = append(causes, Cause[T]{Text: text(members), Members: pick(items, members)})
	}
	return causes
}

var (
	number = regexp.MustCompile(`\d+(\.\d+)?`)
	token  = regexp.MustCompile(quotedText + `|\d+(?:\.\d+)?|[\pL_]+|\s+|.`)
)

// common returns the first text, with a mark for each value in which the others differ from it.
func common(texts []string) string {
	if len(distinct(texts)) == 1 {
		return texts[0]
	}
	first := token.FindAllString(texts[0], -1)
	marked := slices.Clone(first)
	for _, text := range texts[1:] {
		other := token.FindAllString(text, -1)
		if len(other) != len(first) {
			return texts[0]
		}
		for i := range first {
			switch {
			case other[i] == first[i]:
			case !isValue(first[i]) || !isValue(other[i]):
				return texts[0]
			case isDigit(first[i][0]) && isDigit(other[i][0]) && marked[i] != "<value>":
				marked[i] = "<n>"
			default:
				marked[i] = "<value>"
			}
		}
	}
	return strings.Join(marked, "")
}

// isValue is false for a blank or a sign, in which texts differ only if they are worded differently.
func isValue(token string) bool { return words.Any(token) || token == `""` || token == "''" }

func isDigit(b byte) bool { return '0' <= b && b <= '9' }

func distinct(texts []string) []string { return slices.Compact(slices.Sorted(slices.Values(texts))) }

func pick[T any](all []T, indexes []int) []T {
	picked := make([]T, len(indexes))
	for i, index := range indexes {
		picked[i] = all[index]
	}
	return picked
}
