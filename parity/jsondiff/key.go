package jsondiff

import (
	"maps"
	"regexp"
	"slices"

	"runparity/adapters/jsonvalue"
)

var namingKey = regexp.MustCompile(`(?i)(?:id|name|key|title|test|path|file|label|case)$`)

// findKey returns the field by which to pair the items of two arrays, or "".
// It must tell the items of each array apart. The one that pairs most items
// wins, and among equals one that sounds like a name.
func findKey(given string, before, after []any) string {
	items := slices.Concat(before, after)
	if len(items) == 0 {
		return ""
	}
	if _, ok := valuesOf(given, items); ok && given != "" {
		return given
	}
	first, _ := items[0].(map[string]any)
	best, bestRank := "", 0
	for _, field := range slices.Sorted(maps.Keys(first)) {
		a, okA := valuesOf(field, before)
		b, okB := valuesOf(field, after)
		_, isText := first[field].(string)
		names := namingKey.MatchString(field)
		if !okA || !okB || len(a) < len(before) || len(b) < len(after) || !names && (!isText || len(items) <= 2) {
			continue
		}
		rank := 0
		for value := range a {
			if b[value] {
				rank += 4
			}
		}
		// A row number may pair as many, but pairs the wrong ones once rows move.
		if names && isText {
			rank += 2 + 2*len(a)
		} else if names {
			rank++
		}
		if rank > bestRank {
			best, bestRank = field, rank
		}
	}
	return best
}

// valuesOf fails unless every item has a string or a number in the field.
func valuesOf(field string, items []any) (map[string]bool, bool) {
	values := map[string]bool{}
	for _, item := range items {
		object, _ := item.(map[string]any)
		switch value := object[field].(type) {
		case string, jsonvalue.Number:
			values[jsonvalue.Text(value)] = true
		default:
			return nil, false
		}
	}
	return values, true
}
