package harness

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"time"
)

const followInterval = 20 * time.Millisecond

// Follow copies a file that another process is writing, or is yet to create,
// until ctx ends, and then whatever is left of it.
func Follow(ctx context.Context, path string, to io.Writer) error {
	var file *os.File
	ticker := time.NewTicker(followInterval)
	defer ticker.Stop()
	for {
		last := ctx.Err() != nil
		if file == nil {
			var err error
			if file, err = os.Open(path); err == nil {
				defer file.Close()
			} else if !errors.Is(err, fs.ErrNotExist) {
				return err
			}
		}
		if file != nil {
			if _, err := io.Copy(to, file); err != nil {
				return err
			}
		}
		if last {
			return nil
		}
		select {
		case <-ctx.Done():
		case <-ticker.C:
		}
	}
}

func follow(path string, to io.Writer) (stop func() error) {
	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan error, 1)
	go func() { done <- Follow(ctx, path, to) }()
	return func() error {
		cancel()
		return <-done
	}
}
