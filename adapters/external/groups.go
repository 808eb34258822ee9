package external

import (
	"fmt"

	"runparity/adapters/result"
)

// These shapes say too little to be told from other JSON, so only a reading that learns its words takes them.

// listWord stands for the status of the nth list.
func listWord(n int) string { return fmt.Sprint("list ", n+1) }

// byPlace reads a list of ids, or several such as (passed, failed, skipped), as pairs of an id and a word.
func byPlace(value any) (pairs []any) {
	lists, _ := value.([]any)
	if len(lists) > 0 && isScalar(lists[0]) {
		lists = []any{value}
	}
	for n, list := range lists {
		ids, isList := list.([]any)
		if !isList {
			return nil
		}
		for _, id := range ids {
			pairs = append(pairs, []any{id, listWord(n)})
		}
	}
	return pairs
}

// byGroup reads a map of statuses for each file or suite as one map.
func byGroup(value any) map[string]any {
	groups, _ := value.(map[string]any)
	joined := map[string]any{}
	for name, group := range groups {
		statuses, isMap := group.(map[string]any)
		if !isMap {
			return nil
		}
		for id, status := range statuses {
			joined[name+"::"+id] = status
		}
	}
	return joined
}

func (r *runObject) readByGroup(value any) bool {
	joined := byGroup(value)
	return r.list.Words != nil && len(joined) > 0 && r.list.addAll(joined, result.Other)
}

func (r *runObject) readByPlace(value any) bool {
	pairs := byPlace(value)
	r.byStatus = r.list.Words != nil && pairs != nil && r.list.addAll(pairs, result.Other)
	return r.byStatus
}
