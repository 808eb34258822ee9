package jsondiff

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"runparity/adapters/jsonvalue"
)

var namingKey = regexp.MustCompile(
	`(?i)(?:id|name|key|title|test|path|file|label|case|suite|class|group|module|package)$`)

// itemKey is the fields that together tell the items of an array apart. It is empty where none do.
type itemKey []string

// of returns an item's key as it stands in a path: file=a,name=x. It fails
// unless each field holds a string, a number or a list of strings.
func (k itemKey) of(item any) (string, bool) {
	object, _ := item.(map[string]any)
	parts := make([]string, len(k))
	for i, field := range k {
		if _, isNumber := object[field].(jsonvalue.Number); !isNumber && !isText(object[field]) {
			return "", false
		}
		parts[i] = field + "=" + jsonvalue.Text(object[field])
	}
	return strings.Join(parts, ","), true
}

func isText(value any) bool {
	if list, isList := value.([]any); isList {
		return !slices.ContainsFunc(list, func(item any) bool { return !isText(item) })
	}
	_, isString := value.(string)
	return isString
}

// pairs counts the items that the key pairs. It fails unless every item has the key, and no two of an array share it.
func (k itemKey) pairs(before, after []any) (pairs int, ok bool) {
	sides := map[string]int{} // one bit for each array
	for side, items := range [][]any{before, after} {
		for _, item := range items {
			id, ok := k.of(item)
			if !ok || sides[id]&(1<<side) != 0 {
				return 0, false
			}
			pairs += sides[id]
			sides[id] |= 1 << side
		}
	}
	return pairs, true
}

// findKey returns the key by which to pair the items of two arrays: one field
// if that is enough, else all that sound like names.
func findKey(given string, before, after []any) itemKey {
	items := slices.Concat(before, after)
	if len(items) == 0 {
		return nil
	}
	first, _ := items[0].(map[string]any)
	allHave := func(field string) bool {
		return !slices.ContainsFunc(items, func(item any) bool { _, ok := itemKey{field}.of(item); return !ok })
	}
	var plain itemKey
	if given != "" && allHave(given) {
		plain = itemKey{given}
	} else {
		plain = bestField(first, before, after)
	}
	if _, apart := plain.pairs(before, after); apart && plain != nil {
		return plain
	}
	compound := slices.Clone(plain)
	for _, field := range slices.Sorted(maps.Keys(first)) {
		if namingKey.MatchString(field) && isText(first[field]) && field != given && allHave(field) {
			compound = append(compound, field)
		}
	}
	if _, apart := compound.pairs(before, after); apart {
		return compound
	}
	return plain
}

// bestField returns the field that pairs most items, and among equals one that sounds like a name.
func bestField(first map[string]any, before, after []any) (best itemKey) {
	bestRank := 0
	for _, field := range slices.Sorted(maps.Keys(first)) {
		pairs, apart := itemKey{field}.pairs(before, after)
		rank := 4 * pairs
		switch names, text := namingKey.MatchString(field), isText(first[field]); {
		case !apart, !names && len(before)+len(after) <= 2:
			continue
		case names && text:
			rank += 2 + 2*len(before) // a row number may pair as many, but pairs the wrong ones once rows move
		case names:
			rank++
		case !text && pairs < max(len(before), len(after)):
			continue // a figure that only some items share is more likely a measurement
		case !text:
			rank = 1
		}
		if rank > bestRank {
			best, bestRank = itemKey{field}, rank
		}
	}
	return best
}
