package harness

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"

	"runparity/history"
)

// list returns the runner's files, sorted so that every machine makes the same split, and their digest.
func (r *recorder) list(ctx context.Context) (files []string, listing string, err error) {
	files, err = r.runner.Files(ctx, r.request.Command)
	if err != nil {
		return nil, "", err
	}
	files = slices.Compact(slices.Sorted(slices.Values(files)))
	return files, digest(files), nil
}

func digest(words []string) string {
	return fmt.Sprintf("%.8x", sha256.Sum256(fmt.Appendf(nil, "%q", words)))
}

// filesOfShard gives the files to the shards in turn, as if so many had come before them.
func filesOfShard(s history.Shard, files []string, before int) []string {
	var share []string
	for i, file := range files {
		if (before+i)%s.Count == s.Index-1 {
			share = append(share, file)
		}
	}
	return share
}

func tooManyShards(s history.Shard, files int) error {
	return fmt.Errorf("%d shards are too many for %d test files: a shard would run nothing", s.Count, files)
}
