package flaky

import (
	"maps"
	"regexp"
	"slices"
)

// byFrequency lists messages, the commonest first.
func byFrequency(counts map[string]int) []Message {
	counts = withNumbersMerged(counts)
	var messages []Message
	for _, text := range slices.Sorted(maps.Keys(counts)) {
		messages = append(messages, Message{text, counts[text]})
	}
	slices.SortStableFunc(messages, func(a, b Message) int { return b.Count - a.Count })
	return messages
}

var number = regexp.MustCompile(`\d+(\.\d+)?`)

// So many messages that differ only in their numbers are one failure that shows a random value.
const manyVariants = 3

func withNumbersMerged(counts map[string]int) map[string]int {
	variants := map[string][]string{}
	for text := range counts {
		form := number.ReplaceAllString(text, "0")
		variants[form] = append(variants[form], text)
	}
	merged := map[string]int{}
	for _, texts := range variants {
		common := maskVaryingNumbers(texts)
		for _, text := range texts {
			if len(texts) < manyVariants {
				common = text
			}
			merged[common] += counts[text]
		}
	}
	return merged
}

func maskVaryingNumbers(texts []string) string {
	numbers := number.FindAllString(texts[0], -1)
	for _, text := range texts[1:] {
		for i, other := range number.FindAllString(text, len(numbers)) {
			if other != numbers[i] {
				numbers[i] = "<n>"
			}
		}
	}
	next := -1
	return number.ReplaceAllStringFunc(texts[0], func(string) string {
		next++
		return numbers[next]
	})
}
