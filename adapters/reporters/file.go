package reporters

import (
	"errors"
	"io"

	"runparity/adapters/sys/target"
)

// file is the FILE of -r NAME=FILE, or standard output.
type file struct {
	to       target.Target
	stdout   io.Writer
	opened   io.Writer
	closeOut func() error
}

func (f *file) Write(data []byte) (n int, err error) {
	if f.opened == nil {
		if f.opened, f.closeOut, err = f.to.Open(f.stdout); err != nil {
			return 0, errors.Unwrap(err) // the set names the reporter
		}
	}
	return f.opened.Write(data)
}

// Close also creates a file that got no output.
func (f *file) Close() error {
	if f.opened == nil {
		if _, err := f.Write(nil); f.opened == nil {
			return err
		}
	}
	return f.closeOut()
}

func (f *file) abort() {
	if f.opened != nil {
		_ = f.closeOut()
	}
}
