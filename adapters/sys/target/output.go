package target

import (
	"cmp"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"runparity/adapters/sys/cleanup"
)

// Output is where a reporter writes. Its first write opens it, and a file is left whole or not at all.
type Output struct {
	to     Target
	stdout io.Writer
	opened io.Writer
	file   *os.File
	draft  cleanup.File // takes the file's name once it is whole
}

// Output returns the target's destination.
func (t Target) Output(stdout io.Writer) *Output { return &Output{to: t, stdout: stdout} }

func (o *Output) Write(data []byte) (int, error) {
	if o.opened == nil {
		out, err := o.open()
		if err != nil {
			return 0, err
		}
		o.opened = o.to.escaped(out)
	}
	return o.opened.Write(data)
}

func (o *Output) open() (_ io.Writer, err error) {
	path := o.to.File
	if path == "" {
		return o.stdout, nil
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return nil, err
	}
	// What Prepare left in place, such as a link, must be written in place. So must what others follow or add to.
	switch _, missing := os.Lstat(path); {
	case o.to.Appends():
		o.file, err = os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666)
	case o.to.Name == "events" || !errors.Is(missing, fs.ErrNotExist):
		o.file, err = os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o666)
	default:
		o.draft, err = cleanup.Draft(path, 0o666)
		o.file = o.draft.File
	}
	return o.file, err
}

// Close also creates a file that got no output.
func (o *Output) Close() error {
	if o.to.File == "" {
		return nil
	}
	if _, err := o.Write(nil); o.opened == nil {
		return err
	}
	if o.draft.File == nil {
		return o.file.Close()
	}
	defer o.draft.Discard()
	if err := o.file.Close(); err != nil {
		return err
	}
	return os.Rename(o.draft.Name(), o.to.File)
}

// Abort leaves no part of a report. Events stay, since a stream without its end reads as one.
func (o *Output) Abort() {
	switch {
	case o.draft.File != nil:
		o.draft.Discard()
	case o.file == nil:
	case o.to.Name == "events" || o.to.Appends():
		_ = o.file.Close()
	default:
		_ = cmp.Or(o.file.Truncate(0), o.file.Close())
	}
}
