package harness

import (
	"context"
	"fmt"
	"slices"
)

// Shard returns part index, counted from 1, of the suite's files. They are
// sorted and dealt out in turn, so that every machine makes the same split.
func (s Suite) Shard(ctx context.Context, index, count int) ([]string, error) {
	files, err := s.Files(ctx)
	if err != nil {
		return nil, err
	}
	files = slices.Compact(slices.Sorted(slices.Values(files)))
	if len(files) < count {
		return nil, fmt.Errorf("%d shards are too many for %d test files: a shard would run nothing", count, len(files))
	}
	var share []string
	for i := index - 1; i < len(files); i += count {
		share = append(share, files[i])
	}
	return share, nil
}
