package harness

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Shard is part Index, counted from 1, of Count. The zero value is the whole.
type Shard struct{ Index, Count int }

// ParseShard reads I/N.
func ParseShard(text string) (Shard, error) {
	before, after, _ := strings.Cut(text, "/")
	index, _ := strconv.Atoi(before)
	count, _ := strconv.Atoi(after)
	if index < 1 || index > count {
		return Shard{}, fmt.Errorf("%q is no shard: write I/N, with I from 1 to N", text)
	}
	return Shard{index, count}, nil
}

// Of deals the sorted files out in turn, so that every machine makes the same split.
func (s Shard) Of(files []string) ([]string, error) {
	files = slices.Compact(slices.Sorted(slices.Values(files)))
	if len(files) < s.Count {
		return nil, fmt.Errorf("%d shards are too many for %d test files: a shard would run nothing", s.Count, len(files))
	}
	var share []string
	for i := s.Index - 1; i < len(files); i += s.Count {
		share = append(share, files[i])
	}
	return share, nil
}
